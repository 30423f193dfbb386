// The result of a comparison, as docs/results.md describes it. Later releases add codes, so the
// ones this page has words for are looked up in tables, and any other is shown as it came.
// Optional members are absent from results of engine 1.

/** A number that may be unknown. */
export type Figure = number | null;

export interface Change {
  change_pct: Figure;
  low_pct: Figure;
  high_pct: Figure;
}

export interface TimeChange extends Change {
  base_ms: Figure;
  head_ms: Figure;
}

export interface FrameChange extends TimeChange {
  /** The means leave out frames that something else disturbed. */
  undisturbed?: boolean;
}

/** The figure that decided. */
export interface Headline extends Change {
  label: string;
  figure: string;
}

export interface Culprit {
  thread: string;
  path: string;
  change_ms: Figure;
}

export interface Metric extends Change {
  name: string;
  verdict: string;
  threshold_pct: Figure;
}

export interface Hitch {
  frame: number;
  base_ms: Figure;
  head_ms: Figure;
  runs: number;
  thread: string | null;
  path: string | null;
}

export interface Warmup extends TimeChange {
  status: string;
  thread: string | null;
  path: string | null;
}

export interface BlockChange {
  path: string;
  thread: string;
  wait: boolean;
  /** The row for the time outside any block. */
  outside?: boolean;
  status: string;
  moved_from: string | null;
  /** "FILE:LINE", where it begins. */
  source?: string | null;
  base_ms: Figure;
  head_ms: Figure;
  change_ms: Figure;
  low_ms: Figure;
  high_ms: Figure;
  change_pct: Figure;
  base_calls: Figure;
  head_calls: Figure;
  calls_changed: boolean;
}

export interface SourceLine {
  function: string;
  file: string | null;
  line: number;
}

export interface FunctionChange {
  name: string;
  file: string | null;
  block: string | null;
  thread: string;
  status: string;
  base_ms: Figure;
  head_ms: Figure;
  change_ms: Figure;
  low_ms: Figure;
  high_ms: Figure;
  edited: boolean | null;
  edit: SourceLine | null;
  lines: { line: number; change_ms: Figure }[];
}

/** A function under one chain of callers. `parent` counts from 1, and is 0 for a thread. */
export interface Call {
  parent: number;
  name: string | null;
  base_ms: Figure;
  head_ms: Figure;
  status: string;
}

export interface Sampling {
  pairs: number;
  samples: number;
  note: string | null;
}

export interface CounterChange {
  name: string;
  base: Figure;
  head: Figure;
  base_total?: Figure;
  head_total?: Figure;
  change_pct: Figure;
  changed: boolean;
}

export interface FrameFigures {
  mean_ms: Figure;
  median_ms: Figure;
  p95_ms: Figure;
  p99_ms: Figure;
  max_ms: Figure;
  low_1pct_fps: Figure;
  hitch_pct: Figure;
  warmup_ms: Figure;
  /** The others are those of ui/figures.ts. */
  [name: string]: Figure | undefined;
}

/** What is known of a build or a machine. */
export type Identity = Partial<Record<string, string | string[] | number | boolean | null>>;

export interface Side {
  commit: string | null;
  runs: number;
  frames: number;
  checksum: string | null;
  build: Identity;
  machine: Identity;
  frame: FrameFigures;
  over_budget_pct: Figure;
}

export interface Caveat {
  code: string;
  message: string;
}

/** A rule that is broken or undecided. */
export interface RuleFinding {
  verdict: string;
  message: string;
}

export interface Acceptance {
  reason: string;
}

/** How one of the sides' figures changed. `status` is rose or fell only where that is clear. */
export interface FigureChange {
  name: string;
  status: string;
  change_pct: Figure;
  low_pct: Figure;
  high_pct: Figure;
}

export interface LoadingChange extends TimeChange {
  name: string;
  status: string;
}

/** Its blocks and counters are there only if it decided. */
export interface SectionResult extends Pick<
  Result,
  | "verdict"
  | "frame"
  | "metrics"
  | "blocks"
  | "counters"
  | "warmup"
  | "warmup_frames"
  | "detectable_pct"
  | "limiting_thread"
> {
  name: string;
  measured_frames: number;
  head_frame: FrameFigures;
}

export interface Result {
  verdict: string;
  reason: string;
  next_step?: string | null;
  headline?: Headline | null;
  suspect?: SourceLine | null;
  culprit?: Culprit | null;
  /** The one that decided. */
  section?: string | null;
  sections?: SectionResult[];
  loadings?: LoadingChange[];
  benchmark: string | null;
  variant: string | null;
  schedule: string;
  threshold_pct: Figure;
  budget_ms: Figure;
  gate: string | null;
  warmup_frames: number;
  detectable_pct: Figure;
  frame: FrameChange | null;
  conditions?: Partial<Record<string, string>>;
  metrics: Metric[];
  figures?: FigureChange[];
  hitches: Hitch[];
  hitch_frames?: number;
  warmup: Warmup | null;
  limiting_thread: string | null;
  blocks: BlockChange[];
  sampling?: Sampling | null;
  functions?: FunctionChange[];
  calls?: Call[];
  counters: CounterChange[];
  base: Side | null;
  head: Side;
  caveats: Caveat[];
  rules: RuleFinding[];
  report_only: boolean;
  accepted?: Acceptance | null;
}
