// What is drawn over a trend: stretches of solo times, changes of the build, findings, and the commit that is picked.
import uPlot from "uplot";
import { themeColour } from "../../../ui/theme";
import type { Sheet } from "../points";

const TRIANGLE_PX = 6;
const SOLO_BAR_PX = 4;

export interface Marks {
  /** The direction of each finding, by its commit. */
  findings: Map<string, string>;
  picked?: string;
}

function upright(plot: uPlot, x: number, colour: string, dash: number[]): void {
  const { ctx, bbox } = plot;
  ctx.strokeStyle = themeColour(colour);
  ctx.lineWidth = uPlot.pxRatio;
  ctx.setLineDash(dash.map((length) => length * uPlot.pxRatio));
  ctx.beginPath();
  ctx.moveTo(x, bbox.top);
  ctx.lineTo(x, bbox.top + bbox.height);
  ctx.stroke();
}

function triangle({ ctx, bbox }: uPlot, x: number, colour: string): void {
  const size = TRIANGLE_PX * uPlot.pxRatio;
  ctx.fillStyle = themeColour(colour);
  ctx.beginPath();
  ctx.moveTo(x - size, bbox.top - size);
  ctx.lineTo(x + size, bbox.top - size);
  ctx.lineTo(x, bbox.top + size / 2);
  ctx.fill();
}

/** A bar along the foot of the plot, which reaches halfway to the commits on both sides. */
function soloBar(plot: uPlot, place: number): void {
  const { ctx, bbox } = plot;
  const x = (at: number): number =>
    Math.min(Math.max(Math.round(plot.valToPos(at, "x", true)), bbox.left), bbox.left + bbox.width);
  const [left, height] = [x(place - 0.5), SOLO_BAR_PX * uPlot.pxRatio];
  ctx.fillStyle = themeColour("mark");
  ctx.fillRect(left, bbox.top + bbox.height - height, Math.max(x(place + 0.5) - left, 1), height);
}

export function drawMarks(plot: uPlot, sheet: Sheet, { findings, picked }: Marks): void {
  plot.ctx.save();
  sheet.lines[0]?.points.forEach((point, place) => {
    if (!point) return;
    const x = Math.round(plot.valToPos(place, "x", true));
    const direction = findings.get(point.commit);
    if (point.solo) soloBar(plot, place);
    if (point.changed !== undefined) upright(plot, x, "mark", [4, 3]);
    if (point.commit === picked) upright(plot, x, "text", []);
    if (direction !== undefined) triangle(plot, x, direction === "faster" ? "better" : "worse");
  });
  plot.ctx.restore();
}
