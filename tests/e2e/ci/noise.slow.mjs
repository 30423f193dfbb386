// Who remembers noise, and who may teach it. The game's pairs take 18 s on a clock of its own.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { assertRefused } from "../collector/fixtures.mjs";
import { builtFolder, clockedSource } from "../support/clocked-game.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { startGitHub } from "../support/github.mjs";
import { framegateJson } from "../support/programs.mjs";
import { config, game, historyOf } from "./histories.mjs";
import { ci, pullRequestJob, push } from "./jobs.mjs";

const [SHORT_US, LONG_US] = [80_000, 300_000];
const summary = (result) => [result.verdict, result.head.runs, result.remembered_pairs];

describe("remembered noise", () => {
  let collector, github;
  before(async () => ([collector, github] = await Promise.all([startCollector(), startGitHub()])));
  after(() => Promise.all([collector.stop(), github.stop()]));

  it("shortens ab on long runs, and is learnt anew if it is damaged", async () => {
    const source = { "game.c": clockedSource("atoi(argv[1])") };
    const cwd = await builtFolder(source, "cc game.c $PROBE -o game");
    const env = { FRAMEGATE_CACHE: temporaryFolder() };
    const run = (base, head, ...more) =>
      framegateJson(
        ["ab", `--base=./game ${base}`, `--head=./game ${head}`, "--explain=never", ...more],
        { cwd, env },
      );
    const ab = async (...args) => summary((await run(...args)).json);

    await ab(SHORT_US, SHORT_US);
    assert.equal((await run(SHORT_US, SHORT_US)).json.remembered_pairs, 0);
    assert.deepEqual(await ab(LONG_US, LONG_US), ["pass", 6, 0]);
    // The shut-down goes by the real clock, so this threshold leaves room for a busy machine.
    const early = ["--min-pairs=2", "--threshold=50"];
    assert.deepEqual(await ab(LONG_US, LONG_US, ...early), ["pass", 2, 6]);
    assert.deepEqual(await ab(LONG_US, 1.05 * LONG_US), ["regression", 2, 6]);
    assert.deepEqual(await ab(LONG_US, LONG_US), ["pass", 6, 0]);

    const records = join(env.FRAMEGATE_CACHE, "records");
    writeFileSync(join(records, readdirSync(records)[0]), '{"records":[{"pairs":6}]}');
    const { json, stderr } = await run(LONG_US, LONG_US);
    assert.match(stderr, /is damaged, so the noise is learnt anew/);
    assert.deepEqual(summary(json), ["pass", 6, 0]);
    assert.deepEqual(await ab(LONG_US, 1.05 * LONG_US), ["regression", 2, 6]);
  });

  async function start(slug) {
    const files = { ...game(LONG_US), ...(await config("machine: rig\nexplain: never")) };
    const { repo, project } = await historyOf(collector, slug, files);
    await project.must("PUT", "", { body: {} });
    const records = async () => (await project.get("/noise?benchmark=city&machine=rig")).records;
    return { repo, project, records };
  }

  it("is taught to the collector by the main branch alone", async () => {
    const { repo, project, records } = await start("taught");
    const env = collector.environment("taught");
    await ci(repo, 0, { env, args: ["--history"] });
    await repo.commit("Tell a story");
    await ci(repo, 0, { env, args: ["--history", "--branch", "release"] });
    assert.deepEqual(await records(), []);
    await repo.commit("Tell another");
    await ci(repo, 0, { env, args: ["--history"] });
    const taught = await records();
    assert.equal(taught.length, 1);

    await push(repo, "slow", "Add fog", game(1.05 * LONG_US));
    const job = await pullRequestJob(github, repo, { number: 9, branch: "slow" });
    const { token } = await project.token("pull_request");
    const elsewhere = {
      ...collector.environment("taught", token),
      FRAMEGATE_CACHE: temporaryFolder(),
    };
    const [{ result }] = (await ci(job.repo, 1, { env: { ...job.env, ...elsewhere } })).benchmarks;
    assert.deepEqual(summary(result), ["regression", 2, 6]);
    assert.equal((await project.get("/comparisons")).comparisons.length, 1);

    const put = (body, as) =>
      project.api("PUT", "/noise?benchmark=city&machine=rig", { body, ...as });
    assertRefused(await put({ records: [] }, { token }), 403, /write/);
    assertRefused(await put({ records: [{ ...taught[0], pairs: 2 }] }), 400, /record 1/);
    assert.deepEqual(await records(), taught);
  });

  for (const [key, edit] of [
    ["version", (text) => text.replace("./game,", "./game, version: '2',")],
    ["command", (text) => text.replace("./game,", "./game --fog,")],
  ]) {
    it(`is learnt afresh once the benchmark has another ${key}`, async () => {
      const { repo, records } = await start(key);
      const env = { ...collector.environment(key), FRAMEGATE_CACHE: temporaryFolder() };
      const record = async (...commit) => {
        await repo.commit(...commit);
        await ci(repo, 0, { env, args: ["--history"] });
      };
      const pairsOfSlowChange = async (branch) => {
        await push(repo, branch, "Add fog", game(1.05 * LONG_US));
        const job = await pullRequestJob(github, repo, { number: 9, branch });
        const pairs = async () =>
          (await ci(job.repo, 1, { env: { ...job.env, ...env } })).benchmarks[0].result.head.runs;
        return [await pairs(), await pairs()];
      };
      await record("Begin");
      await record("Tell a story");
      const [taught] = await records();

      const file = readFileSync(join(repo.folder, "framegate.yml"), "utf8");
      await repo.commit("Change the benchmark", { "framegate.yml": edit(file) });
      assert.deepEqual(await pairsOfSlowChange("slow"), [6, 2]);

      await record("Tell another");
      await record("Tell a third");
      assert.ok((await records()).every(({ made_at_s }) => made_at_s > taught.made_at_s));
    });
  }

  it("passes after the pairs that the gate asks for", async () => {
    const files = { ...game(LONG_US), ...(await config("min_pairs: 2", "threshold: 50")) };
    const { repo } = await historyOf(collector, "asking", files);
    await push(repo, "story", "Tell a story", { "story.txt": "Once" });
    const job = await pullRequestJob(github, repo, { number: 9, branch: "story" });
    const judged = async () => summary((await ci(job.repo, 0, job)).benchmarks[0].result);
    assert.deepEqual(await judged(), ["pass", 6, 0]);
    assert.deepEqual(await judged(), ["pass", 2, 6]);
  });

  it("is taught to the cache by a pull request, but not by a fork's", async () => {
    const { repo } = await start("cached");
    await push(repo, "slow", "Add fog", game(1.05 * LONG_US));
    const pairsOfTwoJobs = async (fork) => {
      const job = await pullRequestJob(github, repo, { number: 9, branch: "slow", fork });
      const env = { ...job.env, FRAMEGATE_CACHE: temporaryFolder() };
      const pairs = async () => (await ci(job.repo, 1, { env })).benchmarks[0].result.head.runs;
      return [await pairs(), await pairs()];
    };
    assert.deepEqual(await pairsOfTwoJobs(false), [6, 2]);
    assert.deepEqual(await pairsOfTwoJobs(true), [6, 6]);
  });
});
