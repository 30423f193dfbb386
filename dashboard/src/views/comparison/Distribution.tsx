// Both sides' histograms of frame time, over each other on a logarithmic axis.
import type { JSX } from "preact";
import type { Curve } from "../../api/runs";
import { amount, ms, percent } from "../../ui/format";
import { share } from "../run/bars/Bars";
import type { Line } from "../run/chart/lines";

type Histogram = Curve["histogram"];

/** The documents' own bins, which are merged here until there are no more than MAX_COLUMNS. */
const BINS_PER_DOUBLING = 128;
const MAX_COLUMNS = 36;
const MIN_BINS = 24;
/** The slowest frames would squeeze the rest into a corner, so they are counted in words. */
const SHOWN_SHARE = 0.97;
const TICKS = [0.12, 0.5, 0.88];

function binOf(timeMs: number): number {
  return Math.floor(Math.log2(timeMs * 1e6) * BINS_PER_DOUBLING);
}

function timeOf(bin: number): number {
  return 2 ** (bin / BINS_PER_DOUBLING) / 1e6;
}

function sum(numbers: number[]): number {
  return numbers.reduce((a, b) => a + b, 0);
}

function quantileBin({ ms: times, frames }: Histogram, wanted: number): number {
  let left = wanted * sum(frames);
  return binOf(times[frames.findIndex((count) => (left -= count) <= 0)] ?? 1);
}

interface Layout {
  first: number;
  binsPerColumn: number;
  columns: number;
}

function layoutOf(histograms: Histogram[]): Layout {
  const low = Math.min(...histograms.map((histogram) => quantileBin(histogram, 0.002)));
  const high = Math.max(...histograms.map((histogram) => quantileBin(histogram, SHOWN_SHARE)));
  const bins = Math.max(Math.ceil((high - low) * 1.15), MIN_BINS);
  const binsPerColumn = Math.ceil(bins / MAX_COLUMNS);
  const first = Math.floor((low + high - bins) / 2);
  return { first, binsPerColumn, columns: Math.ceil(bins / binsPerColumn) };
}

/** Each column's share of the frames, and last the share that is too slow for any. */
function sharesOf({ ms: times, frames }: Histogram, layout: Layout): number[] {
  const shares = Array<number>(layout.columns + 1).fill(0);
  const total = sum(frames);
  times.forEach((time, index) => {
    const column = Math.floor((binOf(time) - layout.first) / layout.binsPerColumn);
    const at = Math.min(Math.max(column, 0), layout.columns);
    shares[at] = (shares[at] ?? 0) + (frames[index] ?? 0) / total;
  });
  return shares;
}

export function Distribution({ lines }: { lines: Line[] }): JSX.Element | null {
  const measured = lines.filter(({ curve }) => curve.histogram.ms.length > 0);
  if (measured.length === 0) return null;
  const layout = layoutOf(measured.map(({ curve }) => curve.histogram));
  const sides = measured.map((line) => {
    const shares = sharesOf(line.curve.histogram, layout);
    return { line, beyond: shares.pop() ?? 0, shares };
  });
  const tallest = Math.max(...sides.flatMap(({ shares }) => shares));
  const timeAt = (along: number): number =>
    timeOf(layout.first + along * layout.columns * layout.binsPerColumn);
  const beyond = sides.map(
    (side) => `${percent(100 * side.beyond)} of ${side.line.label.toLowerCase()}`,
  );

  return (
    <figure class="distribution">
      <svg viewBox={`0 0 ${layout.columns} 1`} preserveAspectRatio="none" role="img">
        <title>How often each frame time occurs after warmup</title>
        {sides.map(({ line, shares }) => (
          <path
            class={line.colour}
            d={`M0 1${shares.map((height) => `V${1 - height / tallest}h1`).join("")}V1`}
          />
        ))}
      </svg>
      <div class="scale">
        {TICKS.map((along) => (
          <span style={{ left: share(along) }}>{amount(timeAt(along))} ms</span>
        ))}
      </div>
      <figcaption>
        Distribution after warmup.
        {sides.some((side) => side.beyond > 0) && ` Over ${ms(timeAt(1))}: ${beyond.join(", ")}.`}
      </figcaption>
    </figure>
  );
}
