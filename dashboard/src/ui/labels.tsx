// Small pieces of text. Those that are cut short keep the whole value in their tooltip.
import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { ago, moment, shortHash, UNKNOWN } from "./format";

const MINUTE_MS = 60_000;

/** The project's `commit_url`. */
export const CommitUrlContext = createContext<string | null>(null);

export function Commit({ id }: { id: string | null }): JSX.Element {
  const url = useContext(CommitUrlContext);
  if (id === null) return <>{UNKNOWN}</>;
  const text = <code title={id}>{shortHash(id)}</code>;
  if (url === null) return text;
  return (
    <a class="above-row" href={url.replaceAll("{commit}", encodeURIComponent(id))} rel="noreferrer">
      {text}
    </a>
  );
}

/** It counts on while the page stays open. */
export function Time({ at }: { at: string }): JSX.Element {
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), MINUTE_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <time dateTime={at} title={moment(at)}>
      {ago(at)}
    </time>
  );
}

/** A word beside a name. The space keeps the two apart when they are copied or read aloud. */
export function Tag({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <>
      {" "}
      <span class="tag">{children}</span>
    </>
  );
}
