// How uPlot draws frame times, and which frame lies under the pointer.
import uPlot from "uplot";
import { amount } from "../../../ui/format";
import { themeColour } from "../../../ui/theme";
import { zoomByTouch } from "../../../ui/touch";
import { type FrameRange, hitchSpots, type Line, slowestSpot, type Spot } from "./lines";

const FONT = "12px system-ui, sans-serif";
const MARK_PX = 5;
/** How far from the pointer a frame may be and still be meant. */
const REACH_PX = 3;
/** A loading frame must not flatten the rest, so the axis stops at this many 95th percentiles. */
const HEADROOM = 4;

function ceiling(lines: Line[], [from, to]: FrameRange): number {
  const tops = lines.map((line) => {
    const { ms, step } = line.curve;
    const times = Float64Array.from(ms.slice(Math.floor(from / step), to / step + 1)).sort();
    const hitches = hitchSpots(line).filter(({ frame }) => frame >= from && frame <= to);
    const slowest = Math.max(times.at(-1) ?? 0, ...hitches.map((hitch) => hitch.ms));
    return Math.min(slowest, HEADROOM * (times[Math.floor(times.length * 0.95)] ?? 0));
  });
  return Math.max(...tops) * 1.12 || 1;
}

/** In CSS pixels from the corner of the plotting area. What is too tall stays at the top. */
export function positionOf(plot: uPlot, { frame, ms }: Spot): { x: number; y: number } {
  return { x: plot.valToPos(frame, "x"), y: Math.max(plot.valToPos(ms, "y"), 0) };
}

export function spotNear(plot: uPlot, lines: Line[], x: number, y: number): Spot | undefined {
  const distance = (spot: Spot): number => {
    const at = positionOf(plot, spot);
    return Math.hypot(at.x - x, at.y - y);
  };
  const frameAt = (left: number): number => Math.round(plot.posToVal(left, "x"));
  const crowded = frameAt(x + REACH_PX) - frameAt(x - REACH_PX) > 1;
  const reach = crowded ? REACH_PX : 0;
  const candidates = [
    ...lines.flatMap(hitchSpots).filter((hitch) => distance(hitch) < 3 * MARK_PX),
    ...lines.map((line) => slowestSpot(line, [frameAt(x - reach), frameAt(x + reach)])),
  ];
  return candidates.toSorted((a, b) => distance(a) - distance(b))[0];
}

/** Lets `draw` work in CSS pixels from the corner of the plotting area. */
function inArea(plot: uPlot, draw: (width: number, height: number) => void): void {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.translate(bbox.left, bbox.top);
  ctx.scale(uPlot.pxRatio, uPlot.pxRatio);
  draw(bbox.width / uPlot.pxRatio, bbox.height / uPlot.pxRatio);
  ctx.restore();
}

function drawWarmup(plot: uPlot, frames: number): void {
  inArea(plot, (width, height) => {
    const end = Math.min(plot.valToPos(frames - 0.5, "x"), width);
    if (frames === 0 || end <= 0) return;
    plot.ctx.fillStyle = themeColour("warmup");
    plot.ctx.fillRect(0, 0, end, height);
  });
}

function drawHitches(plot: uPlot, line: Line, colour: string): void {
  const { ctx } = plot;
  inArea(plot, (width) => {
    ctx.fillStyle = themeColour(colour);
    ctx.beginPath();
    for (const hitch of hitchSpots(line)) {
      const { x, y } = positionOf(plot, hitch);
      if (x < 0 || x > width) continue;
      ctx.moveTo(x, y - 2);
      ctx.lineTo(x - MARK_PX, y - 2 * MARK_PX);
      ctx.lineTo(x + MARK_PX, y - 2 * MARK_PX);
    }
    ctx.fill();
  });
}

function axes(): uPlot.Axis[] {
  const common = { font: FONT, stroke: themeColour("muted"), ticks: { show: false } };
  return [
    {
      ...common,
      size: 30,
      space: 80,
      grid: { show: false },
      incrs: [1, 10, 100, 1e3, 1e4, 1e5].flatMap((power) => [power, 2 * power, 5 * power]),
      values: (_, ticks) => ticks.map(amount),
    },
    {
      ...common,
      size: 68,
      space: 40,
      grid: { stroke: themeColour("line"), width: 1 },
      values: (_, ticks) => ticks.map((tick) => `${amount(tick)} ms`),
    },
  ];
}

/** A line's frames, its times, and the two edges of its band, which one run lacks. */
function tableOf({ curve }: Line): uPlot.AlignedData {
  const frames = curve.frame ?? [...curve.ms.keys()];
  const edges = curve.low_ms && curve.high_ms ? [curve.low_ms, curve.high_ms] : [];
  return [frames, curve.ms, ...edges];
}

function seriesAndBands(lines: Line[]): Pick<uPlot.Options, "series" | "bands"> {
  const series: uPlot.Series[] = [{}];
  const bands: uPlot.Band[] = [];
  for (const { curve, colour } of lines) {
    const stroke = themeColour(colour);
    const plain = { spanGaps: true, points: { show: false } };
    series.push({ ...plain, stroke, width: curve.ms.length > 1000 ? 1 : 1.5 });
    if (!curve.low_ms) continue;
    series.push({ ...plain, stroke: "transparent" }, { ...plain, stroke: "transparent" });
    bands.push({ series: [series.length - 1, series.length - 2], fill: `${stroke}2b` });
  }
  return { series, bands };
}

export interface PlotSpec {
  lines: Line[];
  range: FrameRange;
  onPoint: (spot: Spot | undefined) => void;
  onZoom: (range: FrameRange) => void;
}

/** Draws into `host` at its size, in the current theme. The caller destroys the plot. */
export function createPlot(host: HTMLElement, { lines, range, onPoint, onZoom }: PlotSpec): uPlot {
  let hadCursor = false;
  const point = (plot: uPlot): void => {
    const { left = -1, top = -1 } = plot.cursor;
    // A new plot reports that it has no cursor, which must not clear what the keys have chosen.
    if (left >= 0 || hadCursor) onPoint(left < 0 ? undefined : spotNear(plot, lines, left, top));
    hadCursor = left >= 0;
  };
  const zoom = (plot: uPlot): void => {
    const { left, width } = plot.select;
    const frameAt = (x: number): number => Math.max(Math.round(plot.posToVal(x, "x")), 0);
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width > 0) onZoom([frameAt(left), frameAt(left + width)]);
  };
  const markHitches = (plot: uPlot): void =>
    lines.forEach((line) => drawHitches(plot, line, line === lines.at(-1) ? "worse" : line.colour));

  const options: uPlot.Options = {
    width: host.clientWidth,
    height: host.clientHeight,
    padding: [14, 16, 0, 0],
    legend: { show: false },
    scales: {
      x: { time: false, range: [range[0] - 0.5, range[1] + 0.5] },
      y: { range: [0, ceiling(lines, range)] },
    },
    axes: axes(),
    ...seriesAndBands(lines),
    cursor: {
      x: false,
      y: false,
      points: { show: false },
      drag: { x: true, setScale: false, dist: 6 },
    },
    hooks: {
      drawClear: [(plot) => drawWarmup(plot, lines[0]?.curve.warmup_frames ?? 0)],
      draw: [markHitches],
      setCursor: [point],
      setSelect: [zoom],
    },
  };
  const plot = new uPlot(options, uPlot.join(lines.map(tableOf)), host);
  zoomByTouch(plot, (from, to) => onZoom([Math.round(from), Math.round(to)]));
  return plot;
}
