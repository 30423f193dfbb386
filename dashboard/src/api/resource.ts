import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import { type ApiError, type Endpoint, get } from "./client";
import { SessionContext } from "./session";

export type Resource<Reply> =
  | { state: "loading" }
  | { state: "failed"; error: ApiError; retry: () => void }
  | { state: "ready"; data: Reply };

/** Fetches whenever the endpoint or the token changes, and never shows an earlier one's reply. */
export function useResource<Reply>(endpoint: Endpoint<Reply>): Resource<Reply> {
  const { token } = useContext(SessionContext);
  const [attempt, setAttempt] = useState(0);
  const request = useMemo(() => ({ endpoint, token }), [endpoint, token, attempt]);
  const [answer, setAnswer] = useState<{ request: object; resource: Resource<Reply> }>();

  useEffect(() => {
    let wanted = true;
    const settle = (resource: Resource<Reply>): void => {
      if (wanted) setAnswer({ request, resource });
    };
    const retry = (): void => setAttempt(attempt + 1);
    get(request.endpoint, request.token).then(
      (data) => settle({ state: "ready", data }),
      (error: unknown) => settle({ state: "failed", error: error as ApiError, retry }),
    );
    return () => {
      wanted = false;
    };
  }, [request]);

  return answer?.request === request ? answer.resource : { state: "loading" };
}
