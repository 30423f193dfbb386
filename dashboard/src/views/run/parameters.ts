// State that is kept in the address, whichever view's address that is.
import { useLayoutEffect, useState } from "preact/hooks";
import { address, type Query } from "../../api/address";

function current(): { path: string; query: Query } {
  const [path = "", ...search] = location.hash.split("?");
  const query = Object.fromEntries(new URLSearchParams(search.join("?")));
  return { path: path || "#/", query };
}

export function useParameters(): Query {
  const [, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const refresh = (): void => setHash(location.hash);
    addEventListener("hashchange", refresh);
    return () => removeEventListener("hashchange", refresh);
  }, []);
  return current().query;
}

/** The present address with some parameters changed. Undefined removes one. */
export function linkWith(changes: Query): string {
  const { path, query } = current();
  return path + address([], { ...query, ...changes });
}

/** For a zoom and the like, which the back button should not have to step through. */
export function adjust(changes: Query): void {
  location.replace(linkWith(changes));
}

export function wholeNumber(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}
