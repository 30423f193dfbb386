// How uPlot draws frame times, and which frame lies under the pointer.
import uPlot from "uplot";
import type { Curve } from "../../../api/runs";
import { amount } from "../../../ui/format";
import { themeColour } from "../../../ui/theme";
import { zoomByTouch } from "../../../ui/touch";
import {
  clamp,
  type FrameRange,
  hitchSpots,
  type Line,
  slowestSpot,
  type Spot,
  warmups,
} from "./lines";

const FONT = "12px system-ui, sans-serif";
const MARK_PX = 5;
const LABEL_PX = 6;
/** How far from the pointer a frame may be and still be meant. */
const REACH_PX = 3;
/** A loading frame must not flatten the rest, so the axis stops at this many 95th percentiles. */
const HEADROOM = 4;

function ceiling(lines: Line[], [from, to]: FrameRange): number {
  const tops = lines.map((line) => {
    const { ms, step, loadings } = line.curve;
    const loads = new Set(loadings.map(({ first_frame }) => Math.floor(first_frame / step)));
    const start = Math.floor(from / step);
    const shown = ms.slice(start, to / step + 1).filter((_, index) => !loads.has(start + index));
    const times = Float64Array.from(shown).sort();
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

function drawWarmups(plot: uPlot, curve: Curve): void {
  inArea(plot, (width, height) => {
    const xOf = (frame: number): number => clamp(plot.valToPos(frame - 0.5, "x"), 0, width);
    plot.ctx.fillStyle = themeColour("warmup");
    for (const [first, end] of warmups(curve))
      plot.ctx.fillRect(xOf(first), 0, xOf(end) - xOf(first), height);
  });
}

/** A line where each begins, and its name as far as there is room. */
function drawSections(plot: uPlot, { sections, frames }: Curve): void {
  const { ctx } = plot;
  inArea(plot, (width, height) => {
    const xOf = (frame: number): number => clamp(plot.valToPos(frame - 0.5, "x"), 0, width);
    Object.assign(ctx, { font: FONT, textAlign: "left", fillStyle: themeColour("muted") });
    ctx.textBaseline = "bottom";
    sections.forEach(({ name, first_frame }, index) => {
      const [left, right] = [xOf(first_frame), xOf(sections[index + 1]?.first_frame ?? frames)];
      ctx.save();
      ctx.beginPath();
      ctx.rect(left, 0, right - left, height);
      ctx.clip();
      if (left > 0) ctx.fillRect(left, 0, 1, height);
      ctx.fillText(name, left + LABEL_PX, height - LABEL_PX);
      ctx.restore();
    });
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

  const [first] = lines;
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
      drawClear: [(plot) => first && drawWarmups(plot, first.curve)],
      draw: [markHitches, (plot) => first && drawSections(plot, first.curve)],
      setCursor: [point],
      setSelect: [zoom],
    },
  };
  const plot = new uPlot(options, uPlot.join(lines.map(tableOf)), host);
  zoomByTouch(plot, (from, to) => onZoom([Math.round(from), Math.round(to)]));
  return plot;
}
