// A trend, read a commit at a time.
import type { Figure } from "../../api/result";
import type { Trend } from "../../api/types";

const CHANGES: Partial<Record<string, string>> = {
  benchmark_version: "benchmark version",
  profile: "PGO profile",
};

export interface Point {
  commit: string;
  runs: number;
  value: Figure;
  low: Figure;
  high: Figure;
  /** The value at the commit before. */
  previous: Figure;
  /** What differs from the commit before, such as "compiler, flags". */
  changed?: string;
}

export function pointsOf(trend: Trend): Point[] {
  const marks = new Map(trend.marks.map(({ index, changed }) => [index, changed]));
  return trend.commit.map((commit, index) => ({
    commit,
    runs: trend.runs[index] ?? 0,
    value: trend.value[index] ?? null,
    low: trend.low[index] ?? null,
    high: trend.high[index] ?? null,
    previous: trend.value[index - 1] ?? null,
    changed: marks
      .get(index)
      ?.map((name) => CHANGES[name] ?? name)
      .join(", "),
  }));
}
