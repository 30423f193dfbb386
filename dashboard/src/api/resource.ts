import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import { type ApiError, call, type Endpoint } from "./client";
import { SessionContext } from "./session";

export type Resource<Reply> =
  | { state: "loading" }
  | { state: "failed"; error: ApiError; retry: () => void }
  | { state: "ready"; data: Reply };

/**
 * Fetches whenever an endpoint or the token changes, and never shows an earlier one's reply.
 * Coming back to the tab fetches again behind what is shown, which stays if that fails; and so
 * does every `everyMs`, while the tab is in sight.
 */
export function useResources<Reply>(
  endpoints: Endpoint<Reply>[],
  everyMs?: number,
): Resource<Reply[]> {
  const { token } = useContext(SessionContext);
  const [attempt, setAttempt] = useState(0);
  const request = useMemo(() => ({ endpoints, token }), [endpoints.join(" "), token, attempt]);
  const [answer, setAnswer] = useState<{ request: object; resource: Resource<Reply[]> }>();

  useEffect(() => {
    let wanted = true;
    const settle = (resource: Resource<Reply[]>): void => {
      if (wanted) setAnswer({ request, resource });
    };
    const load = async (): Promise<void> => {
      const replies = request.endpoints.map((endpoint) => call(endpoint, request.token));
      settle({ state: "ready", data: await Promise.all(replies) });
    };
    let busy = false;
    const refresh = (): void => {
      if (document.hidden || busy) return;
      busy = true;
      load()
        .catch(() => undefined)
        .finally(() => (busy = false));
    };
    const timer = everyMs === undefined ? undefined : setInterval(refresh, everyMs);
    const retry = (): void => setAttempt(attempt + 1);

    load().catch((error: unknown) => settle({ state: "failed", error: error as ApiError, retry }));
    document.addEventListener("visibilitychange", refresh);
    return () => {
      wanted = false;
      clearInterval(timer);
      document.removeEventListener("visibilitychange", refresh);
    };
  }, [request]);

  return answer?.request === request ? answer.resource : { state: "loading" };
}

export function useResource<Reply>(endpoint: Endpoint<Reply>, everyMs?: number): Resource<Reply> {
  const all = useResources([endpoint], everyMs);
  return all.state === "ready" ? { state: "ready", data: all.data[0] as Reply } : all;
}
