// A tree with a search field. Both take the arrow keys and Enter, and `/` jumps to the field.
import type { JSX, RefObject } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { usePlaceState } from "./place";
import { amount } from "./format";
import { Icon } from "./Icon";
import { Sparkline } from "./Sparkline";
import { initiallyOpen, matches, search, type TreeNode, type TreeRow, visibleRows } from "./tree";

const MAX_ROWS = 500;

interface Props<Value> {
  label: string;
  roots: TreeNode<Value>[];
  /** The key of the node that is picked. */
  selected: string;
  onPick: (value: Value) => void;
}

interface Rows<Value> {
  rows: TreeRow<Value>[];
  toggle: (row: TreeRow<Value>) => void;
}

/** The rows in sight. A search shows everything it finds, whatever the reader has closed. */
function useRows<Value>({ roots, selected }: Props<Value>, query: string): Rows<Value> {
  const [toggled, setToggled] = useState(new Map<string, boolean>());
  const open = useMemo(() => initiallyOpen(roots, selected), [roots, selected]);
  const rows = useMemo(() => {
    if (query === "") return visibleRows(roots, (key) => toggled.get(key) ?? open.has(key));
    return visibleRows(search(roots, query), () => true);
  }, [roots, query, open, toggled]);
  const toggle = (row: TreeRow<Value>): void => {
    if (query === "") setToggled(new Map(toggled).set(row.node.key, !row.open));
  };
  return { rows, toggle };
}

function useSlashToFocus(field: RefObject<HTMLInputElement>): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      if (event.key !== "/" || event.target === field.current) return;
      event.preventDefault();
      field.current?.select();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

/** Scrolls the list alone; scrollIntoView would move the page too. */
function reveal(list: HTMLElement | null, index: number): void {
  const row = list?.children[index];
  if (!list || !(row instanceof HTMLElement)) return;
  const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), row.offsetTop);
}

export function SearchTree<Value>(props: Props<Value>): JSX.Element {
  const { label, selected, onPick } = props;
  const id = useId();
  const field = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLUListElement>(null);
  const [typed, setTyped] = usePlaceState(label, "");
  const [activeKey, setActiveKey] = useState<string>();
  const query = typed.trim().toLowerCase();
  const { rows: allRows, toggle } = useRows(props, query);
  const rows = allRows.slice(0, MAX_ROWS);

  const wanted = activeKey ?? (query === "" ? selected : firstMatch(rows, query));
  const index = Math.max(
    0,
    rows.findIndex(({ node }) => node.key === wanted),
  );
  const active = rows[index];
  useSlashToFocus(field);
  useLayoutEffect(() => list.current?.scrollTo(0, 0), [props.roots]);
  useLayoutEffect(() => reveal(list.current, index), [index, props.roots]);
  useLayoutEffect(() => setActiveKey(undefined), [selected]);

  const moveTo = (to: number): void => setActiveKey((rows[to] ?? active)?.node.key);
  const pick = (row: TreeRow<Value>): void => {
    setActiveKey(row.node.key);
    if (row.node.value === undefined) toggle(row);
    else onPick(row.node.value);
  };
  const fieldKeys: KeyActions<Value> = {
    ArrowDown: () => moveTo(index + 1),
    ArrowUp: () => moveTo(index - 1),
    Enter: pick,
  };
  const treeKeys: KeyActions<Value> = {
    ...fieldKeys,
    " ": pick,
    Home: () => moveTo(0),
    End: () => moveTo(rows.length - 1),
    ArrowRight: (row) => (row.open ? moveTo(index + 1) : toggle(row)),
    ArrowLeft: (row) => (row.open ? toggle(row) : moveTo(parentIndex(rows, index))),
  };

  return (
    <div class="search-tree">
      <input
        ref={field}
        type="search"
        placeholder={`Search ${label.toLowerCase()}`}
        aria-label={`Search ${label.toLowerCase()}`}
        aria-keyshortcuts="/"
        aria-controls={id}
        aria-activedescendant={active && `${id}-${index}`}
        value={typed}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          setActiveKey(undefined);
        }}
        onKeyDown={(event) => act(fieldKeys, event, active)}
      />
      <ul
        ref={list}
        id={id}
        role="tree"
        aria-label={label}
        aria-activedescendant={active && `${id}-${index}`}
        tabIndex={0}
        onKeyDown={(event) => act(treeKeys, event, active)}
      >
        {rows.map((row, at) => (
          <Row
            key={row.node.key}
            id={`${id}-${at}`}
            row={row}
            active={row === active}
            selected={row.node.key === selected}
            onPick={pick}
            onToggle={toggle}
          />
        ))}
      </ul>
      {rows.length === 0 && <p role="status">Nothing matches “{typed.trim()}”.</p>}
      {allRows.length > MAX_ROWS && (
        <p role="status">{amount(allRows.length - MAX_ROWS)} more rows: narrow the search.</p>
      )}
    </div>
  );
}

type KeyActions<Value> = Partial<Record<string, (row: TreeRow<Value>) => void>>;

function act<Value>(actions: KeyActions<Value>, event: KeyboardEvent, row?: TreeRow<Value>): void {
  const action = actions[event.key];
  if (!action || !row || event.altKey) return;
  event.preventDefault();
  action(row);
}

/** The first row that the search found, as opposed to one that only leads to it. */
function firstMatch<Value>(rows: TreeRow<Value>[], query: string): string | undefined {
  return rows.find(({ node }) => matches(node, query))?.node.key;
}

function parentIndex<Value>(rows: TreeRow<Value>[], index: number): number {
  const depth = rows[index]?.depth ?? 0;
  return rows.findLastIndex((row, at) => at < index && row.depth < depth);
}

interface RowProps<Value> {
  id: string;
  row: TreeRow<Value>;
  active: boolean;
  selected: boolean;
  onPick: (row: TreeRow<Value>) => void;
  onToggle: (row: TreeRow<Value>) => void;
}

function Row<Value>({ id, row, active, selected, onPick, onToggle }: RowProps<Value>): JSX.Element {
  const { node, depth, open } = row;
  const isParent = node.children.length > 0;
  const toggle = (event: Event): void => {
    event.stopPropagation();
    onToggle(row);
  };
  return (
    <li
      id={id}
      role="treeitem"
      class={active ? "active" : undefined}
      aria-level={depth + 1}
      aria-expanded={isParent ? open : undefined}
      aria-selected={node.value === undefined ? undefined : selected}
      style={{ "--depth": depth, "--share": node.share ?? 0 }}
      onClick={() => onPick(row)}
    >
      <span class="twisty" onClick={isParent ? toggle : undefined}>
        {isParent && <Icon name="chevron" />}
      </span>
      <span class="tree-label" title={node.label}>
        {node.label}
      </span>
      {node.history && <Sparkline values={node.history} />}
      <span class="tree-figure">{node.figure}</span>
    </li>
  );
}
