// Steps and drift in history, as docs/openapi.yaml describes them.
import type { Figure } from "./result";
import type { Block, Measure, TrackName } from "./types";

export interface Change extends Measure {
  before: number;
  after: number;
  change_pct: Figure;
}

export interface Mark {
  state: string;
  note: string | null;
  marked_by: string | null;
  marked_at: string;
  size_pct: number;
}

export interface Finding extends TrackName {
  id: string;
  created_at: string;
  track: string;
  kind: string;
  direction: string;
  base_commit: string;
  base_submission: string;
  commit: string;
  submission: string;
  frame: { before_ms: Figure; after_ms: Figure; change_pct: Figure };
  culprit: (Block & { change_ms: Figure }) | null;
  owners: string[];
  changed: string[];
  change_count: number;
  changes: Change[];
  state: string;
  note: string | null;
  marked_by: string | null;
  marked_at: string | null;
  withdrawn: boolean;
  size_pct: number;
  marks: Mark[];
}

export interface FindingPage {
  findings: Finding[];
  next: string | null;
  pending: string[];
  owners: string[];
}
