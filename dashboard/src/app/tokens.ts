// Which token a tab uses: the one that the browser saved, or one that a link brought.
import { useState } from "preact/hooks";
import type { Session } from "../api/session";
import { recall, remember } from "../api/storage";

/** A link's token never replaces the saved one. It stays with the tab that opened the link. */
interface Link {
  token: string;
  /** The sign-in that it came during, and ends with. */
  signIn: string | null;
  /** Where it is used in place of the saved one. */
  project?: string;
}

export interface Tokens extends Session {
  /** The link's token, while the saved one is in use. */
  spare?: string;
  switchToSpare: () => void;
  /** Notes that the collector does not accept a token, which is then passed over. */
  refuse: (token: string) => void;
  refused?: { isSaved: boolean; forget: () => void };
}

function keepLink(link: Link | null): void {
  remember("link", link && JSON.stringify(link), "sessionStorage");
}

/** Another tab cannot reach this one's storage, so signing out there changes "sign-in" instead. */
function recallLink(): Link | null {
  const link = JSON.parse(recall("link", "sessionStorage") ?? "null") as Link | null;
  if (recall("token") !== null && link?.signIn === recall("sign-in")) return link;
  keepLink(null);
  return null;
}

export function acceptLinkToken(token: string): void {
  if (recall("token") === null) remember("token", token);
  else keepLink({ token, signIn: recall("sign-in") });
}

/** It reads the storage whenever its component is drawn. `project` is empty outside any. */
export function useTokens(project: string): Tokens {
  const [{ refusals }, setState] = useState<{ refusals: string[] }>({ refusals: [] });
  const saved = recall("token");
  const link = recallLink();
  const held = link?.project === project ? [link.token, saved] : [saved, link?.token];
  const [token = null, other] = held.filter((each) => each && !refusals.includes(each));

  const setToken = (next: string | null): void => {
    remember("sign-in", `${Math.random()}`);
    remember("token", next);
    setState({ refusals: [] });
  };
  const setLink = (next: Link | null): void => {
    keepLink(next);
    setState({ refusals });
  };
  const isSaved = saved !== null && refusals.includes(saved);
  const isRefused = isSaved || (link !== null && refusals.includes(link.token));
  const forget = (): void => (isSaved ? setToken(token) : setLink(null));

  return {
    token,
    setToken,
    spare: token === saved && other && other !== token ? other : undefined,
    switchToSpare: () => setLink(link && { ...link, project }),
    refuse: (bad) => setState((now) => ({ refusals: [...now.refusals, bad] })),
    refused: isRefused ? { isSaved, forget } : undefined,
  };
}
