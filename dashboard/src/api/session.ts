import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Caller, type Scope, SCOPES } from "./types";

export interface Session {
  token: string | null;
  /** Null signs out. */
  setToken: (token: string | null) => void;
}

export const SessionContext = createContext<Session>({ token: null, setToken: () => undefined });

/** Undefined until the collector has said whose the token is. */
export const CallerContext = createContext<Caller | undefined>(undefined);

/** Whether the caller has the scope in a project or, without one, in the whole collector. */
export function may(caller: Caller, scope: Scope, project?: string): boolean {
  if (caller.scope === null || (caller.project !== null && caller.project !== project))
    return false;
  return SCOPES.indexOf(caller.scope) >= SCOPES.indexOf(scope);
}

export function useMay(scope: Scope, project?: string): boolean | undefined {
  const caller = useContext(CallerContext);
  return caller && may(caller, scope, project);
}
