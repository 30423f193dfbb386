// The replies of docs/openapi.yaml, as far as the dashboard reads them.
import type { Acceptance, Figure, FrameFigures, Headline, Result } from "./result";

export interface Project {
  slug: string;
  public: boolean;
  public_badges: boolean;
  main_branch: string;
  commit_url: string | null;
  keep_raw_days: number;
  keep_pull_request_days: number;
}

/** Each includes those before it. */
export const SCOPES = ["read", "pull_request", "write", "admin"] as const;
export type Scope = (typeof SCOPES)[number];

/** Without a token all are null. The collector's admin has no project. */
export interface Caller {
  scope: Scope | null;
  project: string | null;
}

export interface Token {
  id: string;
  name: string;
  scope: Scope;
  created_at: string;
  revoked_at: string | null;
}

export interface Webhook {
  host: string;
  dashboard_url: string | null;
  last_error: string | null;
  waiting: number;
}

export interface ProjectSize {
  submissions: number;
  raw_bytes: number;
  frame_time_bytes: number;
  archive_bytes: number;
}

/** How many of each thing the given periods of retention would delete now. */
export interface Expiry {
  raw_submissions: number;
  submissions: number;
  comparisons: number;
}

/** What a budget or a finding is about. With neither a block nor a counter, it is the frame. */
export interface Measure {
  block: Block | null;
  counter: Counter | null;
  metric: string;
}

export interface Budget extends Measure {
  value: number;
  /** One of the two is null. Only the first is there in what older releases stored. */
  max: Figure;
  min?: Figure;
  over: boolean;
}

export interface Submission {
  id: string;
  commit: string;
  created_at: string;
  frame: FrameFigures;
  budgets: Budget[];
}

export interface Branch {
  name: string;
  commits: number;
  adjusted: boolean;
  latest: Submission | null;
  previous: Submission | null;
}

export interface TrackName {
  benchmark: string;
  variant: string;
  machine: string;
}

export interface Track extends TrackName {
  id: string;
  branches: Branch[];
}

/** Where a track stands on the main branch. */
export interface TrackStatus extends TrackName {
  id: string;
  commits: number;
  latest: Submission | null;
  recent_mean_ms: Figure[];
  recent_adjusted_mean_ms: Figure[] | null;
  commits_behind: number;
  stopped: boolean;
  missing_count: number;
  missing: (Block | Counter)[];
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

export interface ListedSubmission extends Submission, TrackName {
  track: string;
  kind: string;
  branch: string | null;
  pull_request: string | null;
  run_count: number;
}

export interface SubmissionFigures extends ListedSubmission {
  blocks: (Block & { wait: boolean; total_ms: Figure; self_ms: Figure })[];
  counters: (Counter & { mean: Figure })[];
}

/** Parallel arrays with an entry for each commit, oldest first. */
export interface Trend {
  ordered: boolean;
  commit: string[];
  submission: string[];
  depth: number[];
  runs: number[];
  value: Figure[];
  low: Figure[];
  high: Figure[];
  marks: { index: number; changed: string[] }[];
  breaks: { index: number; changed: string[]; solo_change_pct: Figure }[];
  gaps: number[];
  same_binary: number[];
  /** In adjusted times: the points that have only solo ones. */
  solo: number[];
  /** These come only when they are asked for. */
  subject?: (string | null)[];
  author?: (string | null)[];
  date?: (string | null)[];
}

/** A few commits' values, of the frame and of each series by its id. */
export interface Sparklines {
  frame: Figure[];
  series: Partial<Record<string, Figure[]>>;
}

export interface ListedComparison extends TrackName {
  id: string;
  created_at: string;
  track: string;
  verdict: string;
  change_pct: Figure;
  headline: Headline | null;
  commit: string;
  branch: string | null;
  pull_request: string | null;
  base_commit: string | null;
  base_submission: string | null;
  head_submission: string;
  report_only: boolean;
  accepted: Acceptance | null;
}

export interface SubmissionPage {
  submissions: ListedSubmission[];
  next: string | null;
}

export interface ComparisonPage {
  comparisons: ListedComparison[];
  next: string | null;
}

export interface Comparison extends ListedComparison {
  base_withdrawn: boolean;
  head_withdrawn: boolean;
  result: Result;
  reproduce: string | null;
}

export interface Between {
  times: "adjusted" | "solo";
  base: ListedSubmission;
  head: ListedSubmission;
  result: Result;
  reproduce: string | null;
}
