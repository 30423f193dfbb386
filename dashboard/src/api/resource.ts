import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import { api, type ApiError, call, type Endpoint, UNAUTHORIZED } from "./client";
import { SessionContext } from "./session";

export type Resource<Reply> =
  | { state: "loading" }
  | { state: "failed"; error: ApiError; retry: () => void }
  | { state: "ready"; data: Reply; stale?: ApiError };

/** What is fetched again and again is worthless if it comes late. */
const POLL_TIMEOUT_MS = 5000;

const watchers = new Set<(endpoint: string) => void>();

/** Has whatever shows the endpoint fetch it again. */
export function refresh(endpoint: string): void {
  for (const watcher of watchers) watcher(endpoint);
}

/** The list of projects then fails too, and that leads to sign-in. */
export function noteRefusal({ status }: ApiError): void {
  if (status === UNAUTHORIZED) refresh(api.projects());
}

/**
 * Fetches whenever an endpoint or the token changes, and never shows an earlier one's reply.
 * Coming back to the tab fetches again behind what is shown, which stays if that fails. So does
 * every `everyMs` while the tab is in sight, and then `stale` says why it failed.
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
    const names: string[] = endpoints;
    let data: Reply[] | undefined;
    let latest: object | undefined; // The fetch under way, whose reply alone is wanted.
    const timeoutMs = everyMs === undefined ? undefined : POLL_TIMEOUT_MS;

    const failure = (error: ApiError): Resource<Reply[]> => {
      if (!names.includes(api.projects())) noteRefusal(error);
      if (!data || error.status === UNAUTHORIZED) {
        return { state: "failed", error, retry: () => setAttempt(attempt + 1) };
      }
      return { state: "ready", data, stale: everyMs === undefined ? undefined : error };
    };
    const load = async (): Promise<void> => {
      const mine = (latest = {});
      const replies = endpoints.map((endpoint) => call(endpoint, token, { timeoutMs }));
      const resource = await Promise.all(replies).then(
        (all): Resource<Reply[]> => ({ state: "ready", data: (data = all) }),
        (error: unknown) => failure(error as ApiError),
      );
      if (latest !== mine) return;
      latest = undefined;
      setAnswer({ request, resource });
    };
    const catchUp = (): void => {
      if (!document.hidden && !latest) void load();
    };
    const watcher = (changed: string): void => {
      if (names.includes(changed)) void load();
    };

    void load();
    const timer = everyMs === undefined ? undefined : setInterval(catchUp, everyMs);
    document.addEventListener("visibilitychange", catchUp);
    watchers.add(watcher);
    return () => {
      latest = undefined;
      clearInterval(timer);
      document.removeEventListener("visibilitychange", catchUp);
      watchers.delete(watcher);
    };
  }, [request]);

  return answer?.request === request ? answer.resource : { state: "loading" };
}

export function useResource<Reply>(endpoint: Endpoint<Reply>, everyMs?: number): Resource<Reply> {
  const all = useResources([endpoint], everyMs);
  return all.state === "ready" ? { ...all, data: all.data[0] as Reply } : all;
}
