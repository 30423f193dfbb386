// Small pieces of text. Those that are cut short keep the whole value in their tooltip.
import type { ComponentChildren, JSX } from "preact";
import { ago, moment, shortHash, UNKNOWN } from "./format";

export function Commit({ id }: { id: string | null }): JSX.Element {
  return id === null ? <>{UNKNOWN}</> : <code title={id}>{shortHash(id)}</code>;
}

export function Time({ at }: { at: string }): JSX.Element {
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
