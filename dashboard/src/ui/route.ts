// Every view is named by the address after `#`. docs/dashboard.md lists the forms.
import { address, type Query } from "../api/address";

/** What a trend shows. With neither a block nor a counter, it is the frame. */
export type TrendChoice = Partial<Record<TrendSubject | TrendSpan | TrendManner, string>>;
type TrendSubject = "thread" | "block" | "counter" | "metric" | "times";
type TrendSpan = "branch" | "limit" | "around" | "from" | "to" | "pick";
type TrendManner = "overlay" | "chart" | "sort";

export type FindingsChoice = Partial<Record<"state" | "owner" | "before", string>>;

/** Which submissions the settings list. */
export type SubmissionsChoice = Partial<Record<"commit" | "before", string>>;

/** Which run of a submission is shown, and which of its frames is open. */
export type RunChoice = Partial<Record<"run" | "frame", string>>;

export type ProjectRoute =
  | { view: "submission"; project: string; id: string }
  | { view: "overview"; project: string }
  | { view: "settings"; project: string; choice: SubmissionsChoice }
  | { view: "trend"; project: string; track: string; choice: TrendChoice }
  | { view: "between"; project: string; base: string; head: string; times?: string }
  | { view: "findings"; project: string; choice: FindingsChoice }
  | { view: "finding"; project: string; id: string }
  | { view: "live"; project: string; id: string }
  | { view: "builds-list"; project: string; before?: string }
  | { view: "builds"; project: string; id: string }
  | { view: "comparisons"; project: string; before?: string }
  | { view: "comparison"; project: string; id: string };

export type Route =
  ProjectRoute | { view: "projects" } | { view: "sign-in"; next?: string } | { view: "unknown" };

function link(segments: string[], query?: Query): string {
  return `#/${address(segments, query)}`;
}

export const links = {
  projects: () => link([]),
  /** It returns to the page that is open. */
  signIn: () => link(["sign-in"], { next: location.hash.slice(1) || undefined }),
  overview: (project: string) => link(["p", project]),
  settings: (project: string, choice?: SubmissionsChoice) =>
    link(["p", project, "settings"], choice),
  trend: (project: string, track: string, choice?: TrendChoice) =>
    link(["p", project, "tracks", track], choice),
  between: (project: string, base: string, head: string, times?: string) =>
    link(["p", project, "submissions", head], {
      base,
      times: times === "solo" ? times : undefined,
    }),
  findings: (project: string, choice?: FindingsChoice) => link(["p", project, "findings"], choice),
  finding: (project: string, id: string) => link(["p", project, "findings", id]),
  live: (project: string, id: string) => link(["p", project, "live", id]),
  buildsList: (project: string, before?: string) => link(["p", project, "builds"], { before }),
  builds: (project: string, id: string) => link(["p", project, "builds", id]),
  comparisons: (project: string, before?: string) =>
    link(["p", project, "comparisons"], { before }),
  comparison: (project: string, id: string) => link(["p", project, "comparisons", id]),
  submission: (project: string, id: string, choice?: RunChoice) =>
    link(["p", project, "submissions", id], choice),
};

/** An address cut off in the middle of an escape is taken as it stands. */
function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function parseRoute(hash: string): Route {
  const [path = "", ...search] = hash.slice(1).split("?");
  const query: Query = Object.fromEntries(new URLSearchParams(search.join("?")));
  const [root, project, section, id, ...extra] = path.split("/").filter(Boolean).map(decode);

  if (root === undefined) return { view: "projects" };
  if (root === "sign-in") return { view: "sign-in", next: query.next };
  if (root !== "p" || project === undefined || extra.length > 0) return { view: "unknown" };
  if (section === undefined) return { view: "overview", project };
  if (section === "settings") return { view: "settings", project, choice: query };
  if (section === "tracks" && id) return { view: "trend", project, track: id, choice: query };
  if (section === "submissions" && id) {
    if (query.base)
      return { view: "between", project, base: query.base, head: id, times: query.times };
    return { view: "submission", project, id };
  }
  if (section === "findings" && id) return { view: "finding", project, id };
  if (section === "findings") return { view: "findings", project, choice: query };
  if (section === "live" && id) return { view: "live", project, id };
  if (section === "builds" && id) return { view: "builds", project, id };
  if (section === "builds") return { view: "builds-list", project, before: query.before };
  if (section !== "comparisons") return { view: "unknown" };
  if (id === undefined) return { view: "comparisons", project, before: query.before };
  return { view: "comparison", project, id };
}

/** Takes `token=...` out of the address, and so out of the back button and of copied links. */
export function takeTokenFromAddress(): string | null {
  const found = /([#?&])token=([^&]*)(&?)/.exec(location.hash);
  if (!found) return null;
  const [parameter, before = "", token = "", after] = found;
  const hash = location.hash.replace(parameter, after ? before : "");
  history.replaceState(history.state, "", hash || links.projects());
  return decode(token) || null;
}

export function go(href: string): void {
  location.hash = href;
}
