// Trends, read a commit at a time and lined up with each other.
import type { Figure } from "../../api/result";
import type { Trend } from "../../api/types";
import { changePercent } from "../../ui/format";

/** How many commits are fetched, unless the reader asks for another number. */
export const USUAL_LIMIT = "1000";

const CHANGES: Partial<Record<string, string>> = {
  benchmark_version: "benchmark version",
  profile: "PGO profile",
  reference: "reference build",
};

export interface Point {
  commit: string;
  submission: string;
  depth: number;
  runs: number;
  value: Figure;
  low: Figure;
  high: Figure;
  /** The value at the commit before. */
  previous: Figure;
  /** What differs from the commit before, such as "compiler, flags". */
  changed?: string;
  /** At a break in adjusted times: how much the solo time changed there, in percent. */
  soloChange?: Figure;
  /** Nothing says that it comes after the commit before. */
  afterGap: boolean;
  sameBinary: boolean;
  /** In a line of adjusted times, it has only its solo time. */
  solo: boolean;
  subject: string | null;
  author: string | null;
  date: string | null;
}

export interface Line {
  label: string;
  /** An entry for each place on the axis, undefined where this line has no commit. */
  points: (Point | undefined)[];
}

/** What a chart draws. The first line is the track's own, and the others are beside or inside it. */
export interface Sheet {
  commits: string[];
  lines: Line[];
  stacked: boolean;
}

export function changesInWords(changed: string[]): string {
  return changed.map((name) => CHANGES[name] ?? name).join(", ");
}

/** What sets the point apart from the one before, beyond its code. */
export function noteOf({
  changed,
  soloChange,
  afterGap,
  sameBinary,
  solo,
}: Point): string | undefined {
  if (afterGap) return "order unknown";
  if (solo) return changed === undefined ? "solo time" : `solo time, changed: ${changed}`;
  if (changed === undefined) return sameBinary ? "same binary" : undefined;
  if (soloChange === undefined) return `changed: ${changed}`;
  return `break: ${changed} changed, solo time ${changePercent(soloChange)}`;
}

export function pointsOf(trend: Trend): Point[] {
  const marks = new Map(
    [...trend.marks, ...trend.breaks].map(({ index, changed }) => [index, changesInWords(changed)]),
  );
  const breaks = new Map(trend.breaks.map((each) => [each.index, each.solo_change_pct]));
  const [gaps, sameBinary] = [new Set(trend.gaps), new Set(trend.same_binary)];
  const solo = new Set(trend.solo);
  return trend.commit.map((commit, index) => ({
    commit,
    submission: trend.submission[index] ?? "",
    depth: trend.depth[index] ?? 0,
    runs: trend.runs[index] ?? 0,
    value: trend.value[index] ?? null,
    low: trend.low[index] ?? null,
    high: trend.high[index] ?? null,
    previous: gaps.has(index) ? null : (trend.value[index - 1] ?? null),
    changed: marks.get(index),
    soloChange: breaks.get(index),
    afterGap: gaps.has(index),
    sameBinary: sameBinary.has(index),
    solo: solo.has(index),
    subject: trend.subject?.[index] ?? null,
    author: trend.author?.[index] ?? null,
    date: trend.date?.[index] ?? null,
  }));
}

/** The points from one commit to another. A commit that is not among them sets no bound. */
export function within(points: Point[], from?: string, to?: string): Point[] {
  const start = points.findIndex(({ commit }) => commit === from);
  const end = points.findIndex(({ commit }) => commit === to);
  return points.slice(Math.max(start, 0), end < Math.max(start, 0) ? undefined : end + 1);
}

function deepens(points: Point[]): boolean {
  return points.every(({ depth }, index) => depth > (points[index - 1]?.depth ?? -Infinity));
}

/**
 * Puts lines on one axis. Depth is what lines up other branches, and tracks that skip commits; where
 * it does not give each commit a place of its own, only the first line's commits are shown.
 */
export function lineUp(lines: [string, Point[]][], zoomed: boolean): Omit<Sheet, "stacked"> {
  const own = lines[0]?.[1] ?? [];
  const byDepth = lines.every(([, points]) => deepens(points));
  const placeOf = (point: Point): number | string => (byDepth ? point.depth : point.commit);

  let places = own.map(placeOf);
  if (byDepth) {
    const first = own[0]?.depth ?? 0;
    const last = zoomed ? (own.at(-1)?.depth ?? 0) : Infinity;
    const depths = new Set(lines.flatMap(([, points]) => points.map(({ depth }) => depth)));
    places = [...depths].filter((depth) => depth >= first && depth <= last).sort((a, b) => a - b);
  }

  const placed = lines.map(([label, points]) => {
    const at = new Map(points.map((point) => [placeOf(point), point]));
    return { label, points: places.map((place) => at.get(place)) };
  });
  const commitAt = (index: number): string =>
    placed.find(({ points }) => points[index])?.points[index]?.commit ?? "";
  return { commits: places.map((_, index) => commitAt(index)), lines: placed };
}

export function ownPoints(sheet: Sheet): Point[] {
  return sheet.lines[0]?.points.filter((point) => point !== undefined) ?? [];
}

export const THE_REST = "the rest";

/** What a stack's layers leave of the whole. Each is a median of its own, so they may overshoot. */
export function restAt({ lines: [whole, ...parts] }: Sheet, place: number): Figure {
  const value = whole?.points[place]?.value ?? null;
  const sum = parts.reduce((total, { points }) => total + (points[place]?.value ?? 0), 0);
  return value === null ? null : Math.max(value - sum, 0);
}
