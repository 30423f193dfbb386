// Runs in progress, as docs/openapi.yaml describes them.
import type { Span } from "./runs";

export interface LiveProgress {
  command: string;
  state: "running" | "finished" | "failed" | "lost";
  run: number;
  runs?: number | null;
  age_s: number;
}

export interface LiveRun extends LiveProgress {
  id: string;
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

export interface Snapshot extends LiveProgress {
  frames: number;
  ms: number[];
  blocks: (LiveBlock & { self_ms: number })[];
  frame?: LiveFrame;
}
