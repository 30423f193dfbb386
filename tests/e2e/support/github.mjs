// A stand-in for GitHub's REST API, and the environment of a GitHub Actions job that uses it.
import { join } from "node:path";

import { temporaryFolder } from "./folders.mjs";
import { pageOf, refusal, startStandIn } from "./stand-in.mjs";

export const REPOSITORY = "example-owner/example-game";
export const FORK = "example-stranger/example-game";
export const TOKENS = { actions: "ghs_write", readOnly: "ghs_read", personal: "ghp_personal" };
export const USERS = {
  actions: { id: 1, login: "github-actions[bot]", type: "Bot" },
  personal: { id: 2, login: "example-maintainer", type: "User" },
  stranger: { id: 3, login: "example-stranger", type: "User" },
};

const denied = refusal(403, "Resource not accessible by integration");
const missing = refusal(404, "Not Found");
const invalid = refusal(422, "Validation Failed");
const length = (text) => [...text].length;

function listComments(github, number, url) {
  const comments = github.comments.filter((comment) => comment.number === number);
  const { body, next, size } = pageOf(comments, url, 30);
  const link = `<${github.linkOrigin}${url.pathname}?per_page=${size}&page=${next}>; rel="next"`;
  return { status: 200, headers: next ? { link } : {}, body };
}

function addStatus(github, sha, status) {
  const known = ["error", "failure", "pending", "success"].includes(status.state);
  const wide = /[\u{10000}-\u{10ffff}]/u.test(status.description + status.context);
  if (!known || wide || length(status.description) > 140) return invalid;
  github.statuses.push({ sha, ...status });
  return { status: 201, body: status };
}

// As on GitHub, a token that can write may edit anybody's comment.
function editComment(github, id, body) {
  const comment = github.comments.find((candidate) => candidate.id === id);
  return comment ? { status: 200, body: Object.assign(comment, { body }) } : missing;
}

function answer(github, { method, url, token, body }) {
  if (!Object.values(TOKENS).includes(token)) return refusal(401, "Bad credentials");
  const user = token === TOKENS.personal ? USERS.personal : USERS.actions;
  if (url.pathname === "/user") return user.type === "Bot" ? denied : { status: 200, body: user };
  if (method !== "GET" && token === TOKENS.readOnly) return denied;
  if (length(body?.body ?? "") > 65536) return invalid;

  const path = url.pathname.replace(`/repos/${REPOSITORY}/`, "");
  const [, key] = path.match(/\/(\w+)(?:\/comments)?$/) ?? [];
  switch (`${method} ${path.replace(/\/\w+(\/comments)?$/, "/*$1")}`) {
    case "GET issues/*/comments":
      return listComments(github, Number(key), url);
    case "POST issues/*/comments":
      return { status: 201, body: github.addComment(Number(key), user, body.body) };
    case "PATCH issues/comments/*":
      return editComment(github, Number(key), body.body);
    case "POST statuses/*":
      return addStatus(github, key, body);
    case "GET pulls/*":
      return github.pulls[key] ? { status: 200, body: github.pulls[key] } : missing;
    default:
      return missing;
  }
}

function jobEnvironment(github, name, event, variables) {
  const folder = temporaryFolder({
    "event.json": JSON.stringify({ repository: { default_branch: "main" }, ...event }),
    "summary.md": "",
  });
  return {
    CI: "true",
    GITHUB_ACTIONS: "true",
    GITHUB_API_URL: github.url,
    GITHUB_SERVER_URL: github.url,
    GITHUB_REPOSITORY: REPOSITORY,
    GITHUB_WORKFLOW: "performance",
    GITHUB_JOB: "frames",
    GITHUB_RUN_ID: "77",
    GITHUB_TOKEN: TOKENS.actions,
    GITHUB_EVENT_NAME: name,
    GITHUB_EVENT_PATH: join(folder, "event.json"),
    GITHUB_STEP_SUMMARY: join(folder, "summary.md"),
    ...variables,
  };
}

/** The environment of a pull request's job. `merge` is the commit that is checked out. */
function pullRequest(github, { number, merge, head, base, branch = "topic", fork = false }) {
  github.pulls[number] = {
    number,
    head: { sha: head, ref: branch, repo: { full_name: fork ? FORK : REPOSITORY } },
    base: { sha: base, ref: "main", repo: { full_name: REPOSITORY } },
  };
  const event = { number, pull_request: github.pulls[number] };
  return jobEnvironment(github, "pull_request", event, {
    GITHUB_SHA: merge,
    GITHUB_REF: `refs/pull/${number}/merge`,
    GITHUB_HEAD_REF: branch,
    GITHUB_BASE_REF: "main",
    GITHUB_TOKEN: fork ? TOKENS.readOnly : TOKENS.actions,
  });
}

/** Has `comments` and `statuses`, and makes the environments of jobs. */
export async function startGitHub() {
  const github = await startStandIn((request) => answer(github, request));
  let lastId = 5_000_000_000;
  return Object.assign(github, {
    comments: [],
    statuses: [],
    pulls: {},
    linkOrigin: github.url,
    addComment(number, user, body) {
      github.comments.push({ id: ++lastId, number, user, body });
      return github.comments.at(-1);
    },
    environment: (name, event, variables) => jobEnvironment(github, name, event, variables),
    pullRequest: (facts) => pullRequest(github, facts),
    push: ({ commit, branch = "main" }) =>
      jobEnvironment(
        github,
        "push",
        {},
        { GITHUB_SHA: commit, GITHUB_REF: `refs/heads/${branch}` },
      ),
  });
}
