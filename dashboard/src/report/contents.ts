// What core/report/html.c put into the page.
import { ApiError } from "../api/client";
import type { Caveat, FrameFigures, Result } from "../api/result";
import { type Activity, type Curve, documents, type Frame, type RunOverview } from "../api/runs";
import { address, type Query } from "../api/address";
import type { Recordings } from "../views/comparison/Curves";
import type { Loader, Recording } from "../views/run/recording";

/** As docs/results.md describes it. */
export interface Job {
  name: string | null;
  commit: string | null;
  branch: string | null;
  pull_request: string | null;
  caveats: Caveat[];
  benchmarks: Entry[];
}

export interface Entry {
  benchmark: string | null;
  variant: string | null;
  against: string | null;
  reference: string | null;
  reproduce?: string | null;
  link?: string | null;
  owners?: string[];
  skipped?: boolean;
  result?: Result;
  measured?: { runs: number; frame: FrameFigures };
  error?: { message: string };
}

export type SideName = "base" | "head";

/** One side's curve, one of its runs, and a few frames of that. */
interface Excerpt {
  curve: Curve;
  run: number;
  overview: RunOverview;
  activity: Activity;
  frames: Frame[];
}

type Excerpts = ({ entry: number } & Record<SideName, Excerpt | null>)[];

export interface Contents {
  job: Job;
  /** By the index of their entry. */
  recordings: Map<number, Recordings>;
  load: Loader;
}

export function entryLink(entry: number, side?: SideName, query?: Query): string {
  return `#/${address([`${entry + 1}`, ...(side ? [side] : [])], query)}`;
}

function dataOf(id: string): unknown {
  return JSON.parse(document.getElementById(id)?.textContent ?? "");
}

/** Files the excerpt's documents under the addresses that the views will ask for. */
function addReplies(
  replies: Map<string, unknown>,
  entry: number,
  side: SideName,
  of: Excerpt,
): Recording {
  const path = [`${entry}`, side];
  replies.set(documents.curve(path, of.curve.warmup_frames), of.curve);
  replies.set(documents.overview(path, of.run), of.overview);
  replies.set(documents.activity(path, of.run), of.activity);
  for (const frame of of.frames) replies.set(documents.frame(path, of.run, frame.frame), frame);
  return {
    path,
    link: ({ frame }) => entryLink(entry, side, { frame }),
    only: { run: of.run, frames: of.frames.toSorted((a, b) => a.frame - b.frame) },
  };
}

export function readContents(): Contents {
  const replies = new Map<string, unknown>();
  const recordings = new Map<number, Recordings>();
  for (const { entry, base, head } of (dataOf("excerpts") as Excerpts | null) ?? []) {
    if (!head) continue;
    recordings.set(entry, {
      base: base && addReplies(replies, entry, "base", base),
      head: addReplies(replies, entry, "head", head),
    });
  }

  const error = new ApiError(404, "This file does not hold that run.");
  const load: Loader = (endpoint) =>
    replies.has(endpoint)
      ? { state: "ready", data: replies.get(endpoint) as never }
      : { state: "failed", error, retry: () => undefined };
  return { job: dataOf("job") as Job, recordings, load };
}
