import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Caller, type Scope, SCOPES } from "./types";

export interface Session {
  token: string | null;
  /** Null signs out. */
  setToken: (token: string | null) => void;
  /** Given while a link has brought another token, which may open what the saved one does not. */
  tryLinkToken?: () => void;
}

export const SessionContext = createContext<Session>({ token: null, setToken: () => undefined });

/** Undefined until the collector has said whose the token is. */
export const CallerContext = createContext<Caller | undefined>(undefined);

/** Whether the token has the scope in a project or, without one, in the whole collector. */
export function useMay(scope: Scope, project?: string): boolean | undefined {
  const caller = useContext(CallerContext);
  if (!caller) return undefined;
  if (caller.scope === null || (caller.project !== null && caller.project !== project))
    return false;
  return SCOPES.indexOf(caller.scope) >= SCOPES.indexOf(scope);
}
