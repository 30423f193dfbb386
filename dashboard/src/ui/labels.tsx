// Short forms that keep the whole value in their tooltip.
import type { JSX } from "preact";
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
