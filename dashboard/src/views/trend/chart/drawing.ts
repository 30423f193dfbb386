// The two ways to draw a sheet: as lines, or as layers that add up to its first line.
import uPlot from "uplot";
import type { Figure } from "../../../api/result";
import { themeColour } from "../../../ui/theme";
import type { Line, Sheet } from "../points";

const MIN_DOT_SPACING_PX = 12;
const LONE_SPREAD_PX = 8;
const CROWDED_COMMITS = 200;
const DASHES = [[], [7, 3], [2, 3], [10, 3, 2, 3]];

/** As many as theme.css has, less the grey that is kept for the rest of a stack. */
export const COLOURS = 6;

interface Spread {
  x: number;
  low: number;
  high: number;
}

export interface Drawing {
  /** uPlot bridges an undefined value, and leaves a gap at a null one. */
  columns: (Figure | undefined)[][];
  series: uPlot.Series[];
  drawBehind?: (plot: uPlot) => void;
}

/** The name in theme.css of a line's colour. In a stack, the first line is what the layers leave. */
export function colourOf(sheet: Sheet, line: number): string {
  if (!sheet.stacked) return `series-${line % COLOURS}`;
  return `series-${line === 0 ? COLOURS : line - 1}`;
}

/** Points without a neighbour, which no line or band would reach. */
function lonePlaces({ points }: Line): number[] {
  const measured = [...points.keys()].filter((place) => points[place]);
  const has = (index: number): boolean => (points[measured[index] ?? -1]?.value ?? null) !== null;
  return measured.filter((_, index) => has(index) && !has(index - 1) && !has(index + 1));
}

/** The lowest and highest run at each column of pixels, in stretches that absence parts. */
function spreadStretches(plot: uPlot, { points }: Line): Spread[][] {
  const stretches: Spread[][] = [[]];
  points.forEach((point, place) => {
    if (!point) return;
    const { low, high } = point;
    const stretch = stretches.at(-1) ?? [];
    const last = stretch.at(-1);
    const x = Math.round(plot.valToPos(place, "x", true));
    if (low === null || high === null) stretches.push([]);
    else if (point.afterGap) stretches.push([{ x, low, high }]);
    else if (last?.x !== x) stretch.push({ x, low, high });
    else Object.assign(last, { low: Math.min(last.low, low), high: Math.max(last.high, high) });
  });
  return stretches;
}

/** uPlot's own bands take longer than all the rest of a long trend. */
function drawSpread(plot: uPlot, line: Line): void {
  const { ctx } = plot;
  const y = (value: number): number => plot.valToPos(value, "y", true);
  const reach = LONE_SPREAD_PX * uPlot.pxRatio;
  ctx.save();
  ctx.fillStyle = themeColour("band");
  for (const stretch of spreadStretches(plot, line)) {
    const widened = (lone: Spread): Spread[] =>
      [-reach, reach].map((by) => ({ ...lone, x: lone.x + by }));
    const outline = stretch.length === 1 ? stretch.flatMap(widened) : stretch;
    ctx.beginPath();
    for (const { x, high } of outline) ctx.lineTo(x, y(high));
    for (const { x, low } of outline.toReversed()) ctx.lineTo(x, y(low));
    ctx.fill();
  }
  ctx.restore();
}

function dots(sheet: Sheet, line: Line, fill: string): uPlot.Series.Points {
  const lone = lonePlaces(line);
  return {
    size: 7,
    fill,
    show: (plot) => plot.bbox.width / uPlot.pxRatio / sheet.commits.length >= MIN_DOT_SPACING_PX,
    filter: (_, showAll) => (showAll ? null : lone),
  };
}

/** No line is drawn between commits whose order is not known. In pixels. */
function unorderedStretches(plot: uPlot, { points }: Line): uPlot.Series.Gaps {
  const x = (place: number): number => Math.round(plot.valToPos(place, "x", true));
  return points.flatMap((point, place): uPlot.Series.Gaps =>
    point?.afterGap === true && place > 0 ? [[x(place - 1), x(place)]] : [],
  );
}

/** The first line has a band for its spread. */
export function lines(sheet: Sheet): Drawing {
  const [own = { label: "", points: [] }] = sheet.lines;
  const strokes = sheet.lines.map((line, index): uPlot.Series => {
    const stroke = themeColour(colourOf(sheet, index));
    const dash = DASHES[index % DASHES.length]?.map((length) => length * uPlot.pxRatio);
    const width = sheet.commits.length > CROWDED_COMMITS ? 1 : 1.75;
    const gaps = (
      plot: uPlot,
      ...rest: [number, number, number, uPlot.Series.Gaps]
    ): uPlot.Series.Gaps =>
      [...rest[3], ...unorderedStretches(plot, line)].sort(([a], [b]) => a - b);
    return { stroke, dash, width, gaps, points: dots(sheet, line, stroke) };
  });
  const edge = { paths: () => null, points: { show: false } }; // It only makes room on the axis.
  return {
    columns: [
      ...sheet.lines.map(({ points }) => points.map((point) => point?.value)),
      own.points.map((point) => point?.low),
      own.points.map((point) => point?.high),
    ],
    series: [...strokes, edge, edge],
    drawBehind: (plot) => drawSpread(plot, own),
  };
}

/** Each layer is filled from zero to its top, the highest first, so that lower ones cover it. */
export function layers(sheet: Sheet): Drawing {
  let below = sheet.commits.map(() => 0);
  const tops = sheet.lines.map(({ points }, index) => {
    if (index === 0) return points.map((point) => point?.value ?? 0);
    below = below.map((sum, place) => sum + (points[place]?.value ?? 0));
    return below;
  });
  const order = [0, ...[...tops.keys()].slice(1).reverse()];
  const alone = sheet.commits.length === 1;
  return {
    columns: order.map((index) => tops[index] ?? []),
    series: order.map((index) => ({
      fill: themeColour(colourOf(sheet, index)),
      stroke: themeColour("surface"),
      width: sheet.commits.length > CROWDED_COMMITS ? 0 : 1,
      points: { show: false },
      ...(alone && { paths: uPlot.paths.bars?.({ size: [0.5] }) }),
    })),
  };
}
