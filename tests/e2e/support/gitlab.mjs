// A stand-in for GitLab's notes API, and the environment of a merge request's job that uses it.
import { pageOf, refusal, startStandIn } from "./stand-in.mjs";

export const TOKENS = { api: "glpat-api", readApi: "glpat-read", job: "glcbt-job" };
export const USERS = { bot: { id: 11 }, stranger: { id: 12 } };

const REQUEST = /^\/api\/v4\/projects\/42\/merge_requests\/(\d+)$/;
const NOTES = /^\/api\/v4\/projects\/42\/merge_requests\/(\d+)\/notes(?:\/(\d+))?$/;

function answer(gitlab, { method, url, token, body }) {
  if (token !== TOKENS.api && token !== TOKENS.readApi) return refusal(401, "401 Unauthorized");
  if (url.pathname === "/api/v4/user") return { status: 200, body: USERS.bot };
  const sha = gitlab.heads[url.pathname.match(REQUEST)?.[1]];
  if (sha) return { status: 200, body: { sha } };
  const [found, iid, id] = url.pathname.match(NOTES) ?? [];
  if (!found) return refusal(404, "404 Not found");

  const notes = gitlab.notes.filter((note) => note.iid === Number(iid));
  if (method === "GET") {
    const page = pageOf(notes.reverse(), url, 20);
    return { status: 200, headers: { "x-next-page": page.next ?? "" }, body: page.body };
  }
  if (token === TOKENS.readApi) return { status: 403, body: { error: "insufficient_scope" } };
  if ([...body.body].length > 1_000_000) return refusal(400, "400 Bad request - Note is too long");
  gitlab.quickActions.push(...(body.body.match(/^\/\w+/gm) ?? []));
  if (method === "POST") {
    return { status: 201, body: gitlab.addNote(Number(iid), USERS.bot, body.body) };
  }

  const note = notes.find((candidate) => candidate.id === Number(id));
  if (method !== "PUT" || !note) return refusal(404, "404 Not found");
  if (note.author !== USERS.bot) return refusal(403, "403 Forbidden");
  return { status: 200, body: Object.assign(note, { body: body.body }) };
}

/** Has `notes` and the `quickActions` they set off, and makes the environments of jobs. */
export async function startGitLab() {
  const gitlab = await startStandIn((request) => answer(gitlab, request));
  return Object.assign(gitlab, {
    notes: [],
    quickActions: [],
    heads: {}, // of merge requests, by number
    addNote(iid, author, body) {
      gitlab.notes.push({ id: gitlab.notes.length + 1, iid, author, body });
      return gitlab.notes.at(-1);
    },
    mergeRequest: ({ number, head, base, branch = "topic" }) => ({
      CI: "true",
      GITLAB_CI: "true",
      GITLAB_TOKEN: TOKENS.api,
      CI_JOB_TOKEN: TOKENS.job,
      CI_API_V4_URL: `${gitlab.url}/api/v4`,
      CI_JOB_NAME: "frames",
      CI_DEFAULT_BRANCH: "main",
      CI_PIPELINE_SOURCE: "merge_request_event",
      CI_COMMIT_SHA: head,
      CI_MERGE_REQUEST_IID: String(number),
      CI_MERGE_REQUEST_PROJECT_ID: "42",
      CI_MERGE_REQUEST_EVENT_TYPE: "detached",
      CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: branch,
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
      CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
    }),
  });
}
