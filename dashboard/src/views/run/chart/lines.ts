// Frame-time curves as points that can be picked.
import type { Curve } from "../../../api/runs";
import { wholeNumber } from "../parameters";

export interface Line {
  label: string;
  /** The name of a colour in theme.css. */
  colour: string;
  curve: Curve;
  /** The run of every point, if the curve is of only one. */
  run: number;
}

/** One frame of one run. */
export interface Spot {
  line: Line;
  frame: number;
  run: number;
  ms: number;
}

/** The first and the last frame in sight. */
export type FrameRange = [number, number];

const MIN_RANGE_FRAMES = 4;

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function wholeRange(lines: Line[]): FrameRange {
  return [0, Math.max(...lines.map(({ curve }) => curve.frames)) - 1];
}

/** The range that an address asks for, as far as it makes sense. */
export function rangeOf(lines: Line[], from?: string, to?: string): FrameRange {
  const [, last] = wholeRange(lines);
  const end = clamp(wholeNumber(to) ?? last, Math.min(MIN_RANGE_FRAMES, last), last);
  return [clamp(wholeNumber(from) ?? 0, 0, Math.max(end - MIN_RANGE_FRAMES, 0)), end];
}

/** The point that stands for a frame. */
export function spotAt(line: Line, frame: number): Spot {
  const { curve } = line;
  const index = clamp(Math.floor(frame / curve.step), 0, curve.ms.length - 1);
  return {
    line,
    frame: curve.frame?.[index] ?? index,
    run: curve.run?.[index] ?? line.run,
    ms: curve.ms[index] ?? 0,
  };
}

export function slowestSpot(line: Line, [from, to]: FrameRange): Spot {
  let slowest = spotAt(line, from);
  for (let frame = from + line.curve.step; frame <= to; frame += line.curve.step) {
    const spot = spotAt(line, frame);
    if (spot.ms > slowest.ms) slowest = spot;
  }
  return slowest;
}

/** Those in at least half the runs. The others are the machine's doing, and would bury them. */
export function hitchSpots(line: Line): Spot[] {
  const regular = line.curve.hitches.filter(({ runs }) => 2 * runs >= line.curve.runs);
  return regular.map(({ frame, run, ms }) => {
    const point = spotAt(line, frame);
    return point.frame === frame ? point : { line, frame, run, ms };
  });
}

export function isHitch({ line, frame }: Spot): boolean {
  return hitchSpots(line).some((hitch) => hitch.frame === frame);
}

/** The nearest hitch before (-1) or after (1) a frame. */
export function nextHitch(line: Line, frame: number, direction: number): Spot | undefined {
  const hitches = hitchSpots(line);
  return direction > 0
    ? hitches.find((hitch) => hitch.frame > frame)
    : hitches.findLast((hitch) => hitch.frame < frame);
}

/** Each stretch of warmup, as its first frame and the one after its last. */
export function warmups({ sections, warmup_frames }: Curve): FrameRange[] {
  const all = sections.length > 0 ? sections : [{ first_frame: 0, warmup_frames }];
  return all
    .filter((one) => one.warmup_frames > 0)
    .map((one) => [one.first_frame, one.first_frame + one.warmup_frames]);
}

/** What a frame is part of: its loadings, its section, its warmup. */
export function placeOf({ line: { curve }, frame }: Spot): string[] {
  const loadings = curve.loadings.filter(({ first_frame }) => first_frame === frame);
  const section = curve.sections.findLast(({ first_frame }) => first_frame <= frame);
  const isWarmup = warmups(curve).some(([first, end]) => frame >= first && frame < end);
  if (loadings.length > 0) return loadings.map(({ name }) => `loading ${name}`);
  return [...(section ? [section.name] : []), ...(isWarmup ? ["warmup"] : [])];
}
