// One run of a recording. The address says which, and which of its frames is open.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Caveat } from "../../api/result";
import { documents, type Frame, type RunOverview } from "../../api/runs";
import { go } from "../../ui/route";
import { Card } from "../../ui/Card";
import { Select } from "../../ui/controls";
import { plural } from "../../ui/format";
import { Await } from "../../ui/states";
import { Caveats } from "../comparison/Caveats";
import { Counters, Logs } from "./activity";
import { FrameChart } from "./chart/FrameChart";
import type { Line } from "./chart/lines";
import { ChosenFrame } from "./frame/ChosenFrame";
import { HeldFrames, SlowestFrames } from "./FrameLinks";
import { linkWith, useParameters, wholeNumber } from "./parameters";
import { nearestHeld, type Recording, useDocument } from "./recording";
import { About, MeanFlame, Stats } from "./summary";

const EXPIRED: Caveat = {
  code: "expired",
  message:
    "This run's raw frames have expired, so single frames cannot be opened. Its frame times " +
    "and its summary are kept.",
};
const LOCKSTEP: Caveat = {
  code: "lockstep",
  message: "This run took turns with another, so its frames are longer than they would be alone.",
};

function useRunNumber(runs: number[]): number {
  return wholeNumber(useParameters().run) ?? runs[0] ?? 1;
}

export function RunPicker({ runs }: { runs: number[] }): JSX.Element {
  return (
    <Select
      label="Run"
      value={`${useRunNumber(runs)}`}
      options={runs.map((run) => ({ value: `${run}`, label: `Run ${run}` }))}
      onChange={(run) => go(linkWith({ run }))}
    />
  );
}

export function Run({ recording, runs }: { recording: Recording; runs: number[] }): JSX.Element {
  const number = useRunNumber(runs);
  const reply = useDocument(documents.overview(recording.path, number));
  return (
    <Await resource={reply}>
      {(run) => <Loaded key={number} recording={recording} number={number} run={run} />}
    </Await>
  );
}

interface Props {
  recording: Recording;
  number: number;
  run: RunOverview;
}

function Loaded(props: Props): JSX.Element {
  const { recording, number, run } = props;
  const { curve, expired } = run;
  const chosen = wholeNumber(useParameters().frame);
  const lines = useMemo(
    (): [Line] => [{ label: "Frame time", colour: "accent", curve, run: number }],
    [curve],
  );
  const caveats = [expired && EXPIRED, run.schedule === "lockstep" && LOCKSTEP, ...run.notes];
  const open = chosen !== undefined && !expired;

  return (
    <>
      <Caveats caveats={caveats.filter((caveat) => caveat !== false)} />
      <Card
        title="Frame times"
        note={`${plural(curve.frames, "frame")}.`}
        controls={<Stats run={run} />}
      >
        <FrameChart
          lines={lines}
          chosen={chosen}
          onOpen={
            expired
              ? undefined
              : ({ frame }) => go(linkWith({ frame: nearestHeld(recording, frame)?.toString() }))
          }
          opensNearest={recording.only !== undefined}
        />
        {recording.only && <HeldFrames line={lines[0]} frames={recording.only.frames} />}
        {!recording.only && !open && !expired && <SlowestFrames line={lines[0]} />}
      </Card>
      {open ? (
        <ChosenFrame recording={recording} line={lines[0]} number={chosen}>
          {(frame) => <Alongside {...props} frame={frame} />}
        </ChosenFrame>
      ) : (
        <>
          {run.blocks.length > 0 && <MeanFlame run={run} />}
          {!expired && <Alongside {...props} />}
          {expired && run.counters.length > 0 && <Counters counters={run.counters} />}
        </>
      )}
      <About run={run} />
    </>
  );
}

function Alongside({ recording, number, run, frame }: Props & { frame?: Frame }): JSX.Element {
  const reply = useDocument(documents.activity(recording.path, number));
  return (
    <Await resource={reply}>
      {(activity) => (
        <div class="columns alongside">
          {run.counters.length > 0 && (
            <Counters counters={run.counters} activity={activity} frame={frame} />
          )}
          {activity.logs.length > 0 && (
            <Logs recording={recording} activity={activity} chosen={frame?.frame} />
          )}
        </div>
      )}
    </Await>
  );
}
