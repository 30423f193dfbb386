// References that can no longer stand for the benchmark, or no longer be had.
import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { builtFolder, clockedSource } from "../support/clocked-game.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson } from "../support/programs.mjs";
import { change, game, historyOf } from "./histories.mjs";
import { codes } from "./jobs.mjs";

describe("a reference", () => {
  let collector;
  before(async () => (collector = await startCollector()));
  after(() => collector.stop());

  async function backfill(slug, games) {
    const { repo, json } = await historyOf(collector, slug);
    for (const files of games) await repo.commit("Change", files);
    return (await json("backfill", `${repo.first}..`)).jobs;
  }

  it("is replaced when the benchmark grows longer or shorter", async () => {
    const later = "(frame < 30 ? 1000 : 1200)";
    const jobs = await backfill("length", [{}, game(1000, 60), game(later, 60), game(1000, 59)]);
    assert.deepEqual(jobs.map(codes), [[], ["new_reference"], [], ["new_reference"]]);
    assert.match(jobs[1].caveats[0].message, /a break here: .* went from 30 frames to 60/);
    assert.deepEqual(jobs.map(change).map(Boolean), [false, false, true, false]);
  });

  it("stays when the benchmark runs for a fixed time, or its length wanders", async () => {
    const timed = (microseconds) => game(microseconds, "now < 100000 ? frame + 1 : 0");
    const wandering = game(1000, "40 + (uintptr_t)&argc / 4096 % 9");
    assert.deepEqual((await backfill("timed", [timed(1000), timed(1100)])).map(change), [
      undefined,
      10,
    ]);
    assert.deepEqual((await backfill("wandering", [wandering, {}])).map(codes), [[], []]);
  });

  it("is bridged or replaced when its build is gone, and outlasts an outage", async () => {
    const share = await builtFolder(
      { "game.c": clockedSource(1000) },
      "cc game.c $PROBE -o game; for n in 1 2 3 4 5 6; do mkdir $n; cp game $n; done",
    );
    const cwd = temporaryFolder({
      "framegate.yml": `fetch: cp ${share}/$FRAMEGATE_REVISION/game "$FRAMEGATE_DESTINATION"
binary: game
runs: 2
benchmarks: { city: { command: ./game } }
`,
    });
    renameSync(join(share, "game"), join(cwd, "game"));
    async function run(args, cache = temporaryFolder()) {
      const env = { ...collector.environment("gone"), FRAMEGATE_LOCK: "off" };
      return (await framegateJson(args, { cwd, env: { ...env, FRAMEGATE_CACHE: cache } })).json;
    }
    async function land(number, cache) {
      const job = await run(["ci", "--history", `--commit=${number}`, "--branch=main"], cache);
      return [job.benchmarks[0].measured.reference?.commit, ...codes(job)];
    }
    const prune = (number) => rmSync(join(share, number), { recursive: true });

    await land(1);
    await land(2);
    prune("1");
    assert.deepEqual(await land(3), ["2", "new_reference"]);
    prune("2");
    prune("3");
    const cache = temporaryFolder();
    assert.deepEqual(await land(4, cache), [undefined, "new_reference"]);

    const away = join(temporaryFolder(), "share");
    renameSync(share, away);
    assert.deepEqual(await land(5), [undefined, "not_adjusted"]);
    renameSync(away, share);
    assert.deepEqual(await land(6), ["4"]);

    // This commit's own build is in the cache, which must not pass for the end of an outage.
    renameSync(share, away);
    assert.deepEqual(await land(4, cache), [undefined, "not_adjusted"]);
  });
});
