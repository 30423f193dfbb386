// Jobs whose baseline comes from the collector.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { projectOf } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { startGitHub } from "../support/github.mjs";
import { checkout, ci, codes, outcomes, pullRequestJob, push } from "./jobs.mjs";
import { frames, recordedGame } from "./recorded-game.mjs";

describe("stored baselines", () => {
  let collector, github;
  before(async () => ([collector, github] = await Promise.all([startCollector(), startGitHub()])));
  after(() => Promise.all([collector.stop(), github.stop()]));
  const files = recordedGame("baseline: stored\n");

  it("orders parallel first uploads, and bridges a main branch that stopped reporting", async () => {
    const [origin, project] = [await gameRepo(files), projectOf(collector, "stored")];
    const line = [origin.first];
    for (let i = 1; i <= 7; i++) line.push(await origin.commit(`Step ${i}`));
    const measure = async (commit) => {
      const env = { ...github.push({ commit }), ...collector.environment("stored") };
      await ci(await checkout(origin, commit), 0, { env });
    };
    await Promise.all([line[4], line[0], line[2]].map(measure));
    await measure(line[0]);
    const trend = await project.trend();
    assert.deepEqual([trend.commit, trend.ordered], [[line[0], line[2], line[4]], true]);

    await push(origin, "slow", "Solve more contacts", { "city.csv": frames(90) });
    const job = await pullRequestJob(github, origin, { number: 9, branch: "slow" });
    const { token } = await project.token("pull_request");
    const env = { ...job.env, ...collector.environment("stored", token) };
    const [entry] = (await ci(job.repo, 1, { env })).benchmarks;
    assert.deepEqual([entry.against, entry.result.base.commit], ["stored", line[4]]);
    assert.equal((await project.get("/comparisons")).comparisons[0].baseline_distance, 3);

    const fork = await ci(job.repo, 1, { env: job.env });
    assert.deepEqual([fork.benchmarks[0].against, ...codes(fork)], ["base", "no_stored_baseline"]);
  });

  it("goes by revision numbers without git", async () => {
    const depot = temporaryFolder(files);
    const config = `fetch: cp -R '${depot}/.' "$FRAMEGATE_DESTINATION"\n${files["framegate.yml"]}`;
    const env = {
      ...collector.environment("depot"),
      FRAMEGATE_CACHE: temporaryFolder(),
      FRAMEGATE_LOCK: "off",
    };
    const workspace = (physics) => ({
      folder: temporaryFolder({ "framegate.yml": config, "city.csv": frames(physics) }),
      env,
    });
    for (const commit of ["120", "99"]) {
      await ci(workspace(9), 0, { args: ["--history", "--commit", commit] });
    }
    const args = ["--commit", "shelf-130", "--base", "110"];
    assert.equal((await ci(workspace(90), 1, { args })).benchmarks[0].result.base.commit, "99");
    const [tried] = (await ci(workspace(90), 1, { args: args.slice(2) })).benchmarks;
    assert.deepEqual([tried.against, tried.result.base.commit], ["base", "110"]);
  });

  it("holds a pull request against a pinned release's stored times", async () => {
    const origin = await gameRepo(files);
    const record = (commit) =>
      ci(origin, 0, { env: { ...github.push({ commit }), ...collector.environment("pinned") } });
    await record(origin.first);
    await origin.git("tag", "v1");
    await record(await origin.commit("Creep", { "city.csv": frames(20) }));
    const pin = "    pin: { revision: v1, threshold: 5 }\n";
    await origin.commit("Pin", {
      ...recordedGame("baseline: stored\n", pin),
      "city.csv": frames(20),
    });

    await push(origin, "slow", "Creep on", { "city.csv": frames(40) });
    const job = await pullRequestJob(github, origin, { number: 10, branch: "slow" });
    const env = { ...job.env, ...collector.environment("pinned") };
    const report = await ci(job.repo, 1, { env });
    assert.deepEqual(outcomes(report), ["city inconclusive", "city regression"]);
    assert.equal(report.benchmarks[1].result.base.commit, origin.first);
  });

  it("uploads nothing from a laptop", async () => {
    const repo = await gameRepo(recordedGame());
    await ci(repo, 0, { env: collector.environment("laptop") });
    assert.equal((await projectOf(collector, "laptop").api("GET", "")).status, 404);
  });
});
