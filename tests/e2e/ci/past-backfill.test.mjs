// What backfill files a commit as, and what it says of one that fails.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { startCollector } from "../support/collector.mjs";
import { change, config, game, historyOf } from "./histories.mjs";

describe("backfill", () => {
  let collector;
  before(async () => (collector = await startCollector()));
  after(() => collector.stop());

  it("shows each failure's output once, and mentions the overlay", async () => {
    const { repo, text } = await historyOf(collector, "failures");
    const unlinked = { "game.c": "int absent(void); int main(void) { return absent(); }" };
    for (const files of [unlinked, {}, { "game.c": "#error unfinished" }])
      await repo.commit("Change", files);
    const { code, stdout, stderr } = await text("backfill", "HEAD~3..");
    assert.equal(code, 2);
    assert.match(stdout, /absent[^]*\[2\/3\][^]*as above[^]*\[3\/3\][^]*unfinished/);
    assert.equal(stdout.match(/undefined/g).length, 1);
    assert.match(stderr, /list its files under "overlay"/);
  });

  it("keeps each commit's version, or else the working tree's", async () => {
    const { repo, project, json } = await historyOf(collector, "versions");
    const commits = [
      await repo.commit("Without a version"),
      await repo.commit("More work", { ...game(2000), ...(await config("", "version: 2")) }),
      await repo.commit("Spoil the file", { "framegate.yml": "[" }),
    ];
    repo.write(await config("", "version: 3"));
    const { jobs } = await json("backfill", "HEAD~3..");
    assert.deepEqual(jobs.map(change), [undefined, undefined, undefined]);
    const { submissions } = await project.get("/submissions");
    const versionOf = (commit) =>
      submissions.find((each) => each.commit === commit).benchmark_version ?? null;
    assert.deepEqual(commits.map(versionOf), [null, "2", "3"]);
  });

  it("files what the main branch lacks under the branch that has it", async () => {
    const { repo, project, json } = await historyOf(
      collector,
      "branches",
      await config("adjusted: false"),
    );
    const landed = await repo.commit("Land");
    await repo.git("switch", "--quiet", "--create", "topic");
    const proposed = await repo.commit("Propose");
    await repo.git("switch", "--quiet", "main");
    const branches = async (...args) =>
      (await json("backfill", ...args)).jobs.map(({ branch }) => branch ?? null);
    assert.deepEqual(await branches(`${repo.first}..${proposed}`), [null, "topic"]);
    assert.deepEqual((await project.trend()).commit, [landed]);

    await repo.git("branch", "copy", "topic");
    assert.deepEqual(await branches("main..topic"), ["topic"]);
    const refusal = async () => (await json("backfill", `main..${proposed}`)).error.message;
    assert.match(await refusal(), /it is on copy and topic; name its branch with --branch/);
    await repo.git("branch", "-D", "copy", "topic");
    assert.match(await refusal(), /it is on no other; name its branch with --branch/);
    assert.deepEqual(await branches(`main..${proposed}`, "--branch=topic"), ["topic"]);

    await repo.git("remote", "add", "origin", repo.folder);
    await repo.git("update-ref", "refs/remotes/origin/main", proposed);
    await repo.commit("Never pushed");
    assert.match((await json("backfill", "HEAD~1..")).error.message, /have diverged/);
  });
});
