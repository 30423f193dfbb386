import type { JSX } from "preact";
import { Tag } from "./labels";
import { LOADING_ROLE, MAIN_THREAD, SECTION_ROLE, splitPath } from "./path";

const ROLES: Partial<Record<string, string>> = {
  [SECTION_ROLE]: "section",
  [LOADING_ROLE]: "loading",
};

interface Props {
  path: string;
  thread: string | null;
  href?: string;
}

/** The path as a rule would spell it, with the last name standing out. */
export function BlockName({ path, thread, href }: Props): JSX.Element {
  const names = splitPath(path);
  const leaf = names.pop();
  const text = (
    <>
      {names.map((name) => (
        <span class="muted">
          {name}/<wbr />
        </span>
      ))}
      <b>{leaf}</b>
    </>
  );
  return (
    <span class="block-name">
      {href === undefined ? text : <a href={href}>{text}</a>}
      {thread !== null && thread !== MAIN_THREAD && <Tag>{ROLES[thread] ?? thread}</Tag>}
    </span>
  );
}
