// The replies of docs/api.md, as far as the dashboard reads them.
import type { Figure, FrameFigures, Result } from "./result";

export interface Project {
  slug: string;
  public: boolean;
}

export interface Submission {
  id: string;
  commit: string;
  created_at: string;
  frame: FrameFigures;
}

export interface Branch {
  name: string;
  commits: number;
  latest: Submission | null;
  previous: Submission | null;
}

export interface Track {
  id: string;
  benchmark: string;
  variant: string;
  machine: string;
  branches: Branch[];
}

export interface Block {
  id: string;
  thread: string;
  path: string;
}

export interface Counter {
  id: string;
  name: string;
}

export interface Series {
  blocks: Block[];
  counters: Counter[];
}

export interface SubmissionFigures extends Submission {
  track: string;
  benchmark: string;
  variant: string;
  machine: string;
  branch: string | null;
  pull_request: string | null;
  run_count: number;
  blocks: (Block & { wait: boolean; total_ms: Figure; self_ms: Figure })[];
  counters: (Counter & { mean: Figure })[];
}

/** Parallel arrays with an entry for each commit, oldest first. */
export interface Trend {
  ordered: boolean;
  commit: string[];
  runs: number[];
  value: Figure[];
  low: Figure[];
  high: Figure[];
  marks: { index: number; changed: string[] }[];
}

export interface ListedComparison {
  id: string;
  created_at: string;
  track: string;
  benchmark: string;
  variant: string;
  machine: string;
  verdict: string;
  change_pct: Figure;
  commit: string;
  branch: string | null;
  pull_request: string | null;
  base_commit: string | null;
  base_submission: string | null;
  head_submission: string;
}

export interface ComparisonPage {
  comparisons: ListedComparison[];
  next: string | null;
}

export interface Comparison extends ListedComparison {
  result: Result;
}
