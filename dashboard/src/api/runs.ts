// The documents that runs are drawn from, as docs/openapi.yaml describes them.
import { address } from "./address";
import type { Endpoint } from "./client";
import type { Caveat, Figure, FrameFigures, Identity } from "./result";

/** A point for every `step` frames. A column that would say nothing is null. */
export interface Curve {
  runs: number;
  frames: number;
  warmup_frames: number;
  sections: { name: string; first_frame: number; warmup_frames: number }[];
  /** Each is a part of that frame. */
  loadings: { name: string; first_frame: number; ms: number }[];
  step: number;
  ms: number[];
  frame: number[] | null;
  run: number[] | null;
  low_ms: number[] | null;
  high_ms: number[] | null;
  hitches: { frame: number; runs: number; run: number; ms: number }[];
  hitches_omitted: number;
  histogram: { ms: number[]; frames: number[] };
}

export interface BlockTimes {
  thread: string;
  path: string;
  wait: boolean;
  /** The row for the main thread's time outside any block, which has no calls. */
  outside?: boolean;
  total_ms: number;
  self_ms: number;
  calls: number;
}

export interface RunOverview {
  expired: boolean;
  schedule: string;
  command: string | null;
  checksum: string | null;
  source: Identity;
  build: Identity;
  machine: Identity;
  notes: Caveat[];
  frame: FrameFigures;
  curve: Curve;
  blocks: BlockTimes[];
  blocks_omitted: number;
  counters: { name: string; mean: number }[];
}

export interface LogMessage {
  frame: number;
  thread: string;
  text: string;
}

export interface Activity {
  step: number;
  counters: { name: string; values: Figure[] }[];
  counters_omitted: number;
  logs: LogMessage[];
}

export interface FrameBlock extends BlockTimes {
  typical_total_ms: number;
  typical_self_ms: number;
  typical_calls: number;
}

export interface Span {
  /** An index into the frame's blocks. */
  block: number;
  lane: number;
  start_ms: number;
  ms: number;
}

export interface Frame {
  frame: number;
  ms: number;
  typical_ms: number;
  cpu_ms: Figure;
  blocks: FrameBlock[];
  blocks_omitted: number;
  spans: Span[];
  spans_omitted: number;
  counters: { name: string; value: Figure; typical: Figure }[];
  logs: (LogMessage & { at_ms: number })[];
}

/** `path` is the segments of a submission's address. */
export const documents = {
  curve: (path: string[], warmup: number): Endpoint<Curve> =>
    address([...path, "curve"], { warmup: `${warmup}` }),
  overview: (path: string[], run: number): Endpoint<RunOverview> =>
    address([...path, "runs", `${run}`, "overview"]),
  activity: (path: string[], run: number): Endpoint<Activity> =>
    address([...path, "runs", `${run}`, "activity"]),
  frame: (path: string[], run: number, frame: number): Endpoint<Frame> =>
    address([...path, "runs", `${run}`, "frames", `${frame}`]),
};
