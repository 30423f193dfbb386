// What a view reads from the collector. refresh.ts keeps it up to date.
import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import type { Query } from "./address";
import { api, type ApiError, call, type Endpoint, isStoredResult, UNAUTHORIZED } from "./client";
import { addPart, type Part, refresh, repeat } from "./refresh";
import { SessionContext } from "./session";

export type Resource<Reply> =
  | { state: "loading" }
  | { state: "failed"; error: ApiError; retry: () => void }
  | { state: "ready"; data: Reply };

/** What is fetched several times a second is worthless if it comes late. */
const FAST_TIMEOUT_MS = 5000;
const LARGEST_PAGE = "1000";

export function refreshProjects(): void {
  void refresh(({ endpoint }) => endpoint === api.projects());
}

/**
 * Fetches whenever `endpoint` or the token changes, and never shows an earlier one's reply. A
 * refresh that brings the same data, or none, leaves the resource as it is, so nothing is redrawn.
 */
function useFetched<Reply>(
  endpoint: string,
  get: (token: string | null) => Promise<Reply>,
  everyMs?: number,
): Resource<Reply> {
  const { token } = useContext(SessionContext);
  const [attempt, setAttempt] = useState(0);
  const request = useMemo(() => ({}), [endpoint, token, attempt]);
  const [answer, setAnswer] = useState<{ request: object; resource: Resource<Reply> }>();

  useEffect(() => {
    let shownJson: string | undefined;
    let started = 0; // Fetches are numbered, so that a late reply cannot replace a newer one.
    let shown = 0;

    const succeed = (data: Reply): void => {
      const json = JSON.stringify(data);
      if (json !== shownJson) setAnswer({ request, resource: { state: "ready", data } });
      shownJson = json;
      part.failure = undefined;
    };
    const fail = (error: ApiError): void => {
      // The list of projects is then refused too, which is how the page learns of a bad token.
      if (error.status === UNAUTHORIZED && endpoint !== api.projects()) refreshProjects();
      part.failure = shown > 0 && !error.isRefusal ? error : undefined;
      if (part.failure) return;
      shownJson = undefined;
      const retry = (): void => setAttempt(attempt + 1);
      setAnswer({ request, resource: { state: "failed", error, retry } });
    };
    const fetch: Part["fetch"] = async () => {
      const number = ++started;
      const show = await get(token).then(
        (data) => () => succeed(data),
        (error: unknown) => () => fail(error as ApiError),
      );
      return () => {
        if (number < shown) return;
        show();
        shown = number;
      };
    };
    const part: Part = { endpoint, fetch, isPeriodic: !isStoredResult(endpoint) };
    const load = (): Promise<void> => refresh((other) => other === part);

    const remove = addPart(part);
    const stop = everyMs === undefined ? undefined : repeat(load, everyMs);
    void load();
    return () => {
      shown = Infinity;
      stop?.();
      remove();
    };
  }, [request]);

  return answer?.request === request ? answer.resource : { state: "loading" };
}

/** `everyMs` is for what changes faster than the page refreshes. */
export function useResource<Reply>(endpoint: Endpoint<Reply>, everyMs?: number): Resource<Reply> {
  const timeoutMs = everyMs === undefined ? undefined : FAST_TIMEOUT_MS;
  return useFetched(endpoint, (token) => call(endpoint, token, { timeoutMs }), everyMs);
}

export function useResources<Reply>(endpoints: Endpoint<Reply>[]): Resource<Reply[]> {
  return useFetched(endpoints.join(" "), (token) =>
    Promise.all(endpoints.map((endpoint) => call(endpoint, token))),
  );
}

/** The rows of every page of a list. */
export function useWholeList<Page extends { next: string | null }, Row>(
  pageAt: (paging: Query) => Endpoint<Page>,
  rowsOf: (page: Page) => Row[],
): Resource<Row[]> {
  const rowsBefore = async (token: string | null, before?: string): Promise<Row[]> => {
    const page = await call(pageAt({ limit: LARGEST_PAGE, before }), token);
    return rowsOf(page).concat(page.next === null ? [] : await rowsBefore(token, page.next));
  };
  return useFetched(pageAt({}), rowsBefore);
}
