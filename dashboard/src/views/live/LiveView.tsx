// A run while it lasts: its latest frames, one of them by thread, and what costs most.
import type { JSX } from "preact";
import { api } from "../../api/client";
import type { LiveFrame, LiveProgress, Snapshot } from "../../api/live";
import { useResource } from "../../api/resource";
import type { Frame } from "../../api/runs";
import { links } from "../../ui/route";
import { BlockName } from "../../ui/BlockName";
import { Card } from "../../ui/Card";
import { amount, ms, plural } from "../../ui/format";
import { Heading } from "../../ui/Heading";
import { Tag } from "../../ui/labels";
import { Await, Notice } from "../../ui/states";
import { type Column, Table } from "../../ui/Table";
import { Crumbs, useFocus } from "../run/bars/focus";
import { Timeline } from "../run/frame/Timeline";

const SNAPSHOT_EVERY_MS = 250;
const FRAMES_SHOWN = 600;

const TONES = { running: "better", finished: "passed", failed: "worse", lost: "undecided" };

function State({ state, run, runs, age_s }: LiveProgress): JSX.Element {
  return (
    <span>
      <span class={`badge ${TONES[state]}`}>{state}</span> run {run}
      {runs ? ` of ${runs}` : ""}
      {state === "lost" && `: no word from the runner for ${amount(Math.round(age_s))} s`}
    </span>
  );
}

export function RunningNow({ project }: { project: string }): JSX.Element | null {
  const reply = useResource(api.liveRuns(project));
  if (reply.state !== "ready" || reply.data.live.length === 0) return null;
  return (
    <Card title="Running now">
      <ul class="card-body">
        {reply.data.live.map((run) => (
          <li key={run.id}>
            <a href={links.live(project, run.id)}>
              <code>{run.command}</code>
            </a>{" "}
            <State {...run} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function LiveView({ project, id }: { project: string; id: string }): JSX.Element {
  const reply = useResource(api.live(project, id), SNAPSHOT_EVERY_MS);
  return <Await resource={reply}>{(snapshot) => <Page snapshot={snapshot} />}</Await>;
}

function Page({ snapshot }: { snapshot: Snapshot }): JSX.Element {
  const { command, state, frames, frame, blocks } = snapshot;
  const focus = useFocus();
  return (
    <>
      <Heading title="Live">
        <code>{command}</code>
        <State {...snapshot} />
        <span>{plural(frames, "frame")}</span>
      </Heading>
      {frame ? (
        <>
          <Frames times={snapshot.ms} />
          <Card title="Threads" note={`Frame ${amount(frame.frame)}, of ${ms(frame.ms)}.`}>
            <Crumbs focus={focus} />
            <Timeline frame={withoutHistory(frame)} focus={focus} />
          </Card>
          <Card title="Heaviest blocks" note="Self time per frame, over the last moment.">
            <Table columns={columns(blocks[0]?.self_ms ?? 1)} rows={blocks} />
          </Card>
        </>
      ) : (
        <Notice title={state === "running" ? "Waiting for the first frame" : "No frame came"} />
      )}
    </>
  );
}

/** The newest is on the right. A loading frame must not flatten the rest, so tall bars are cut. */
function Frames({ times }: { times: number[] }): JSX.Element {
  const sorted = times.toSorted((a, b) => a - b);
  const median = sorted[sorted.length >> 1] ?? 0;
  const slowest = sorted.at(-1) ?? 0;
  const top = Math.min(slowest, 4 * median) || 1;
  const first = FRAMES_SHOWN - times.length;
  const bars = times.map((time, index) => `M${first + index} 1v${-Math.min(time / top, 1)}h1V1z`);
  return (
    <Card
      title="Frame times"
      note={`The last ${plural(times.length, "frame")}: median ${ms(median)}, slowest ${ms(slowest)}.`}
    >
      <div class="card-body">
        <small>{ms(top)}</small>
        <svg
          class="live-frames"
          viewBox={`0 0 ${FRAMES_SHOWN} 1`}
          preserveAspectRatio="none"
          aria-hidden="true"
        >
          <path d={bars.join("")} />
        </svg>
      </div>
    </Card>
  );
}

function withoutHistory(frame: LiveFrame): Frame {
  const unknown = { calls: 1, total_ms: NaN, self_ms: NaN };
  const typical = { typical_calls: NaN, typical_total_ms: NaN, typical_self_ms: NaN };
  return {
    ...frame,
    blocks: frame.blocks.map((block) => ({ ...block, ...unknown, ...typical })),
    typical_ms: NaN,
    cpu_ms: null,
    blocks_omitted: 0,
    spans_omitted: 0,
    counters: [],
    logs: [],
  };
}

function columns(heaviestMs: number): Column<Snapshot["blocks"][number]>[] {
  return [
    {
      title: "Block",
      cell: (block) => (
        <>
          <BlockName {...block} />
          {block.wait && <Tag>waiting</Tag>}
        </>
      ),
    },
    { title: "Self", class: "number", cell: (block) => ms(block.self_ms) },
    {
      title: "Share",
      class: "wide optional",
      cell: (block) => <div class="live-share" style={{ "--share": block.self_ms / heaviestMs }} />,
    },
  ];
}
