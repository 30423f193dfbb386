// Requests that forms and buttons make.
import { useContext, useRef, useState } from "preact/hooks";
import { type ApiError, call, type Endpoint, type Request } from "./client";
import { refresh } from "./refresh";
import { SessionContext } from "./session";

export interface Changer {
  /**
   * Resolves once the page has been refreshed: to undefined if the request failed, and then
   * `problem` says why. While one request is under way, it sends no other.
   */
  send: <Reply>(endpoint: Endpoint<Reply>, request?: Request) => Promise<Reply | undefined>;
  busy: boolean;
  problem?: string;
}

export function useChanger(): Changer {
  const { token } = useContext(SessionContext);
  const [state, setState] = useState<Omit<Changer, "send">>({ busy: false });
  const isSending = useRef(false); // `busy` changes only when the page is next drawn.

  const send: Changer["send"] = async (endpoint, request) => {
    if (isSending.current) return undefined;
    isSending.current = true;
    setState({ busy: true });
    let problem: string | undefined;
    const reply = await call(endpoint, token, request).catch((error: unknown) => {
      problem = (error as ApiError).message;
      return undefined;
    });
    await refresh();
    isSending.current = false;
    setState({ busy: false, problem });
    return reply;
  };
  return { ...state, send };
}
