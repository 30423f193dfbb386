// History as the runner makes it, of a game on a clock of its own. $LOAD stands in for the machine.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { fgrun, projectOf } from "../collector/fixtures.mjs";
import { settledFindings } from "../collector/histories.mjs";
import { clockedSource, withProbe } from "../support/clocked-game.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";
import { ci, codes } from "./jobs.mjs";

const game = (microseconds, first = "") => ({
  "game.c": clockedSource(`${microseconds} * atoi(getenv("LOAD"))`, first),
});

async function config(more = "", name = "city:") {
  const build = `cc game.c ${await withProbe()} -o game`;
  const rest = `binary: game\nruns: 2\ncache_ignore: [LOAD, NEEDS]\n${more}\nbenchmarks:\n  ${name}\n    command: ./game\n`;
  return { "framegate.yml": `build: ${build}\n${rest}` };
}

describe("adjusted history", () => {
  let collector;
  before(async () => (collector = await startCollector()));
  after(() => collector.stop());

  const rounded = ({ value }) => value.map((ms) => ms && Number(ms.toFixed(3)));
  async function start(slug, files) {
    const repo = await gameRepo({ ...game(1000), ...(await config()), ...files });
    const project = projectOf(collector, slug);
    const env = (more) => ({ ...repo.env, ...collector.environment(slug), LOAD: "1", ...more });
    return {
      repo,
      project,
      record: (more) => ci(repo, 0, { args: ["--history"], env: env(more) }),
      run: (args, more) => framegateJson(args, { cwd: repo.folder, env: env(more) }),
      adjusted: async () => rounded(await project.trend("metric=adjusted_mean_ms")),
    };
  }

  it("is level under a changing load, with a finding at a step's own commit", async () => {
    const { repo, project, record, adjusted } = await start("level");
    await record();
    await repo.commit("Tell a story");
    await record({ LOAD: "3" });
    const slow = await repo.commit("Add <fog>", game(1100));
    const [{ measured }] = (await record({ LOAD: "2" })).benchmarks;
    assert.deepEqual(
      [measured.reference.commit, Math.round(measured.step.change_pct)],
      [repo.first, 10],
    );

    const trend = await project.trend("details=true");
    assert.deepEqual(
      [await adjusted(), rounded(trend)],
      [
        [2, 2, 2.2],
        [1, 3, 2.2],
      ],
    );
    assert.deepEqual(
      [trend.subject[2], trend.author[2], trend.same_binary],
      ["Add <fog>", "Test", [1]],
    );
    assert.ok(Date.now() - Date.parse(trend.date[2]) < 600_000);
    const findings = await settledFindings(project);
    assert.deepEqual(
      findings.map(({ commit, culprit }) => [commit, culprit.path]),
      [[slow, "update"]],
    );
  });

  it("moves the reference when it is far off, bridges one that breaks, and marks what is left", async () => {
    const needing = (need, microseconds) =>
      game(microseconds, `if (getenv("NEEDS") && atoi(getenv("NEEDS")) > ${need}) return 1;`);
    const { repo, project, record, adjusted } = await start("bridge");
    await record();
    const references = [];
    const land = async (files, env) => {
      const commit = await repo.commit("Change", files);
      const job = await record(env);
      references.push([job.benchmarks[0].measured.reference?.commit, ...codes(job)]);
      return commit;
    };
    const far = await land(needing(0, 2000), { LOAD: "2" });
    const able = await land(needing(1, 2100), { LOAD: "3" });
    await land(needing(1, 2100), { LOAD: "4", NEEDS: "1" });
    await land(needing(2, 2100), { LOAD: "2", NEEDS: "2" });
    assert.deepEqual(references, [
      [repo.first],
      [far],
      [able, "new_reference"],
      [undefined, "new_reference"],
    ]);
    assert.deepEqual(await adjusted(), [2.5, 5, 5.25, 5.25, 4.2]);
    const { breaks } = await project.trend("metric=adjusted_mean_ms");
    assert.deepEqual(breaks, [{ index: 4, changed: ["reference"], solo_change_pct: -50 }]);
  });

  it("keeps the solo times where it is off or cannot work, and goes on under a new name", async () => {
    const { repo, project, record, adjusted } = await start("solo");
    await record();
    await repo.commit("Save time", await config("adjusted: false"));
    assert.deepEqual(codes(await record()), []);
    await repo.commit("Hurry", await config("max_time: 0.001s"));
    assert.deepEqual(codes(await record()), ["not_adjusted"]);
    await repo.commit("Rename", await config("", "town:\n    renamed_from: city"));
    await record({ LOAD: "2" });
    assert.deepEqual(await adjusted(), [1.5, 1, 1, 1.5]);
    assert.deepEqual((await project.trend("metric=adjusted_mean_ms")).solo, [1, 2]);
    assert.deepEqual(
      (await project.get("/tracks")).tracks.map(({ benchmark }) => benchmark),
      ["town"],
    );
  });

  it("back-fills past a broken commit, joins what was there, and resumes", async () => {
    const { repo, project, record, run, adjusted } = await start("past");
    for (const files of [{}, { "game.c": "broken" }, game(1000), game(1200), {}])
      await repo.commit("Change", files);
    await record({ LOAD: "5" });
    const backfill = async (...args) => {
      const { code, json } = await run(["backfill", "HEAD~5..HEAD", ...args]);
      return [code, json.measured, json.already_measured, json.failed];
    };
    assert.deepEqual(await backfill("--every=2"), [0, 3, 0, 0]);
    assert.deepEqual(await adjusted(), [1, 1, 1.2]);
    assert.deepEqual(await backfill(), [0, 1, 3, 1]);
    assert.deepEqual(await adjusted(), [1, 1, 1.2, 1.2]);
    assert.deepEqual(
      (await settledFindings(project)).map(({ commit }) => commit),
      [await repo.git("rev-parse", "HEAD~1")],
    );
    assert.equal(await repo.git("status", "--porcelain"), "");

    const refusals = [
      [["HEAD"], {}, /FROM\.\.TO/],
      [["HEAD..HEAD~1"], {}, /older revision first/],
      [["HEAD~1.."], { FRAMEGATE_TOKEN: "wrong" }, /FRAMEGATE_TOKEN/],
    ];
    for (const [args, env, message] of refusals)
      assert.match((await run(["backfill", ...args], env)).json.error.message, message);
  });

  it("takes an upload's order from git, however its commits are written", async () => {
    const { repo, project } = await start("by-hand");
    const commits = [];
    for (let number = 0; number < 8; number++) commits.push(await repo.commit(`Change ${number}`));
    await repo.git("tag", "v1", commits[4]);
    const written = [commits[0], `${commits[2].slice(0, 30)}`, "v1", commits[7]];
    const runs = temporaryFolder({ "1.fgrun": fgrun() });
    for (const index of [3, 1, 0, 2]) {
      const args = ["upload", runs, "--benchmark=city", `--commit=${written[index]}`];
      const env = { ...repo.env, ...collector.environment("by-hand") };
      assert.equal((await framegate(args, { cwd: repo.folder, env })).code, 0);
    }
    const { commit, ordered, subject } = await project.trend("details=true");
    assert.deepEqual([commit, ordered, subject[2]], [written, true, "Change 4"]);
  });

  it("reads a counter alike in history and in bisect, which can follow it", async () => {
    const counting = (value) => ({
      "game.c": game(1000)["game.c"].replace(
        "FG_END();",
        `FG_END(); if (frame % 2) FG_COUNTER("loads", ${value});`,
      ),
    });
    const { repo, project, record, run } = await start("counted", counting(80));
    await repo.commit("Nothing");
    const guilty = await repo.commit("Load less", counting(50));
    await repo.commit("Nothing");
    await record();
    const [{ id }] = (await project.get("/submissions")).submissions;
    const [{ mean }] = (await project.get(`/submissions/${id}`)).counters;

    const { json } = await run(["bisect", repo.first, "HEAD", "--counter=loads"]);
    assert.deepEqual(
      [json.culprit.commit, json.metric, json.closest.counters[0].head, mean],
      [guilty, "counter", 50, 50],
    );
    assert.equal(
      (await run(["bisect", guilty, "HEAD", "--counter=loads"])).json.outcome,
      "no_regression",
    );
    assert.match(
      (await run(["bisect", guilty, "HEAD", "--counter=load"])).json.error.message,
      /counter called "load"/,
    );
  });
});
