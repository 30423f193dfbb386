// Checkouts as CI systems make them, and `framegate ci` inside them.
import assert from "node:assert/strict";

import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo, repoAt } from "../support/game-repo.mjs";
import { framegateJson } from "../support/programs.mjs";

export const codes = ({ caveats }) => caveats.map(({ code }) => code);

export const outcomes = ({ benchmarks }) =>
  benchmarks.map((entry) => `${entry.benchmark} ${entry.result?.verdict ?? "error"}`);

/** A game's repository, on a new branch. */
export async function branchOf(files) {
  const repo = await gameRepo(files);
  await repo.git("switch", "--quiet", "--create", "topic");
  return repo;
}

/** Runs `framegate ci`, which must exit with `code`, and gives the document it printed. */
export async function ci(repo, code, { args = [], env, cwd = repo.folder } = {}) {
  const result = await framegateJson(["ci", ...args], { cwd, env: { ...repo.env, ...env } });
  assert.equal(result.code, code, result.stdout + result.stderr);
  return result.json;
}

/** One commit of `origin`, on a detached head and without branches, as actions/checkout has it. */
export async function checkout(origin, ref) {
  const repo = { ...repoAt(temporaryFolder()), env: origin.env };
  await repo.git("init", "--quiet");
  await repo.git("remote", "add", "origin", `file://${origin.folder}`);
  await repo.git("fetch", "--quiet", "--no-tags", "--depth=1", "origin", ref);
  await repo.git("checkout", "--quiet", "--detach", "FETCH_HEAD");
  return repo;
}

/** Commits to a branch, which starts from main if it is new, and returns to main. */
export async function push(origin, branch, message, files) {
  const exists = await origin.git("branch", "--list", branch);
  await origin.git("switch", "--quiet", ...(exists ? [] : ["--create"]), branch);
  const commit = await origin.commit(message, files);
  await origin.git("switch", "--quiet", "main");
  return commit;
}

/** Merges the branch into `onto` and keeps that under `ref`, leaving every branch where it was. */
export async function trialMerge(origin, branch, ref, onto = "main") {
  await origin.git("switch", "--quiet", "--detach", onto);
  await origin.git("merge", "--quiet", "--no-ff", "--no-edit", branch);
  const merge = await origin.git("rev-parse", "HEAD");
  await origin.git("update-ref", ref, merge);
  await origin.git("switch", "--quiet", "main");
  return merge;
}

/** What GitHub hands the job of a pull request: a depth-1 checkout of its merge, and `env`. */
export async function pullRequestJob(github, origin, { number, branch, ...facts }) {
  const ref = `refs/pull/${number}/merge`;
  const merge = await trialMerge(origin, branch, ref);
  const [head, base] = (await origin.git("rev-parse", branch, "main")).split("\n");
  await origin.git("update-ref", `refs/pull/${number}/head`, head);
  const env = github.pullRequest({ number, branch, merge, head, base, ...facts });
  return { repo: await checkout(origin, ref), env, merge, head };
}

export const queueRef = (number, base) => `refs/heads/gh-readonly-queue/main/pr-${number}-${base}`;

/** The job of a merge queue's entry, which `origin` has under queueRef. */
export async function queueJob(github, origin, number, base) {
  const ref = queueRef(number, base);
  const commit = await origin.git("rev-parse", ref);
  const group = { head_sha: commit, head_ref: ref, base_sha: base, base_ref: "refs/heads/main" };
  const variables = { GITHUB_SHA: commit, GITHUB_REF: ref };
  const env = github.environment("merge_group", { merge_group: group }, variables);
  return { repo: await checkout(origin, ref), env };
}
