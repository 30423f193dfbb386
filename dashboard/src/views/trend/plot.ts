// How uPlot draws a trend. The x axis counts commits, so gaps in time take no room.
import uPlot from "uplot";
import { shortHash } from "../../ui/format";
import { themeColour } from "../../ui/theme";
import type { Point } from "./points";

const FONT = "12px system-ui, sans-serif";
const CHARACTER_PX = 7.5;
const MAX_LABEL_CHARACTERS = 12;
const MIN_DOT_SPACING_PX = 12;

/** The y axis spans at least this share of the values, so that noise does not look like a cliff. */
const MIN_RELATIVE_SPAN = 0.1;

const VALUE = 1;
const LOW = 2;
const HIGH = 3;

function commitLabel(commit: string): string {
  const label = shortHash(commit);
  return label.length > MAX_LABEL_CHARACTERS ? `${label.slice(0, MAX_LABEL_CHARACTERS)}…` : label;
}

function widthOf(labels: string[]): number {
  return labels.reduce((widest, label) => Math.max(widest, label.length), 0) * CHARACTER_PX;
}

function valueRange(min: number, max: number): [number, number] {
  const middle = (min + max) / 2;
  const half = Math.max((max - min) * 0.6, (Math.abs(middle) * MIN_RELATIVE_SPAN) / 2) || 1;
  return [min >= 0 ? Math.max(middle - half, 0) : middle - half, middle + half];
}

/** All with as many decimals as the finest needs. */
function tickLabels(ticks: number[], unit: string): string[] {
  const decimals = (tick: number): number => tick.toFixed(8).replace(/^.*\.|0+$/g, "").length;
  const minimumFractionDigits = Math.max(0, ...ticks.map(decimals));
  return ticks.map((tick) => tick.toLocaleString("en", { minimumFractionDigits }) + unit);
}

function axes(points: Point[], unit: string): uPlot.Axis[] {
  const labels = points.map((point) => commitLabel(point.commit));
  const common = { font: FONT, stroke: themeColour("muted"), ticks: { show: false } };
  return [
    {
      ...common,
      size: 32,
      grid: { show: false },
      space: widthOf(labels) + 32,
      incrs: [1, 10, 100, 1000, 10_000].flatMap((power) => [power, 2 * power, 5 * power]),
      values: (_, ticks) => ticks.map((index) => labels[index] ?? ""),
    },
    {
      ...common,
      grid: { stroke: themeColour("line"), width: 1 },
      space: 48,
      size: (_, texts: string[] | null) => widthOf(texts ?? []) + 12,
      values: (_, ticks) => tickLabels(ticks, unit),
    },
  ];
}

/** Points without a neighbour, which no line or band would reach. */
function loneIndices(points: Point[]): number[] {
  const has = (index: number): boolean => (points[index]?.value ?? null) !== null;
  return [...points.keys()].filter((index) => has(index) && !has(index - 1) && !has(index + 1));
}

function series(points: Point[], lone: number[]): uPlot.Series[] {
  const stroke = themeColour("accent");
  const edge = { stroke: "transparent", points: { show: false } };
  const dots: uPlot.Series.Points = {
    size: 7,
    fill: stroke,
    show: (plot) => plot.bbox.width / uPlot.pxRatio / points.length >= MIN_DOT_SPACING_PX,
    filter: (_, showAll) => (showAll ? null : lone),
  };
  return [{}, { stroke, width: 1.75, points: dots }, edge, edge];
}

function drawBehind(plot: uPlot, points: Point[], lone: number[]): void {
  const { ctx, bbox } = plot;
  const pixel = uPlot.pxRatio;
  const x = (index: number): number => Math.round(plot.valToPos(index, "x", true));
  const y = (value: number): number => plot.valToPos(value, "y", true);
  ctx.save();

  ctx.fillStyle = themeColour("band");
  for (const index of lone) {
    const { low = null, high = null } = points[index] ?? {};
    if (low === null || high === null) continue;
    ctx.fillRect(x(index) - 8 * pixel, y(high), 16 * pixel, y(low) - y(high));
  }

  ctx.strokeStyle = themeColour("mark");
  ctx.lineWidth = pixel;
  ctx.setLineDash([4 * pixel, 3 * pixel]);
  ctx.beginPath();
  points.forEach(({ changed }, index) => {
    if (changed === undefined) return;
    ctx.moveTo(x(index), bbox.top);
    ctx.lineTo(x(index), bbox.top + bbox.height);
  });
  ctx.stroke();
  ctx.restore();
}

export interface PlotSpec {
  points: Point[];
  unit: string;
  /** Called with the index of the commit under the cursor, or null when it leaves. */
  onCursor: (index: number | null) => void;
}

/** Draws into `host` at its size, in the current theme. The caller destroys the plot. */
export function createPlot(host: HTMLElement, { points, unit, onCursor }: PlotSpec): uPlot {
  const lone = loneIndices(points);
  const options: uPlot.Options = {
    width: host.clientWidth,
    height: host.clientHeight,
    padding: [12, 24, 0, 0],
    legend: { show: false },
    scales: {
      x: { time: false, range: [-0.5, points.length - 0.5] },
      y: { range: (_, min, max) => valueRange(min, max) },
    },
    axes: axes(points, unit),
    series: series(points, lone),
    bands: [{ series: [HIGH, LOW], fill: themeColour("band") }],
    cursor: {
      y: false,
      drag: { x: false },
      move: (plot, left, top) => [left < 0 ? left : plot.valToPos(plot.posToIdx(left), "x"), top],
      points: { size: (_, index) => (index === VALUE ? 11 : 0) },
    },
    hooks: {
      drawAxes: [(plot) => drawBehind(plot, points, lone)],
      setCursor: [(plot) => onCursor(plot.cursor.idx ?? null)],
    },
  };
  const columns = (["value", "low", "high"] as const).map((key) => points.map((p) => p[key]));
  return new uPlot(options, [[...points.keys()], ...columns], host);
}
