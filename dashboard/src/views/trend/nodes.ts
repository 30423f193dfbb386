// Everything that can be plotted, as a tree: the frame, each thread's blocks, and the counters.
import type { Figure } from "../../api/result";
import type { Series, Sparklines } from "../../api/types";
import { amount, changeMs, ms, stepPercent } from "../../ui/format";
import { LOADING_ROLE, MAIN_THREAD, SECTION_ROLE, splitPath, unescapeName } from "../../ui/path";
import type { TreeNode } from "../../ui/tree";
import { type Subject, subjectKey } from "./subject";

export type SeriesNode = TreeNode<Subject>;

const GROUPS: Partial<Record<string, string>> = {
  [SECTION_ROLE]: "Sections",
  [LOADING_ROLE]: "Load times",
};

function group(key: string, label: string): SeriesNode {
  return { key, label, text: label, children: [] };
}

/** The first and the last value. Where a block is absent it costs nothing. */
function ends(history: Figure[]): [number, number] {
  return [history[0] ?? 0, history.at(-1) ?? 0];
}

/** Counters have different units, so they are held against their own size. */
function relativeChange(history: Figure[]): number {
  const [before, after] = ends(history);
  return Math.abs(after - before) / Math.max(Math.abs(before), Math.abs(after)) || 0;
}

/** What stands beside a time: its latest value, or its change. */
function timeOf(history: Figure[] | undefined, byChange: boolean): Figure {
  if (!history || !byChange) return history?.at(-1) ?? null;
  const [before, after] = ends(history);
  return after - before;
}

/** The threads, each holding its blocks. A name on a path with no time of its own is a group. */
function threadNodes(
  series: Series,
  lines: Sparklines | undefined,
  byChange: boolean,
): SeriesNode[] {
  const top = group("threads", "");
  const nodes = new Map<string, SeriesNode>();
  const child = (parent: SeriesNode, key: string, label: string): SeriesNode => {
    let node = nodes.get(key);
    if (!node) {
      node = group(key, label);
      nodes.set(key, node);
      parent.children.push(node);
    }
    return node;
  };
  // A pool of threads can spend more time in a block than the frame lasts.
  const size = (history?: Figure[]): number => Math.abs(timeOf(history, byChange) ?? 0);
  const fullBar = series.blocks.reduce(
    (most, { id, thread }) =>
      thread === LOADING_ROLE ? most : Math.max(most, size(lines?.series[id])),
    size(lines?.frame),
  );

  for (const { id, thread, path } of series.blocks) {
    let node = child(top, `thread ${thread}`, GROUPS[thread] ?? `${thread} thread`);
    let block = "";
    for (const name of splitPath(path)) {
      block = block === "" ? name : `${block}/${name}`;
      node = child(node, subjectKey({ thread, block }), unescapeName(name));
      node.text = `${thread} ${block} ${unescapeName(block)}`;
    }
    node.value = { thread: thread === MAIN_THREAD ? undefined : thread, block: path };
    node.history = lines?.series[id];
    node.figure = (byChange ? changeMs : ms)(timeOf(node.history, byChange));
    if (thread !== LOADING_ROLE) node.share = size(node.history) / fullBar || 0;
  }
  if (byChange) sortByShare(top);
  else top.children.forEach(sortByShare);
  const isPlace = ({ key }: SeriesNode): number => Number(key === `thread ${SECTION_ROLE}`);
  return top.children.sort((a, b) => isPlace(b) - isPlace(a));
}

/** Puts the weightiest branches first, and returns the largest share in this one. */
function sortByShare(node: SeriesNode): number {
  const weighed = node.children.map((child) => ({ child, share: sortByShare(child) }));
  node.children = weighed.sort((a, b) => b.share - a.share).map(({ child }) => child);
  return Math.max(node.share ?? 0, weighed[0]?.share ?? 0);
}

function counterNodes(
  series: Series,
  lines: Sparklines | undefined,
  byChange: boolean,
): SeriesNode[] {
  if (series.counters.length === 0) return [];
  const children = series.counters.map(({ id, name }) => {
    const history = lines?.series[id] ?? [];
    return {
      ...group(subjectKey({ counter: name }), name),
      value: { counter: name },
      history,
      figure: byChange ? stepPercent(...ends(history)) : amount(history.at(-1) ?? null),
    };
  });
  if (byChange) children.sort((a, b) => relativeChange(b.history) - relativeChange(a.history));
  return [{ ...group("counters", "Counters"), children }];
}

/** Until the sparklines have come, there are only names. */
export function seriesNodes(
  series: Series,
  lines: Sparklines | undefined,
  byChange: boolean,
): SeriesNode[] {
  const frame = {
    ...group(subjectKey({}), "Frame time"),
    value: {},
    history: lines?.frame,
    figure: (byChange ? changeMs : ms)(timeOf(lines?.frame, byChange)),
  };
  return [frame, ...threadNodes(series, lines, byChange), ...counterNodes(series, lines, byChange)];
}
