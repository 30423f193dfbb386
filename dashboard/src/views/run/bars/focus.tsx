// The block that the reader has drilled down to. It is kept in the address.
import type { JSX } from "preact";
import { MAIN_THREAD, splitPath, unescapeName } from "../../../ui/path";
import { linkWith, useParameters } from "../parameters";

/** An empty path is the whole thread. */
export interface Place {
  thread: string;
  path: string;
}

export function useFocus(): Place | undefined {
  const { thread, block } = useParameters();
  if (thread === undefined && block === undefined) return undefined;
  return { thread: thread ?? MAIN_THREAD, path: block ?? "" };
}

export function focusLink(place?: Place): string {
  const implied = place?.thread === MAIN_THREAD && place.path !== "";
  return linkWith({ thread: implied ? undefined : place?.thread, block: place?.path || undefined });
}

export function isWithin(inner: Place, outer: Place): boolean {
  if (inner.thread !== outer.thread) return false;
  return outer.path === "" || inner.path === outer.path || inner.path.startsWith(`${outer.path}/`);
}

/** The thread, and then each block on the way to this one. */
export function lineage({ thread, path }: Place): Place[] {
  const names = path === "" ? [] : splitPath(path);
  return [...Array(names.length + 1).keys()].map((depth) => ({
    thread,
    path: names.slice(0, depth).join("/"),
  }));
}

export function nameOf({ thread, path }: Place): string {
  return path === "" ? thread : unescapeName(splitPath(path).at(-1) ?? path);
}

export function fullNameOf({ thread, path }: Place): string {
  if (path === "") return `Thread ${thread}`;
  return thread === MAIN_THREAD ? path : `${path} (${thread})`;
}

export function Crumbs({ focus }: { focus?: Place }): JSX.Element | null {
  if (!focus) return null;
  return (
    <nav class="crumbs" aria-label="Drilled down to">
      <a href={focusLink()}>All threads</a>
      {lineage(focus).map((place) => (
        <a href={focusLink(place)} aria-current={place.path === focus.path}>
          {nameOf(place)}
        </a>
      ))}
    </nav>
  );
}
