// Jobs whose baseline comes from the collector.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe, it } from "node:test";

import { projectOf } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { startGitHub } from "../support/github.mjs";
import { framegate } from "../support/programs.mjs";
import { checkout, ci, codes, outcomes, pullRequestJob, push } from "./jobs.mjs";
import { frames, recordedGame } from "./recorded-game.mjs";

/** A collector that answers questions, and drops the connection of every upload. */
async function startUploadsFailing() {
  const server = createServer((request, response) =>
    request.method === "GET"
      ? response.end(JSON.stringify({ projects: [], acceptances: [] }))
      : request.destroy(),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close() };
}

describe("stored baselines", () => {
  let collector, github;
  before(async () => ([collector, github] = await Promise.all([startCollector(), startGitHub()])));
  after(() => Promise.all([collector.stop(), github.stop()]));
  const files = recordedGame("baseline: stored\n");

  it("runs the base when the stored times are another machine's", async () => {
    const origin = await gameRepo(files);
    const env = collector.environment("moved");
    await ci(origin, 0, { env, args: ["--history", "--machine", "old"] });
    await origin.commit("Slow it", { "city.csv": frames(19) });
    const args = ["--pull-request", "7", "--base", origin.first, "--machine", "new"];
    const [{ result }] = (await ci(origin, 1, { env, args })).benchmarks;
    assert.ok(codes(result).includes("no_stored_baseline"));
  });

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

  it("runs the base instead when the collector goes down during the job", async () => {
    const origin = await gameRepo(files);
    await push(origin, "slow", "Solve more contacts", { "city.csv": frames(12) });
    const job = await pullRequestJob(github, origin, { number: 11, branch: "slow" });
    const failing = await startUploadsFailing();
    const env = { ...job.env, FRAMEGATE_URL: failing.url, FRAMEGATE_TOKEN: "x" };
    const report = await ci(job.repo, 1, { env }).finally(failing.stop);
    assert.equal(report.benchmarks[0].against, "base");
    assert.deepEqual(codes(report), ["not_uploaded", "no_stored_baseline"]);
  });

  it("keeps history that was measured offline, to upload later with its ancestry", async () => {
    const origin = await gameRepo(files);
    const line = [origin.first, await origin.commit("Step")];
    for (const commit of [...line].reverse()) {
      const repo = await checkout(origin, commit);
      const report = await ci(repo, 0, { env: github.push({ commit }) });
      assert.deepEqual(codes(report), ["not_uploaded"]);
      const options = { cwd: repo.folder, env: collector.environment("late") };
      assert.equal((await framegate(["upload", "--saved", "framegate-results"], options)).code, 0);
    }
    const trend = await projectOf(collector, "late").trend();
    assert.deepEqual([trend.commit, trend.ordered], [line, true]);
  });

  it("uploads nothing from a laptop", async () => {
    const repo = await gameRepo(recordedGame());
    await ci(repo, 0, { env: collector.environment("laptop") });
    assert.equal((await projectOf(collector, "laptop").api("GET", "")).status, 404);
  });
});
