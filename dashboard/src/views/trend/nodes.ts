// Everything that can be plotted, as a tree: the frame, each thread's blocks, and the counters.
import type { Figure } from "../../api/result";
import type { Series, SubmissionFigures } from "../../api/types";
import type { TrendChoice } from "../../app/route";
import { amount, ms } from "../../ui/format";
import { MAIN_THREAD, splitPath, unescapeName } from "../../ui/path";
import type { TreeNode } from "../../ui/tree";

export type Subject = Pick<TrendChoice, "thread" | "block" | "counter">;
export type SeriesNode = TreeNode<Subject>;

export function subjectKey({ thread = MAIN_THREAD, block, counter }: Subject): string {
  return JSON.stringify(block === undefined ? [counter] : [thread, block]);
}

function group(key: string, label: string): SeriesNode {
  return { key, label, text: label, children: [] };
}

/** The threads, each holding its blocks. A name on a path with no time of its own is a group. */
function threadNodes(series: Series, costs: Map<string, Figure>, frameMs: number): SeriesNode[] {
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
  const fullBar = [...costs.values()].reduce(
    (max: number, cost) => Math.max(max, cost ?? 0),
    frameMs,
  );

  for (const { id, thread, path } of series.blocks) {
    let node = child(top, `thread ${thread}`, `${thread} thread`);
    let block = "";
    for (const name of splitPath(path)) {
      block = block === "" ? name : `${block}/${name}`;
      node = child(node, subjectKey({ thread, block }), unescapeName(name));
      node.text = `${thread} ${block}`;
    }
    const cost = costs.get(id) ?? null;
    node.value = { thread: thread === MAIN_THREAD ? undefined : thread, block: path };
    node.figure = ms(cost);
    node.share = cost ? cost / fullBar : 0;
  }
  top.children.forEach(sortByCost);
  return top.children;
}

/** Puts the costliest branches first, and returns the largest share in this one. */
function sortByCost(node: SeriesNode): number {
  const weighed = node.children.map((child) => ({ child, share: sortByCost(child) }));
  node.children = weighed.sort((a, b) => b.share - a.share).map(({ child }) => child);
  return Math.max(node.share ?? 0, weighed[0]?.share ?? 0);
}

function counterNodes(series: Series, figures: SubmissionFigures): SeriesNode[] {
  if (series.counters.length === 0) return [];
  const means = new Map(figures.counters.map(({ id, mean }) => [id, mean]));
  const children = series.counters.map(({ id, name }) => ({
    ...group(subjectKey({ counter: name }), name),
    value: { counter: name },
    figure: amount(means.get(id) ?? null),
  }));
  return [{ ...group("counters", "Counters"), children }];
}

/** `figures` are those of the latest commit, shown beside the names. */
export function seriesNodes(
  series: Series,
  figures: SubmissionFigures,
  time: "total_ms" | "self_ms",
): SeriesNode[] {
  const costs = new Map(figures.blocks.map((block) => [block.id, block[time]]));
  return [
    { ...group(subjectKey({}), "Frame time"), value: {}, figure: ms(figures.frame.mean_ms) },
    ...threadNodes(series, costs, figures.frame.mean_ms ?? 0),
    ...counterNodes(series, figures),
  ];
}
