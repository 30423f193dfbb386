// A project's life on GitHub, with a real game, repository and collector. Each step builds on the last.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { projectOf } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";
import { gameRepo, gameSource } from "../support/game-repo.mjs";
import { startGitHub } from "../support/github.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";
import {
  checkout,
  ci,
  codes,
  pullRequestJob,
  push,
  queueJob,
  queueRef,
  trialMerge,
} from "./jobs.mjs";

const slow = { "game.c": gameSource({ physics: 3000 }) };

describe("framegate ci with a collector", () => {
  let collector, github, origin, project, writer, contributor, slowJob;
  const commentsOn = (number) => github.comments.filter((comment) => comment.number === number);
  const gate = ({ repo, env }, code) => ci(repo, code, { env: { ...env, ...contributor } });
  const open = (facts) => pullRequestJob(github, origin, facts);

  before(async () => {
    [collector, github, origin] = await Promise.all([startCollector(), startGitHub(), gameRepo()]);
    project = projectOf(collector, "game");
    await project.must("PUT", "", { body: {} });
    const holder = async (scope) =>
      collector.environment("game", (await project.token(scope)).token);
    [writer, contributor] = [await holder("write"), await holder("pull_request")];
  });
  after(() => Promise.all([collector.stop(), github.stop()]));

  it("files the main branch as history, and fails if that is refused", async () => {
    const commit = await origin.commit("Add rain", { "rain.txt": "" });
    const job = { repo: await checkout(origin, "main"), env: github.push({ commit }) };
    assert.match((await gate(job, 2)).error.message, /cannot write history/);
    await ci(job.repo, 0, { env: { ...job.env, ...writer } });
    const trend = await project.trend();
    assert.deepEqual([trend.commit, trend.runs], [[commit], [3]]);
  });

  it("passes a clean pull request, and leaves the checkout as it was", async () => {
    await push(origin, "clean", "Add fog", { "fog.txt": "" });
    const job = await open({ number: 1, branch: "clean" });
    const report = await gate(job, 0);
    assert.equal(report.verdict, "pass", report.benchmarks[0].result.reason);
    assert.equal(await job.repo.git("status", "--porcelain"), "");
    assert.equal(await job.repo.git("rev-parse", "HEAD"), job.merge);

    const saved = (name) => readFileSync(join(job.repo.folder, "framegate-results", name), "utf8");
    assert.deepEqual(JSON.parse(saved("report.json")), report);
    assert.match(saved("report.md"), /city/);
    assert.match(saved("junit.xml"), /<testcase /);
  });

  it("fails a slow one, with one comment that names the block", async () => {
    await push(origin, "slow", "Solve more contacts", slow);
    const job = await open({ number: 2, branch: "slow" });
    const [entry] = (await gate(job, 1)).benchmarks;
    assert.equal(entry.result.blocks[0].path, "update/physics");
    assert.equal(commentsOn(2).length, 1);
    assert.match(commentsOn(2)[0].body, /update\/physics/);
    assert.ok(commentsOn(2)[0].body.includes(entry.link));
    const { sha, state } = github.statuses.at(-1);
    assert.deepEqual([sha, state], [job.head, "failure"]);
  });

  it("still fails its second push, and updates that comment", async () => {
    const earlier = { ...commentsOn(2)[0] };
    await push(origin, "slow", "Explain the contacts", { "notes.txt": "" });
    slowJob = await open({ number: 2, branch: "slow" });
    assert.equal((await gate(slowJob, 1)).base_commit, await origin.git("rev-parse", "main"));
    assert.deepEqual(
      commentsOn(2).map(({ id }) => id),
      [earlier.id],
    );
    assert.notEqual(commentsOn(2)[0].body, earlier.body);
  });

  it("turns it green once it is accepted, in the merge queue too", async () => {
    const terms = ["--pull-request", "2", "--benchmark", "city", "--reason", "Stacks stand still"];
    const accept = async (size, env) =>
      (await framegate(["accept", ...terms, "--up-to", size], { env })).code;
    assert.equal(await accept("9000", contributor), 2);
    assert.equal(await accept("60", writer), 0);
    assert.match((await gate(slowJob, 1)).benchmarks[0].result.reason, /Only 60% was accepted/);

    assert.equal(await accept("9000", writer), 0);
    const report = await gate(slowJob, 0);
    assert.equal(report.verdict, "pass", report.benchmarks[0].result.reason);
    assert.equal(commentsOn(2).length, 1);
    assert.match(commentsOn(2)[0].body, /Stacks stand still/);
    assert.equal(github.statuses.at(-1).state, "success");

    const base = await origin.git("rev-parse", "main");
    await trialMerge(origin, "slow", queueRef(2, base));
    await gate(await queueJob(github, origin, 2, base), 0);
    assert.equal((await project.trend()).commit.length, 1);
  });

  it("gives a fork its verdict without any token, and uploads it later, once", async () => {
    const { repo, env } = await open({ number: 3, branch: "slow", fork: true });
    const report = await ci(repo, 1, { env: { ...env, ...contributor, FRAMEGATE_TOKEN: "" } });
    assert.deepEqual(codes(report), ["not_uploaded"]);
    assert.match(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8"), /update\/physics/);
    assert.deepEqual(commentsOn(3), []);

    const upload = () =>
      framegateJson(["upload", "--saved", "framegate-results"], {
        cwd: repo.folder,
        env: contributor,
      });
    const { stored } = (await upload()).json;
    assert.equal(stored[0].verdict, "regression");
    assert.deepEqual((await upload()).json.stored, stored);
    assert.equal((await project.get("/comparisons?pull_request=3")).comparisons.length, 1);
  });

  it("lets bisect find a slow commit among 16 that went past the gate", async () => {
    const good = await origin.git("rev-parse", "main");
    const commits = [];
    for (let i = 0; i < 16; i++) {
      commits.push(await origin.commit(`Change ${i}`, i === 10 ? slow : {}));
    }
    const repo = await checkout(origin, "main");
    const env = { ...repo.env, ...github.push({ commit: commits.at(-1) }) };
    const { code, json } = await framegateJson(["bisect", good, "HEAD"], { cwd: repo.folder, env });
    assert.deepEqual([code, json.culprit?.commit], [0, commits[10]], JSON.stringify(json));
    assert.equal(json.closest.blocks[0].path, "update/physics");
  });
});
