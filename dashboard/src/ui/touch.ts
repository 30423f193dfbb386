// Zooming a plot with fingers, which uPlot leaves to us. One finger selects as the mouse does, and
// two pinch.
import type uPlot from "uplot";

const MIN_DRAG_PX = 12;

interface Stroke {
  start: number;
  end: number;
}

/** The stretch, in pixels, that is to fill the plot. After a pinch it may reach beyond it. */
function stretchOf([one, other]: Stroke[], width: number): [number, number] {
  if (!one) return [0, 0];
  if (!other) return [Math.min(one.start, one.end), Math.max(one.start, one.end)];
  const scale = Math.abs(other.start - one.start) / Math.max(Math.abs(other.end - one.end), 1);
  const left = one.start - one.end * scale;
  return [left, left + width * scale];
}

/** `onZoom` gets values on the x axis. */
export function zoomByTouch(plot: uPlot, onZoom: (from: number, to: number) => void): void {
  const { over } = plot;
  const strokes = new Map<number, Stroke>();
  const show = (left: number, right: number): void =>
    plot.setSelect({ left, width: right - left, top: 0, height: over.clientHeight }, false);
  const stop = (): void => {
    strokes.clear();
    show(0, 0);
  };

  over.style.touchAction = "pan-y";
  over.addEventListener("pointerdown", ({ pointerType, pointerId, offsetX }) => {
    if (pointerType === "touch") strokes.set(pointerId, { start: offsetX, end: offsetX });
  });
  over.addEventListener("pointermove", ({ pointerId, offsetX }) => {
    const stroke = strokes.get(pointerId);
    if (!stroke) return;
    stroke.end = Math.min(Math.max(offsetX, 0), over.clientWidth);
    if (strokes.size === 1) show(...stretchOf([stroke], over.clientWidth));
  });
  over.addEventListener("pointercancel", stop);
  over.addEventListener("pointerup", () => {
    if (strokes.size === 0) return;
    const [left, right] = stretchOf([...strokes.values()], over.clientWidth);
    stop();
    if (right - left >= MIN_DRAG_PX) onZoom(plot.posToVal(left, "x"), plot.posToVal(right, "x"));
  });
}
