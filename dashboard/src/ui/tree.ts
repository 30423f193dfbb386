// Which rows of a tree are in sight.
import type { Figure } from "../api/result";

export interface TreeNode<Value> {
  key: string;
  label: string;
  /** What a search looks in. */
  text: string;
  /** What picking the node yields. A node without one only groups its children. */
  value?: Value;
  figure?: string;
  /** The length of the bar behind the figure, from 0 to 1. */
  share?: number;
  history?: Figure[];
  children: TreeNode<Value>[];
}

export interface TreeRow<Value> {
  node: TreeNode<Value>;
  depth: number;
  open: boolean;
}

type Nodes<Value> = TreeNode<Value>[];

/** Levels start open while the tree has no more rows than this. */
const INITIAL_ROWS = 80;

/** Whether the node can be picked and its text holds every word of the lower-case query. */
export function matches<Value>(node: TreeNode<Value>, query: string): boolean {
  const text = node.text.toLowerCase();
  return node.value !== undefined && query.split(" ").every((word) => text.includes(word));
}

/** The nodes that match, and their ancestors. */
export function search<Value>(nodes: Nodes<Value>, query: string): Nodes<Value> {
  return nodes.flatMap((node) => {
    const children = search(node.children, query);
    return children.length > 0 || matches(node, query) ? [{ ...node, children }] : [];
  });
}

/** The nodes from a root down to the one with this key; empty if there is none. */
function lineage<Value>(nodes: Nodes<Value>, key: string): Nodes<Value> {
  for (const node of nodes) {
    const below = lineage(node.children, key);
    if (node.key === key || below.length > 0) return [node, ...below];
  }
  return [];
}

/** The keys that start open: the roots, as many more levels as fit, and the way to `selected`. */
export function initiallyOpen<Value>(roots: Nodes<Value>, selected: string): Set<string> {
  const open = new Set([...roots, ...lineage(roots, selected).slice(0, -1)].map(({ key }) => key));
  let rows = 0;
  for (let level = roots; level.length > 0;) {
    const below = level.flatMap((node) => node.children);
    rows += level.length;
    if (rows + below.length > INITIAL_ROWS) break;
    for (const node of level) open.add(node.key);
    level = below;
  }
  return open;
}

export function visibleRows<Value>(
  nodes: Nodes<Value>,
  isOpen: (key: string) => boolean,
  depth = 0,
): TreeRow<Value>[] {
  return nodes.flatMap((node) => {
    const open = node.children.length > 0 && isOpen(node.key);
    return [{ node, depth, open }, ...(open ? visibleRows(node.children, isOpen, depth + 1) : [])];
  });
}
