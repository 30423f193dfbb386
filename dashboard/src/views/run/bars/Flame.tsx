// A flame graph, growing downwards, with the threads side by side.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { ms } from "../../../ui/format";
import { MAIN_THREAD, splitPath } from "../../../ui/path";
import { type Bar, Bars, MIN_WIDTH, type Tint } from "./Bars";
import { focusLink, fullNameOf, nameOf, type Place, useFocus } from "./focus";

export interface FlameBlock extends Place {
  wait: boolean;
  selfMs: number;
  /** Where it is known, it holds even if some children are left out. */
  totalMs?: number;
  /** Said after its name and total time. */
  detail: string;
  /** Shown in the bar in place of its total time. */
  figure?: string;
  tint?: Tint;
}

interface Node {
  place: Place;
  block?: FlameBlock;
  children: Map<string, Node>;
  ms: number;
}

function newNode(place: Place): Node {
  return { place, children: new Map(), ms: 0 };
}

function namesOf({ thread, path }: Place): string[] {
  return [thread, ...(path === "" ? [] : splitPath(path))];
}

function sumUp(node: Node): number {
  const inside = [...node.children.values()].reduce((sum, child) => sum + sumUp(child), 0);
  node.ms = Math.max(node.block?.totalMs ?? 0, (node.block?.selfMs ?? 0) + inside);
  return node.ms;
}

function buildTree(blocks: FlameBlock[]): Node {
  const root = newNode({ thread: "", path: "" });
  for (const block of blocks) {
    let node = root;
    for (const name of namesOf(block)) {
      const above = node.place.path;
      const path = node === root ? "" : `${above}${above && "/"}${name}`;
      const child = node.children.get(name) ?? newNode({ thread: block.thread, path });
      node.children.set(name, child);
      node = child;
    }
    node.block = block;
  }
  sumUp(root);
  return root;
}

/** By name, so that a block keeps its place from one frame or side to the next. */
function inOrder(node: Node): Node[] {
  const key = ({ place }: Node): string =>
    place.path || (place.thread === MAIN_THREAD ? "" : place.thread);
  return [...node.children.values()].sort((a, b) => (key(a) < key(b) ? -1 : 1));
}

function barOf(node: Node, row: number, left: number, width: number): Bar {
  const { place, block } = node;
  return {
    key: JSON.stringify(place),
    row,
    left,
    width,
    label: nameOf(place),
    figure: block?.figure ?? ms(node.ms),
    description: `${fullNameOf(place)}: ${ms(node.ms)} in all${block ? `; ${block.detail}` : ""}`,
    tint: block?.tint,
    wait: block?.wait ?? false,
    href: focusLink(place),
  };
}

/** The way to the focus at full width, and under it whatever is wide enough to see. */
function layOut(root: Node, focus?: Place): Bar[] {
  const bars: Bar[] = [];
  let top = root;
  for (const name of focus ? namesOf(focus) : []) {
    const child = top.children.get(name);
    if (!child?.ms) break;
    bars.push(barOf(child, bars.length, 0, 1));
    top = child;
  }

  const addChildren = (parent: Node, row: number, start: number): void => {
    let left = start;
    for (const child of inOrder(parent)) {
      const width = child.ms / top.ms;
      if (width >= MIN_WIDTH) {
        bars.push(barOf(child, row, left, width));
        addChildren(child, row + 1, left);
      }
      left += width;
    }
  };
  addChildren(top, bars.length, 0);
  return bars;
}

export function Flame({ blocks }: { blocks: FlameBlock[] }): JSX.Element {
  const root = useMemo(() => buildTree(blocks), [blocks]);
  const bars = layOut(root, useFocus());
  return (
    <Bars
      label="Flame graph"
      bars={bars}
      rows={bars.reduce((rows, bar) => Math.max(rows, bar.row + 1), 0)}
      hint={bars.length > 0 ? "Click a bar to drill down." : "No block took any time."}
    />
  );
}
