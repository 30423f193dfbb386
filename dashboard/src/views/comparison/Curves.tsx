// Both sides' frame times, and the hitches that are new. Each leads to its frame.
import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Resource } from "../../api/resource";
import type { Hitch, Result } from "../../api/result";
import { type Curve, documents } from "../../api/runs";
import { go } from "../../ui/route";
import { Card } from "../../ui/Card";
import { Await } from "../../ui/states";
import { FrameChart } from "../run/chart/FrameChart";
import { type Line, spotAt } from "../run/chart/lines";
import { frameLink, holds, type Recording, storedRecording, useDocument } from "../run/recording";
import { Hitches } from "./details";
import { Distribution } from "./Distribution";

export interface Recordings {
  base: Recording | null;
  head: Recording;
}

export function storedRecordings(project: string, base: string | null, head: string): Recordings {
  return {
    base: base === null ? null : storedRecording(project, base),
    head: storedRecording(project, head),
  };
}

interface Props {
  result: Result;
  recordings: Recordings;
}

export function Curves({ result, recordings }: Props): JSX.Element {
  const { base, head } = recordings;
  const warmup = result.warmup_frames;
  const reply = useDocument(documents.curve(head.path, warmup));
  const chart = (headCurve: Curve, baseCurve?: Curve): JSX.Element => (
    <Chart result={result} recordings={recordings} base={baseCurve} head={headCurve} />
  );
  return (
    <>
      <Card
        title="Frame by frame"
        note="Each frame's median over the runs, in a band that holds the middle half of them."
        controls={
          <div class="controls">
            {base && <RunsLink side="Base" recording={base} />}
            <RunsLink side="Head" recording={head} />
          </div>
        }
      >
        <div class="curves">
          <Await resource={reply}>
            {(curve) =>
              base ? (
                <WithCurve recording={base} warmup={warmup}>
                  {(baseCurve) => chart(curve, baseCurve)}
                </WithCurve>
              ) : (
                chart(curve)
              )
            }
          </Await>
        </div>
      </Card>
      {result.hitches.length > 0 && <Hitches result={result} hitchLink={hitchLink(head, reply)} />}
    </>
  );
}

function RunsLink({ side, recording }: { side: string; recording: Recording }): JSX.Element {
  return (
    <a class="button" href={recording.link({})}>
      {side}'s {recording.only ? "run" : "runs"}
    </a>
  );
}

/** The curve knows which run hitched the most in each frame. */
function hitchLink(
  head: Recording,
  reply: Resource<Curve>,
): ((hitch: Hitch) => string | undefined) | undefined {
  if (reply.state !== "ready") return undefined;
  return ({ frame }) => {
    if (!holds(head, frame)) return undefined;
    const found = reply.data.hitches.find((hitch) => hitch.frame === frame);
    return frameLink(head, { frame, run: (found ?? spotAt(headLine(reply.data), frame)).run });
  };
}

function headLine(curve: Curve): Line {
  return { label: "Head", colour: "accent", curve, run: 1 };
}

function WithCurve(props: {
  recording: Recording;
  warmup: number;
  children: (curve: Curve) => ComponentChildren;
}): JSX.Element {
  const reply = useDocument(documents.curve(props.recording.path, props.warmup));
  return <Await resource={reply}>{props.children}</Await>;
}

/** A curve is asked for with one warmup, and the result knows each section's. */
function withWarmups(curve: Curve, result: Result): Curve {
  const sections = curve.sections.map((section) => ({
    ...section,
    warmup_frames: result.sections?.find(({ name }) => name === section.name)?.warmup_frames ?? 0,
  }));
  return { ...curve, sections };
}

function Chart(props: Props & { base?: Curve; head: Curve }): JSX.Element {
  const { result, recordings, base, head } = props;
  const lines = useMemo(
    () => [
      ...(base
        ? [{ label: "Base", colour: "base", curve: withWarmups(base, result), run: 1 }]
        : []),
      headLine(withWarmups(head, result)),
    ],
    [base, head],
  );
  const recordingOf = (line: Line): Recording =>
    (line !== lines.at(-1) && recordings.base) || recordings.head;
  return (
    <>
      <div>
        <FrameChart
          lines={lines}
          opensNearest={recordings.head.only !== undefined}
          onOpen={(spot) => go(frameLink(recordingOf(spot.line), spot))}
        />
      </div>
      <Distribution lines={lines} />
    </>
  );
}
