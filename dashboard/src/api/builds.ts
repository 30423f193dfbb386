// Tables of builds, as docs/results.md and docs/openapi.yaml describe them.
import type { Caveat, Change, Figure, FrameFigures, FunctionChange, Identity } from "./result";

export interface Variant {
  name: string;
  status: string;
  note: string | null;
  build_s: Figure;
  code_change_pct: Figure;
  build: Identity;
}

/** How a variant differs from the reference. */
export interface VariantChange extends Change {
  name: string;
  status: string;
}

export interface VariantRow extends VariantChange {
  trained: boolean | null;
  checksum: string | null;
  /** The checksum against the reference's. Older releases gave none. */
  output?: string;
  /** If they were sampled. */
  functions?: FunctionChange[] | null;
  more_hitches: boolean;
  schedule: string | null;
  runs: number | null;
  alone: FrameFigures;
  /** With the change applied. Tables of engine 1 lack them. */
  mean_ms?: Figure;
  p95_ms?: Figure;
  p99_ms?: Figure;
}

export interface BlockRow {
  path: string;
  thread: string;
  wait: boolean;
  self_ms: Figure;
  variants: VariantChange[];
}

export interface BenchmarkRows {
  name: string;
  fastest: string[];
  gate: string | null;
  /** The reference first. */
  variants: VariantRow[];
  blocks: BlockRow[];
  /** With its name as the path, and its mean frame as the time. Older releases gave none. */
  sections?: BlockRow[];
}

interface Ranking {
  summary: string;
  /** Older releases gave none. */
  advice?: string | null;
  reference: string;
  fastest: string[];
  incorrect: string[];
}

export interface BuildsTable extends Ranking {
  checks_profile?: boolean;
  variants: Variant[];
  benchmarks: BenchmarkRows[];
  caveats: Caveat[];
}

/** A stored profile, and what a fresh one gains on each benchmark. */
export interface ProfileCheck {
  build: {
    profile_sha256: string | null;
    profile_commit: string | null;
    profile_age_commits: Figure;
  };
  benchmarks: VariantChange[];
}

export interface ListedBuilds extends Ranking {
  id: string;
  created_at: string;
  commit: string;
  machine: string;
  variants: string[];
  profile_check?: ProfileCheck;
}

export interface BuildsPage {
  builds: ListedBuilds[];
  next: string | null;
}

export interface StoredBuilds extends ListedBuilds {
  table: BuildsTable;
}
