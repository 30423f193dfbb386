// What is drawn with a trend: the same figure elsewhere, or the blocks that make it up.
import type { Block, Series, Sparklines, Track } from "../../api/types";
import { MAIN_THREAD, splitPath } from "../../ui/path";
import { COLOURS } from "./chart/drawing";
import type { Subject } from "./subject";

/** One branch of one track. */
export interface Source {
  /** As the address names it. Branches hold no line feed, so that can part a list of them. */
  key: string;
  label: string;
  track: string;
  branch: string;
  adjusted: boolean;
}

export const OVERLAY_SEPARATOR = "\n";
export const MAX_OVERLAYS = COLOURS - 1;

/** The benchmark's variants, machines and branches, each labelled by what tells it apart. */
export function sourcesOf(tracks: Track[], benchmark: string): Source[] {
  const all = tracks
    .filter((track) => track.benchmark === benchmark)
    .flatMap(({ id, variant, machine, branches }) =>
      branches.map(({ name, adjusted }) => ({
        track: id,
        branch: name,
        adjusted,
        words: [variant, machine, name],
      })),
    );
  const differs = (index: number): boolean =>
    all.some(({ words }) => words[index] !== all[0]?.words[index]);
  return all.map(({ track, branch, adjusted, words }) => ({
    key: `${track}:${branch}`,
    label: words.filter((_, index) => differs(index)).join(" · ") || branch,
    track,
    branch,
    adjusted,
  }));
}

/** The costliest blocks directly inside the subject. Those of the frame are the main thread's. */
export function partsOf(series: Series, totals: Sparklines, subject: Subject): Block[] {
  const { thread = MAIN_THREAD, block } = subject;
  const prefix = block === undefined ? "" : `${block}/`;
  const inside = series.blocks.filter((it) => it.thread === thread && it.path.startsWith(prefix));
  const paths = new Set(inside.map(({ path }) => path));
  const isOutermost = ({ path }: Block): boolean =>
    splitPath(path).every((_, depth, names) => !paths.has(names.slice(0, depth).join("/")));
  const cost = ({ id }: Block): number =>
    Math.max(0, ...(totals.series[id] ?? []).map((value) => value ?? 0));
  return inside
    .filter((part) => cost(part) > 0 && isOutermost(part))
    .sort((a, b) => cost(b) - cost(a))
    .slice(0, COLOURS);
}
