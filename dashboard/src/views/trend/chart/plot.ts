// How uPlot draws a trend. The x axis counts commits, so gaps in time take no room.
import uPlot from "uplot";
import { shortHash } from "../../../ui/format";
import { valueRange } from "../../../ui/scale";
import { themeColour } from "../../../ui/theme";
import { zoomByTouch } from "../../../ui/touch";
import type { Sheet } from "../points";
import { layers, lines } from "./drawing";
import { drawMarks, type Marks } from "./marks";

const FONT = "12px system-ui, sans-serif";
const CHARACTER_PX = 7.5;
const MAX_LABEL_CHARACTERS = 12;
/** A shorter drag is a click. */
const MIN_DRAG_PX = 6;

function commitLabel(commit: string): string {
  const label = shortHash(commit);
  return label.length > MAX_LABEL_CHARACTERS ? `${label.slice(0, MAX_LABEL_CHARACTERS)}…` : label;
}

function widthOf(labels: string[]): number {
  return labels.reduce((widest, label) => Math.max(widest, label.length), 0) * CHARACTER_PX;
}

/** All with as many decimals as the finest needs. */
function tickLabels(ticks: number[], unit: string): string[] {
  const decimals = (tick: number): number => tick.toFixed(8).replace(/^.*\.|0+$/g, "").length;
  const minimumFractionDigits = Math.max(0, ...ticks.map(decimals));
  return ticks.map((tick) => tick.toLocaleString("en", { minimumFractionDigits }) + unit);
}

function axes(commits: string[], unit: string): uPlot.Axis[] {
  const labels = commits.map(commitLabel);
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

export interface PlotSpec {
  sheet: Sheet;
  unit: string;
  /** Asked at every redraw. */
  marks: () => Marks;
  /** These are called with places on the axis; `onCursor` with null when the cursor leaves. */
  onCursor: (place: number | null) => void;
  onClick: (place: number) => void;
  onDrag: (from: number, to: number) => void;
}

/** Draws into `host` at its size, in the current theme. The caller destroys the plot. */
export function createPlot(host: HTMLElement, spec: PlotSpec): uPlot {
  const { sheet } = spec;
  const { columns, series, drawBehind } = (sheet.stacked ? layers : lines)(sheet);
  const endDrag = (plot: uPlot): void => {
    const { left, width } = plot.select;
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width > 0) spec.onDrag(plot.posToIdx(left), plot.posToIdx(left + width));
  };
  const options: uPlot.Options = {
    width: host.clientWidth,
    height: host.clientHeight,
    padding: [12, 24, 0, 0],
    legend: { show: false },
    scales: {
      x: { time: false, range: [-0.5, sheet.commits.length - 0.5] },
      y: { range: (_, min, max) => (sheet.stacked ? [0, max * 1.08 || 1] : valueRange(min, max)) },
    },
    axes: axes(sheet.commits, spec.unit),
    series: [{}, ...series],
    cursor: {
      y: false,
      drag: { x: true, setScale: false, dist: MIN_DRAG_PX },
      move: (plot, left, top) => [left < 0 ? left : plot.valToPos(plot.posToIdx(left), "x"), top],
      points: { size: (_, index) => (index === 1 && !sheet.stacked ? 11 : 0) },
    },
    hooks: {
      drawAxes: drawBehind ? [drawBehind] : [],
      draw: [(plot) => drawMarks(plot, sheet, spec.marks())],
      setCursor: [(plot) => spec.onCursor(plot.cursor.idx ?? null)],
      setSelect: [endDrag],
    },
  };
  const plot = new uPlot(options, [[...sheet.commits.keys()], ...columns], host);
  zoomByTouch(plot, (from, to) => spec.onDrag(Math.round(from), Math.round(to)));

  // uPlot takes the cursor's jump to a commit for a drag, and swallows the click.
  let pressedAt = NaN;
  plot.over.addEventListener("pointerdown", ({ offsetX, button, isPrimary }) => {
    pressedAt = button === 0 && isPrimary ? offsetX : NaN;
  });
  plot.over.addEventListener("pointerup", ({ offsetX }) => {
    if (Math.abs(offsetX - pressedAt) < MIN_DRAG_PX) spec.onClick(plot.posToIdx(offsetX));
  });
  return plot;
}
