// Runs in progress, as docs/api.md describes them.
import type { Span } from "./runs";

export interface LiveRun {
  id: string;
  command: string;
  age_s: number;
}

export interface LiveBlock {
  thread: string;
  path: string;
  wait: boolean;
}

export interface LiveFrame {
  frame: number;
  ms: number;
  blocks: LiveBlock[];
  spans: Span[];
}

export interface Snapshot {
  command: string;
  run: number;
  frames: number;
  ms: number[];
  blocks: (LiveBlock & { self_ms: number })[];
  frame?: LiveFrame;
  age_s: number;
}
