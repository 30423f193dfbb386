// Comments and statuses, against stand-ins that page, throttle and refuse.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { afterEach, before, beforeEach, describe, it } from "node:test";

import { FORK, TOKENS, USERS, startGitHub } from "../support/github.mjs";
import * as lab from "../support/gitlab.mjs";
import { refusal } from "../support/stand-in.mjs";
import { COMMITS, jobOf, publish, resultOf } from "./saved-jobs.mjs";

let slow, pass;
before(async () => {
  const city = async (ms) =>
    jobOf([{ benchmark: "city", result: await resultOf(["physics"], ms) }]);
  [slow, pass] = [await city(), await city(1)];
});

async function published(job, env) {
  const { code, stderr } = await publish(job, env);
  assert.equal(code, 0, stderr);
}

async function refused(job, env, warning) {
  const { code, stderr } = await publish(job, env);
  assert.equal(code, 2);
  assert.match(stderr, warning);
}

describe("on GitHub", () => {
  let github, env;
  const chatter = (count) => {
    for (let i = 0; i < count; i++) github.addComment(7, USERS.stranger, "Looks good");
  };
  const ours = () => github.comments.filter(({ user }) => user !== USERS.stranger);
  beforeEach(async () => {
    github = await startGitHub();
    env = github.pullRequest({ number: 7, ...COMMITS });
  });
  afterEach(() => github.stop());

  it("each job keeps one comment, found across pages, and a status on the head", async () => {
    chatter(230);
    await published(slow, env);
    chatter(100);
    await published({ ...slow, name: "other" }, env);
    await published(pass, env);
    assert.deepEqual(
      ours().map(({ body }) => /framegate: (.*)/.exec(body)[1]),
      ["1 passed", "1 regressed"],
    );
    assert.deepEqual(
      github.statuses.map(({ sha, context, state }) => [sha, context, state]),
      [
        [COMMITS.head, "framegate (frames)", "failure"],
        [COMMITS.head, "framegate (other)", "failure"],
        [COMMITS.head, "framegate (frames)", "success"],
      ],
    );
  });

  it("the job of an earlier push does not replace the latest one's comment", async () => {
    await published(pass, env);
    const latest = github.pullRequest({ number: 7, ...COMMITS, head: "e".repeat(40) });
    await published(slow, latest);
    await published(pass, env);
    assert.match(ours()[0].body, /1 regressed/);
    await published(pass, latest);
    assert.deepEqual(
      ours().map(({ body }) => /1 passed/.test(body)),
      [true],
    );
  });

  it("a stranger's copy of the comment is left alone, whoever's token it is", async () => {
    for (const GITHUB_TOKEN of [TOKENS.actions, TOKENS.personal]) {
      github.comments.length = 0;
      await published(slow, { ...env, GITHUB_TOKEN });
      const [copy] = github.comments;
      copy.user = USERS.stranger;
      await published(slow, { ...env, GITHUB_TOKEN });
      await published(pass, { ...env, GITHUB_TOKEN });
      assert.match(copy.body, /1 regressed/);
      assert.equal(ours().length, 1);
    }
  });

  it("the token does not follow an address in a reply", async () => {
    const elsewhere = await startGitHub();
    github.linkOrigin = elsewhere.url;
    chatter(101);
    await published(slow, env);
    github.interrupt("GET", refusal(307, "Moved", { location: `${elsewhere.url}/user` }));
    await refused(slow, env, /answered 307/);
    await elsewhere.stop();
    assert.deepEqual(elsewhere.requests, []);
  });

  it("a short rate limit is waited out, and a long one is reported", async () => {
    const secondary = refusal(403, "You have exceeded a secondary rate limit", {
      "retry-after": 1,
    });
    github.interrupt("POST", secondary);
    await published(slow, env);
    const [first, second] = github.requests;
    assert.ok(second.at - first.at >= 990);
    assert.deepEqual([github.statuses.length, ours().length], [1, 1]);

    const reset = Math.floor(Date.now() / 1000) + 3000;
    const spent = { "x-ratelimit-remaining": 0, "x-ratelimit-reset": reset };
    github.interrupt("GET", refusal(403, "API rate limit exceeded", spent));
    await refused(slow, env, /could not comment: the rate limit lasts another \d+ s[^.]*$/);
  });

  it("a failed edit is tried again, and a deleted comment is written anew", async () => {
    await published(slow, env);
    github.interrupt("PATCH", refusal(502, "Bad Gateway"));
    await published(pass, env);
    assert.match(ours()[0].body, /1 passed/);
    github.interrupt("PATCH", refusal(404, "Not Found"));
    await published(pass, env);
    assert.equal(ours().length, 2);
  });

  it("a refusal says what to do, and the summary is written all the same", async () => {
    await refused(slow, { ...env, GITHUB_TOKEN: TOKENS.readOnly }, /`pull-requests: write`/);
    await refused(slow, { ...env, GITHUB_TOKEN: "expired" }, /401 \(Bad credentials\)/);
    await refused(slow, { ...env, GITHUB_TOKEN: "" }, /GITHUB_TOKEN is not set/);
    const fork = github.pullRequest({ number: 7, ...COMMITS, fork: true });
    await refused(slow, fork, /workflow_run/);
    assert.match(readFileSync(fork.GITHUB_STEP_SUMMARY, "utf8"), /physics/);
  });

  it("the summary leaves room for what the step wrote before", async () => {
    writeFileSync(env.GITHUB_STEP_SUMMARY, "x".repeat(2 ** 20 - 5000));
    await published(jobOf(Array(50).fill(slow.benchmarks[0])), env);
    const summary = readFileSync(env.GITHUB_STEP_SUMMARY);
    assert.ok(summary.length <= 2 ** 20 && summary.includes("50 regressed"));
  });

  it("a workflow_run job comments for a fork, and trusts little of its file", async () => {
    github.pullRequest({ number: 7, ...COMMITS, fork: true });
    github.pullRequest({ number: 8, ...COMMITS, head: COMMITS.base });
    const run = {
      event: "pull_request",
      head_sha: COMMITS.head,
      head_branch: "topic",
      head_repository: { full_name: FORK },
    };
    const relay = github.environment("workflow_run", { workflow_run: run });
    const lures = { link: "https://lure.example/", reproduce: "framegate ci ; sh lure" };
    await refused({ ...slow, pull_request: "8" }, relay, /not what the triggering run built/);
    await refused({ ...slow, pull_request: "../7" }, relay, /names no pull request/);
    await published(jobOf([{ ...slow.benchmarks[0], ...lures }]), relay);
    assert.deepEqual([ours().length, github.statuses], [1, []]);
    assert.match(ours()[0].body, /reported by the pull request's own run[^]*physics/);
    assert.doesNotMatch(ours()[0].body, /lure/);
  });
});

describe("on GitLab", () => {
  let gitlab, env;
  beforeEach(async () => {
    gitlab = await lab.startGitLab();
    env = gitlab.mergeRequest({ number: 7, head: COMMITS.merge });
  });
  afterEach(() => gitlab.stop());

  it("the note is found across pages and through throttling, and edited", async () => {
    await published(slow, env);
    const [note] = gitlab.notes;
    for (let i = 0; i < 230; i++) gitlab.addNote(7, lab.USERS.stranger, note.body);
    gitlab.interrupt("PUT", refusal(429, "Retry later", { "retry-after": 1 }));
    await published(pass, env);
    assert.equal(gitlab.notes.length, 231);
    assert.match(note.body, /1 passed/);
  });

  it("the job of an earlier push does not replace the latest one's note", async () => {
    await published(slow, env);
    gitlab.heads[7] = COMMITS.merge;
    await published(pass, { ...env, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: COMMITS.head });
    assert.deepEqual(
      gitlab.notes.map(({ body }) => /1 regressed/.test(body)),
      [true],
    );
  });

  it("a token that cannot write is named", async () => {
    await refused(slow, { ...env, GITLAB_TOKEN: lab.TOKENS.job }, /CI_JOB_TOKEN cannot write/);
    await refused(slow, { ...env, GITLAB_TOKEN: lab.TOKENS.readApi }, /needs the api scope/);
    assert.deepEqual(gitlab.notes, []);
  });
});
