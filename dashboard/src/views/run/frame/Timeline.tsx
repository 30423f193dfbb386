// One frame's calls in the order they happened, with a lane for each thread.
import type { JSX } from "preact";
import type { Frame, FrameBlock, Span } from "../../../api/runs";
import { amount, ms } from "../../../ui/format";
import { MAIN_THREAD, splitPath } from "../../../ui/path";
import { type Bar, Bars, ROW_PX, share } from "../bars/Bars";
import { focusLink, fullNameOf, isWithin, lineage, nameOf, type Place } from "../bars/focus";
import { tintOf } from "./excess";

const TICKS = 7;
/** Around a block that is zoomed to, as a share of its length. */
const MARGIN = 0.04;

interface Call extends Omit<Span, "block"> {
  block: FrameBlock;
  depth: number;
}

interface Lane {
  thread: string;
  label: string;
  /** Of its label. The calls follow. */
  row: number;
  depth: number;
  calls: Call[];
}

type Stretch = [fromMs: number, toMs: number];

function callsOf({ spans, blocks }: Frame): Call[] {
  return spans.flatMap((span) => {
    const block = blocks[span.block];
    return block ? { ...span, block, depth: splitPath(block.path).length } : [];
  });
}

/** Work flows from the main thread, through the others, to the GPU. */
function rankOf(thread: string): number {
  return thread === MAIN_THREAD ? 0 : /^gpu\b/i.test(thread) ? 2 : 1;
}

function lanesOf(calls: Call[]): Lane[] {
  const threads = new Map<string, Map<number, Call[]>>();
  for (const call of calls.toSorted((a, b) => a.lane - b.lane || a.start_ms - b.start_ms)) {
    const lanes = threads.get(call.block.thread) ?? new Map<number, Call[]>();
    const own = lanes.get(call.lane) ?? [];
    own.push(call);
    threads.set(call.block.thread, lanes.set(call.lane, own));
  }

  let nextRow = 1; // The axis has the first.
  return [...threads]
    .sort(([a], [b]) => rankOf(a) - rankOf(b) || a.localeCompare(b))
    .flatMap(([thread, lanes]) =>
      [...lanes.values()].map((own, index) => {
        const depth = own.reduce((deepest, call) => Math.max(deepest, call.depth), 0);
        const row = nextRow;
        nextRow += 1 + depth;
        const label = lanes.size > 1 ? `${thread} ${index + 1}` : thread;
        return { thread, label, row, depth, calls: own };
      }),
    );
}

/** Only outer blocks have exact times, so a deeper one is shown by the nearest that has. */
function stretchOf(frame: Frame, calls: Call[], focus?: Place): Stretch {
  for (const place of focus ? lineage(focus).slice(1).reverse() : []) {
    const inside = calls.filter((call) => isWithin(call.block, place));
    const from = Math.max(Math.min(...inside.map((call) => call.start_ms)), 0);
    const to = Math.min(Math.max(...inside.map((call) => call.start_ms + call.ms)), frame.ms);
    const margin = MARGIN * (to - from);
    if (to > from) return [Math.max(from - margin, 0), Math.min(to + margin, frame.ms)];
  }
  return [0, frame.ms || 1];
}

function ticksOf([from, to]: Stretch): number[] {
  const rough = (to - from) / TICKS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(from / step);
  const count = Math.floor(to / step) - first + 1;
  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

function describe({ block, start_ms, ms: length }: Call): string {
  const start = start_ms < 0 ? "from an earlier frame" : `from ${ms(start_ms)}`;
  const all = block.calls > 1 ? `; ${amount(block.calls)} calls take ${ms(block.total_ms)}` : "";
  const { typical_total_ms: typical } = block;
  const usually = Number.isNaN(typical) ? "" : `; typically ${ms(typical)} a frame`;
  return `${fullNameOf(block)}: ${ms(length)} ${start}${all}${usually}`;
}

/** Typical times may be NaN, where none are known. */
export function Timeline({ frame, focus }: { frame: Frame; focus?: Place }): JSX.Element {
  const calls = callsOf(frame);
  const lanes = lanesOf(calls);
  const [from, to] = stretchOf(frame, calls, focus);
  const at = (time: number): number => (time - from) / (to - from);

  const bars = lanes.flatMap((lane) =>
    lane.calls.flatMap((call, index): Bar | [] => {
      const { block } = call;
      const left = Math.max(at(call.start_ms), 0);
      const width = Math.min(at(call.start_ms + call.ms), 1) - left;
      if (width < 0) return [];
      return {
        key: `${lane.row} ${index}`,
        row: lane.row + call.depth,
        left,
        width,
        label: nameOf(block),
        figure: ms(call.ms),
        description: describe(call),
        tint: tintOf(frame, block.total_ms - block.typical_total_ms),
        wait: block.wait,
        href: focusLink(block),
      };
    }),
  );
  const last = lanes.at(-1);
  const logs = frame.logs.filter((log) => log.at_ms >= from && log.at_ms <= to);
  const rowOf = (thread: string): number => lanes.find((lane) => lane.thread === thread)?.row ?? 0;
  const omitted =
    frame.spans_omitted > 0 && ` ${amount(frame.spans_omitted)} short calls are left out.`;

  return (
    <Bars
      label="Timeline"
      bars={bars}
      rows={last ? last.row + last.depth + 1 : 1}
      hint={`Click a call to drill down. Only outer blocks have exact times.${omitted || ""}`}
    >
      {ticksOf([from, to]).map((tick) => (
        <span class="tick" style={{ left: share(at(tick)) }}>
          {`${tick} ms`}
        </span>
      ))}
      {lanes.map(({ label, row }) => (
        <h3 class="lane" style={{ top: row * ROW_PX }}>
          {label}
        </h3>
      ))}
      {logs.map(({ at_ms, thread, text }) => (
        <span
          class="log-mark"
          title={text}
          style={{ left: share(at(at_ms)), top: rowOf(thread) * ROW_PX }}
        />
      ))}
    </Bars>
  );
}
