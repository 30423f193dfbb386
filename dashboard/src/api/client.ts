// Requests to the collector. Addresses are relative, so the page works under any path prefix.
import { address, type Query } from "./address";
import type { BuildsPage, StoredBuilds } from "./builds";
import type { Finding, FindingPage } from "./findings";
import type { LiveRun, Snapshot } from "./live";
import type * as Api from "./types";

const TIMEOUT_MS = 30_000;
export const UNAUTHORIZED = 401;
const FORBIDDEN = 403;
export const NOT_FOUND = 404;

export class ApiError extends Error {
  /** `status` is 0 when there was no reply. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  /** Whether the reader may not have it or it does not exist, so that waiting will not help. */
  get isRefusal(): boolean {
    return [UNAUTHORIZED, FORBIDDEN, NOT_FOUND].includes(this.status);
  }
}

/** An address, and the type of what it answers. */
export type Endpoint<Reply> = string & { readonly reply?: Reply };

function inProject(project: string, segments: string[], query?: Query): string {
  return address(["projects", project, ...segments], query);
}

export const api = {
  caller: (): Endpoint<Api.Caller> => "caller",
  project: (project: string): Endpoint<Api.Project> => inProject(project, []),
  tokens: (project: string): Endpoint<{ tokens: Api.Token[] }> => inProject(project, ["tokens"]),
  newToken: (project: string): Endpoint<Api.Token & { token: string }> =>
    inProject(project, ["tokens"]),
  token: (project: string, id: string): Endpoint<Api.Token> => inProject(project, ["tokens", id]),
  webhook: (project: string): Endpoint<Api.Webhook> => inProject(project, ["webhook"]),
  webhookTest: (project: string): Endpoint<{ failure: string | null }> =>
    inProject(project, ["webhook", "test"]),
  submissions: (project: string, query: Query): Endpoint<Api.SubmissionPage> =>
    inProject(project, ["submissions"], query),
  projects: (): Endpoint<{ projects: Api.Project[] }> => "projects",
  tracks: (project: string): Endpoint<{ tracks: Api.Track[] }> => inProject(project, ["tracks"]),
  overview: (project: string): Endpoint<{ tracks: Api.TrackStatus[] }> =>
    inProject(project, ["overview"]),
  size: (project: string): Endpoint<Api.ProjectSize> => inProject(project, ["size"]),
  expiry: (project: string, query: Query): Endpoint<Api.Expiry> =>
    inProject(project, ["expiry"], query),
  series: (project: string, track: string, query: Query): Endpoint<Api.Series> =>
    inProject(project, ["tracks", track, "series"], query),
  trend: (project: string, track: string, query: Query): Endpoint<Api.Trend> =>
    inProject(project, ["tracks", track, "trend"], query),
  sparklines: (project: string, track: string, query: Query): Endpoint<Api.Sparklines> =>
    inProject(project, ["tracks", track, "sparklines"], query),
  findings: (project: string, query: Query): Endpoint<FindingPage> =>
    inProject(project, ["findings"], query),
  finding: (project: string, id: string): Endpoint<Finding> => inProject(project, ["findings", id]),
  mark: (project: string, id: string): Endpoint<Finding> =>
    inProject(project, ["findings", id, "mark"]),
  between: (project: string, base: string, head: string, times?: string): Endpoint<Api.Between> =>
    inProject(project, ["submissions", head, "comparison"], { base, times }),
  liveRuns: (project: string): Endpoint<{ live: LiveRun[] }> => inProject(project, ["live"]),
  live: (project: string, id: string): Endpoint<Snapshot> => inProject(project, ["live", id]),
  buildsList: (project: string, query: Query): Endpoint<BuildsPage> =>
    inProject(project, ["builds"], query),
  builds: (project: string, id: string): Endpoint<StoredBuilds> =>
    inProject(project, ["builds", id]),
  submission: (project: string, id: string): Endpoint<Api.SubmissionFigures> =>
    inProject(project, ["submissions", id]),
  comparisons: (project: string, query: Query): Endpoint<Api.ComparisonPage> =>
    inProject(project, ["comparisons"], query),
  comparison: (project: string, id: string): Endpoint<Api.Comparison> =>
    inProject(project, ["comparisons", id]),
};

/** Runs, comparisons and tables of builds are large, and their figures never change. */
export function isStoredResult(endpoint: string): boolean {
  return /^projects\/[^/]+\/(submissions|comparisons|builds)\//.test(endpoint);
}

function authorization(token: string | null): Record<string, string> {
  if (token === null) return {};
  if (/[^ -~]/.test(token)) {
    throw new ApiError(UNAUTHORIZED, "A token has only ASCII characters; copy it again.");
  }
  return { Authorization: `Bearer ${token}` };
}

export interface Request {
  method?: "PUT" | "POST" | "DELETE";
  body?: object;
  timeoutMs?: number;
}

/** Rejects only with an ApiError. */
export async function call<Reply>(
  endpoint: Endpoint<Reply>,
  token: string | null,
  { method, body: sent, timeoutMs = TIMEOUT_MS }: Request = {},
): Promise<Reply> {
  const response = await fetch(`api/v1/${endpoint}`, {
    method,
    body: sent && JSON.stringify(sent),
    headers: authorization(token),
    signal: AbortSignal.timeout(timeoutMs),
  }).catch(() => {
    throw new ApiError(0, "The collector did not answer. Check that it is running.");
  });
  const body: unknown = await response.json().catch(() => null);
  if (response.ok && body !== null) return body as Reply;

  const message = (body as { error?: { message?: string } } | null)?.error?.message;
  throw new ApiError(
    response.status,
    message ?? `The reply (HTTP ${response.status}) was not the collector's. Check the proxy.`,
  );
}

/** Where the collector is, without a final slash. */
export function collectorUrl(): string {
  return new URL(".", location.href).href.replace(/\/$/, "");
}
