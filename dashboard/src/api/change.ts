// Requests that change something, for forms and buttons.
import { useContext, useState } from "preact/hooks";
import { type ApiError, call, type Endpoint, type Request } from "./client";
import { noteRefusal } from "./resource";
import { SessionContext } from "./session";

export interface Changer {
  /** Resolves to undefined if it failed, and then `problem` says why. */
  send: <Reply>(endpoint: Endpoint<Reply>, request: Request) => Promise<Reply | undefined>;
  busy: boolean;
  problem?: string;
}

export function useChanger(): Changer {
  const { token } = useContext(SessionContext);
  const [state, setState] = useState<Omit<Changer, "send">>({ busy: false });
  const send: Changer["send"] = async (endpoint, request) => {
    setState({ busy: true });
    try {
      const reply = await call(endpoint, token, request);
      setState({ busy: false });
      return reply;
    } catch (error) {
      setState({ busy: false, problem: (error as ApiError).message });
      noteRefusal(error as ApiError);
      return undefined;
    }
  };
  return { ...state, send };
}
