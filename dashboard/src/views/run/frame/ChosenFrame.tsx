// Loads the chosen frame, and steps to others.
import type { ComponentChildren, JSX } from "preact";
import { useRef } from "preact/hooks";
import { documents, type Frame } from "../../../api/runs";
import { Card } from "../../../ui/Card";
import { amount } from "../../../ui/format";
import { Await } from "../../../ui/states";
import { type Line, nextHitch } from "../chart/lines";
import { linkWith } from "../parameters";
import { type Recording, useDocument } from "../recording";
import { FrameBlocks, FrameLanes, FrameSummary } from "./FrameDetail";

interface Props {
  recording: Recording;
  line: Line;
  number: number;
  /** What follows the frame, and may show some of it. */
  children: (frame?: Frame) => ComponentChildren;
}

export function ChosenFrame({ recording, line, number, children }: Props): JSX.Element {
  const reply = useDocument(documents.frame(recording.path, line.run, number));
  // The frame before stays, dimmed, until this one is here. The page would jump otherwise.
  const shown = useRef<Frame>();
  if (reply.state !== "loading") shown.current = reply.state === "ready" ? reply.data : undefined;
  const frame = shown.current;
  const missing = recording.only ? (
    <p class="card-body muted">This file holds the blocks of only the frames listed above.</p>
  ) : (
    <Await resource={reply}>{() => null}</Await>
  );
  return (
    <div class="stack" aria-busy={frame && reply.state === "loading"}>
      <Card
        title={`Frame ${amount(number)}`}
        note={frame && <FrameSummary frame={frame} />}
        controls={<Steps line={line} number={number} held={recording.only?.frames} />}
      >
        {frame ? <FrameLanes frame={frame} /> : missing}
      </Card>
      {frame && frame.blocks.length > 0 && <FrameBlocks frame={frame} />}
      {children(frame)}
    </div>
  );
}

function Steps(props: { line: Line; number: number; held?: Frame[] }): JSX.Element {
  const { line, number, held } = props;
  const hitches = !held && line.curve.hitches.length > 0;
  const previous = held ? held.findLast(({ frame }) => frame < number)?.frame : number - 1;
  const next = held ? held.find(({ frame }) => frame > number)?.frame : number + 1;
  const step = (label: string, text: string, frame?: number): JSX.Element => (
    <button
      aria-label={label}
      title={label}
      disabled={frame === undefined || frame < 0 || frame >= line.curve.frames}
      onClick={() => location.replace(linkWith({ frame: `${frame ?? number}` }))}
    >
      {text}
    </button>
  );
  return (
    <div class="controls">
      {hitches && step("Previous hitch", "‹ Hitch", nextHitch(line, number, -1)?.frame)}
      {step("Previous frame", "‹", previous)}
      {step("Next frame", "›", next)}
      {hitches && step("Next hitch", "Hitch ›", nextHitch(line, number, 1)?.frame)}
      <a class="quiet" href={linkWith({ frame: undefined })}>
        Close
      </a>
    </div>
  );
}
