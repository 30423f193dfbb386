import { createContext } from "preact";

export interface Session {
  token: string | null;
  /** Null signs out. */
  setToken: (token: string | null) => void;
}

export const SessionContext = createContext<Session>({ token: null, setToken: () => undefined });
