// One job on several machines. The commands are those of docs/examples.
import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, describe, it } from "node:test";

import { projectOf } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { FORK, startGitHub } from "../support/github.mjs";
import { startGitLab } from "../support/gitlab.mjs";
import { execute, framegate, framegateJson, root, sanitized } from "../support/programs.mjs";
import { branchOf, checkout, ci, pullRequestJob, push } from "./jobs.mjs";
import { example, gitlabScripts, NAMES, sixBenchmarks } from "./many.mjs";
import { frames, recordedGame } from "./recorded-game.mjs";

const PATH = `${dirname(sanitized("framegate"))}:${process.env.PATH}`;
const OWNERS = `owners:
  '@example/physics': { blocks: physics }
  '@example/levels': { benchmarks: '*' }
`;

const action = (INPUT_COMMAND, cwd, env) =>
  execute("bash", [join(root, "runner/action/run.sh")], {
    cwd,
    env: { ...env, PATH, INPUT_COMMAND },
  });

describe("six benchmarks as three shards", () => {
  const [measure, merge] = [...example("frames-shards.yml").matchAll(/command: (.*)/g)].map(
    ([, command]) => command,
  );
  const cwd = temporaryFolder();
  const shard = (number) => join(cwd, "shards", `framegate-shard-${number}`);
  const saved = (folder) => JSON.parse(readFileSync(join(folder, "report.json")));
  let github, origin, job;
  before(async () => {
    github = await startGitHub();
    origin = await gameRepo(sixBenchmarks(OWNERS));
    const own = sixBenchmarks("owners: { '@example/other': { blocks: '*' } }\n")["framegate.yml"];
    await push(origin, "topic", "Add fog", { "port.csv": frames(12), "framegate.yml": own });
    job = await pullRequestJob(github, origin, { number: 7, branch: "topic" });
  });
  after(() => github.stop());

  it("are split alike with a collector, with one that is down and with none", async () => {
    const collector = await startCollector();
    const project = projectOf(collector, "game");
    await project.must("PUT", "", { body: {} });
    const online = collector.environment("game", (await project.token("pull_request")).token);
    const exits = [];
    for (const number of [1, 2, 3]) {
      const repo = await checkout(origin, job.merge);
      const command = measure.replace(/\$.*\/.*/, `${number}/3`);
      const env = { ...repo.env, ...job.env, ...(number < 3 && online) };
      exits.push((await action(command, repo.folder, env)).code);
      cpSync(join(repo.folder, "framegate-results"), shard(number), { recursive: true });
      if (number > 1) continue;
      const [{ id }] = (await project.get("/comparisons")).comparisons;
      const { policy } = await project.get(`/comparisons/${id}`).finally(collector.stop);
      assert.equal(policy.job_benchmarks, 6);
    }
    assert.deepEqual(exits, [1, 0, 0]);
    assert.deepEqual(
      [1, 2, 3].map((number) =>
        saved(shard(number))
          .benchmarks.map((it) => it.benchmark)
          .join(),
      ),
      ["city,port", "cave,race", "menu,snow"],
    );
    assert.deepEqual([github.comments, github.statuses], [[], []]);
  });

  it("give one comment and one status, and mention only the base's owners", async () => {
    const { code, stderr } = await action(merge, cwd, job.env);
    assert.equal(code, 1, stderr);
    assert.deepEqual(
      github.statuses.map(({ sha, state }) => [sha, state]),
      [[job.head, "failure"]],
    );
    assert.equal(github.comments.length, 1);
    const { body } = github.comments[0];
    assert.match(body, /framegate: 1 regressed, 5 passed\n/);
    assert.deepEqual(body.replace(/`[^`]*`/g, "").match(/@\S+/g), ["@example/physics"]);
    const { benchmarks } = saved(join(cwd, "framegate-results"));
    assert.deepEqual(benchmarks.map((it) => it.benchmark).sort(), [...NAMES].sort());
  });

  it("mention nobody when a fork's report is passed on", async () => {
    github.pulls[7].head.repo.full_name = FORK;
    const head_repository = { full_name: FORK };
    const run = {
      event: "pull_request",
      head_sha: job.head,
      head_branch: "topic",
      head_repository,
    };
    const env = github.environment("workflow_run", { workflow_run: run });
    const relayed = await action("report framegate-results/report.json --publish", cwd, env);
    assert.equal(relayed.code, 0, relayed.stderr);
    assert.match(github.comments.pop().body, /\*\*Owners:\*\* `example\/physics`\n/);
  });

  it("leave a single report's exit code as it was, and do not publish one shard", async () => {
    const file = join(shard(1), "report.json");
    const shown = await framegate(["report", file]);
    assert.equal(shown.code, 0);
    assert.match(shown.stdout, /1 regressed, 1 passed in shard 1 of 3/);
    for (const [args, message] of [
      [[file, "--publish"], /this is one shard of a job/],
      [[file, shard(2)], /is a file; to merge shards/],
      [["shards", "--out", "shards"], /holds shards/],
      [["shards", "--out", shard(2)], /holds shards/],
    ]) {
      const { code, stderr } = await framegate(["report", ...args], { cwd, env: job.env });
      assert.equal(code, 2);
      assert.match(stderr, message);
    }
  });

  it("can be merged again into a folder beside them", async () => {
    const folder = temporaryFolder();
    cpSync(join(cwd, "shards"), folder, { recursive: true });
    for (const time of ["first", "second"]) {
      const { code, stdout, stderr } = await framegate(["report", ".", "--out", "merged"], {
        cwd: folder,
      });
      assert.equal(code, 1, `${time}: ${stdout}${stderr}`);
      assert.equal(saved(join(folder, "merged")).benchmarks.length, NAMES.length);
    }
  });

  it("never pass with one that is doubled, stale, damaged or missing", async () => {
    async function refused(command, message, variables) {
      assert.equal((await action(command, cwd, { ...job.env, ...variables })).code, 2);
      assert.deepEqual([github.comments.length, github.statuses.at(-1).state], [1, "error"]);
      assert.match(github.comments[0].body.replaceAll("`", ""), message);
    }
    await refused(`report shards ${shard(2)}`, /shard 2 came twice/);
    await refused(merge, /not of the commit that this pipeline builds/, {
      GITHUB_SHA: origin.first,
    });
    writeFileSync(join(shard(1), "report.json"), "{");
    await refused(merge, /shard-1\/report.json: /);
    rmSync(shard(1), { recursive: true });
    await refused(merge, /shard 1\/3[^]*had to measure city[^]*port/);
    rmSync(join(cwd, "shards"), { recursive: true });
    await refused(merge, /shards is no folder with a shard's report/);
  });

  it("give one note on GitLab", async (t) => {
    const gitlab = await startGitLab();
    t.after(gitlab.stop);
    const repo = await origin.clone("--branch=topic");
    const request = gitlab.mergeRequest({ number: 4, head: job.head, base: origin.first });
    const run = (script, variables) =>
      execute("sh", ["-c", script], {
        cwd: repo.folder,
        env: { ...repo.env, ...request, ...variables, PATH },
      });
    const [part, whole] = gitlabScripts("gitlab-ci-shards.yml", "script");
    for (const CI_NODE_INDEX of ["1", "2", "3"]) {
      await run(part, {
        CI_NODE_INDEX,
        CI_NODE_TOTAL: "3",
        CI_JOB_NAME: `shard ${CI_NODE_INDEX}/3`,
      });
    }
    assert.equal((await run(whole)).code, 1);
    assert.equal(gitlab.notes.length, 1);
    assert.match(gitlab.notes[0].body, /1 regressed, 5 passed[^]*Owners:\*\* @example\/physics/);
  });
});

it("passes with more shards than benchmarks, and keeps a pin with its benchmark", async () => {
  const repo = await branchOf(recordedGame("pin: { revision: main, threshold: 5 }\n"));
  await repo.commit("Add fog", { "fog.txt": "" });
  const out = temporaryFolder();
  for (const number of ["1", "2"]) {
    await ci(repo, 0, { args: ["--shard", `${number}/2`, "--out", join(out, number)] });
  }
  const { code, json } = await framegateJson(["report", out]);
  assert.deepEqual([code, json.benchmarks.map(({ against }) => against)], [0, ["base", "pin"]]);
  assert.equal((await framegate(["report", out, "--commit", repo.first])).code, 2);
  assert.equal((await framegate(["report", out, "--commit", json.commit])).code, 0);
  await repo.commit("Move on");
  assert.equal((await framegate(["report", out], { cwd: repo.folder })).code, 2);
  for (const wrong of ["0/2", "3/2", "2", "a/b", "1/1001"]) {
    assert.match((await ci(repo, 2, { args: ["--shard", wrong] })).error.message, /as in 2\/6/);
  }
});

it("names the owners of a block that breaks a rule in a level frame", async () => {
  const capture = (ms) => ({ "city.csv": `frame_ms,physics_ms\n${`9,${ms}\n`.repeat(30)}` });
  const rule = "    rules: { block: physics, threshold: 10% }\n";
  const repo = await branchOf({ ...recordedGame(OWNERS, rule), ...capture(2) });
  await repo.commit("Solve more contacts", capture(3));
  assert.deepEqual((await ci(repo, 1)).benchmarks[0].owners, ["@example/physics"]);
});

it("balances by the base's lengths", async () => {
  const repo = await branchOf(sixBenchmarks("length: 10s\n", { race: "    length: 1m\n" }));
  await repo.commit("Drop the lengths", sixBenchmarks());
  const { measures } = await ci(repo, 0, { args: ["--dry-run", "--shard", "1/2"] });
  assert.deepEqual(measures.length, 1);
  assert.match(measures[0], /^race/);
});

it("mentions nobody where head's own file is the gate", async () => {
  const repo = await branchOf({ ...recordedGame(), "framegate.yml": "broken" });
  await repo.commit("Repair it", { ...recordedGame(OWNERS), "city.csv": frames(12) });
  assert.equal((await ci(repo, 1)).benchmarks[0].owners, undefined);
});

it("merges what shards measured and skipped into one comment, for the owners", async (t) => {
  const gitlab = await startGitLab();
  t.after(gitlab.stop);
  const repo = await branchOf(
    sixBenchmarks("paths: game.c\nowners: { '@example/physics': { blocks: physics } }\n"),
  );
  const head = await repo.commit("Add fog", { "port.csv": frames(12) });
  const env = gitlab.mergeRequest({ number: 4, head, base: repo.first });
  const out = temporaryFolder();
  await ci(repo, 1, { env, args: ["--shard", "1/2", "--out", join(out, "1")] });
  await ci(repo, 0, { env, args: ["--shard", "2/2", "--out", join(out, "2")] });
  assert.deepEqual(gitlab.notes, []);

  assert.equal((await framegate(["report", out], { env })).code, 1);
  assert.equal(gitlab.notes.length, 1);
  assert.match(gitlab.notes[0].body, /1 regressed, 5 skipped\n[^]*Owners:\*\* @example\/physics\n/);
});
