// How far a frame's blocks are from typical. These are plain differences, and no verdicts.
import type { Frame } from "../../../api/runs";
import type { Tint } from "../bars/Bars";

/** A difference under this share of a typical frame is not coloured. */
const NOTICEABLE = 0.03;
/** In a frame that is much like any other, nothing gets the full colour. */
const MIN_FULL_SCALE = 0.25;

export function tintOf(frame: Frame, excessMs: number): Tint | undefined {
  const size = Math.abs(excessMs);
  if (Number.isNaN(size) || size <= NOTICEABLE * frame.typical_ms) return undefined;
  const full = Math.max(Math.abs(frame.ms - frame.typical_ms), MIN_FULL_SCALE * frame.typical_ms);
  return { tone: excessMs > 0 ? "worse" : "better", strength: Math.min(size / full, 1) };
}
