// One frame: its timeline, what was different from a typical frame, and its flame graph.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Frame, FrameBlock } from "../../../api/runs";
import { BlockName } from "../../../ui/BlockName";
import { Card } from "../../../ui/Card";
import { amount, changeMs, ms, plural } from "../../../ui/format";
import { Tag } from "../../../ui/labels";
import { type Column, Table } from "../../../ui/Table";
import { TintLegend } from "../bars/Bars";
import { Flame, type FlameBlock } from "../bars/Flame";
import { Crumbs, focusLink, isWithin, type Place, useFocus } from "../bars/focus";
import { tintOf } from "./excess";
import { Timeline } from "./Timeline";

const INITIAL_ROWS = 5;
/** A block that has less of a slow frame's excess is not named as its cause. */
const CULPRIT_SHARE = 0.25;

function excessOf(block: FrameBlock): number {
  return block.self_ms - block.typical_self_ms;
}

/** Waiting is the effect of some other block, so it comes last. */
function ranked(blocks: FrameBlock[]): FrameBlock[] {
  return blocks.toSorted((a, b) => Number(a.wait) - Number(b.wait) || excessOf(b) - excessOf(a));
}

export function FrameSummary({ frame }: { frame: Frame }): JSX.Element {
  const [first] = ranked(frame.blocks);
  const excess = frame.ms - frame.typical_ms;
  const slow = tintOf(frame, excess)?.tone === "worse";
  const culprit =
    slow &&
    first &&
    tintOf(frame, excessOf(first))?.tone === "worse" &&
    excessOf(first) >= CULPRIT_SHARE * excess &&
    first;
  return (
    <>
      <b>{ms(frame.ms)}</b>, where a typical frame takes {ms(frame.typical_ms)}.
      {culprit && (
        <>
          {" "}
          The most was added{" "}
          {culprit.outside ? (
            <b>outside any block</b>
          ) : (
            <>
              by <BlockName {...culprit} href={focusLink(culprit)} />
            </>
          )}
          : <span class="unbroken">{changeMs(excessOf(culprit))}</span>.
        </>
      )}
    </>
  );
}

export function FrameLanes({ frame }: { frame: Frame }): JSX.Element {
  const focus = useFocus();
  const absent = frame.blocks.length > 0 ? "when its blocks began" : "any blocks in this frame";
  return (
    <>
      <Crumbs focus={focus} />
      {frame.spans.length > 0 ? (
        <Timeline frame={frame} focus={focus} />
      ) : (
        <p class="card-body muted">The run did not record {absent}, so there is no timeline.</p>
      )}
      {frame.logs.length > 0 && (
        <ul class="frame-logs" aria-label="Log messages of this frame">
          {frame.logs.map(({ at_ms, thread, text }) => (
            <li>
              <span class="muted unbroken">{ms(at_ms)}</span>
              <span>
                <code>{text}</code>
                <Tag>{thread}</Tag>
              </span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function columns(frame: Frame): Column<FrameBlock>[] {
  const calls = ({ calls: now, typical_calls }: FrameBlock): string =>
    now === typical_calls ? amount(now) : `${amount(typical_calls)} → ${amount(now)}`;
  return [
    {
      title: "Block",
      cell: (block) => (
        <>
          <BlockName {...block} href={focusLink(block)} />
          {block.wait && <Tag>wait</Tag>}
        </>
      ),
    },
    { title: "Typical", class: "number optional", cell: (block) => ms(block.typical_self_ms) },
    { title: "This frame", class: "number", cell: (block) => ms(block.self_ms) },
    {
      title: "Difference",
      class: "number",
      cell: (block) => (
        <b class={`toned ${tintOf(frame, excessOf(block))?.tone ?? "neutral"}`}>
          {changeMs(excessOf(block))}
        </b>
      ),
    },
    { title: "Calls", class: "number optional", cell: (block) => !block.outside && calls(block) },
  ];
}

function within(blocks: FrameBlock[], focus?: Place): FrameBlock[] {
  const inside = focus ? blocks.filter((block) => isWithin(block, focus)) : [];
  return inside.length > 0 ? inside : blocks;
}

export function FrameBlocks({ frame }: { frame: Frame }): JSX.Element {
  const focus = useFocus();
  const flameBlocks = useMemo(
    () =>
      frame.blocks.map((block): FlameBlock => ({
        ...block,
        selfMs: block.self_ms,
        totalMs: block.total_ms,
        detail: block.outside
          ? `typically ${ms(block.typical_self_ms)}`
          : `${ms(block.self_ms)} its own, typically ${ms(block.typical_self_ms)}; ${plural(block.calls, "call")}`,
        tint: tintOf(frame, excessOf(block)),
      })),
    [frame],
  );
  const omitted =
    frame.blocks_omitted > 0 && ` ${plural(frame.blocks_omitted, "short block")} left out.`;
  return (
    <>
      <Card title="What was different" note={`Self time against a typical frame.${omitted || ""}`}>
        <Table
          columns={columns(frame)}
          rows={ranked(within(frame.blocks, focus))}
          initialRows={INITIAL_ROWS}
        />
      </Card>
      <Card
        title="Flame graph"
        note="Every block of this frame, coloured by its self time."
        controls={<TintLegend worse="above typical" better="below" />}
      >
        <Crumbs focus={focus} />
        <Flame blocks={flameBlocks} />
      </Card>
    </>
  );
}
