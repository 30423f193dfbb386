// More of the gate on its own: jobs of several comparisons, and other systems than GitHub's.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, it } from "node:test";

import { gameRepo } from "../support/game-repo.mjs";
import { startGitHub } from "../support/github.mjs";
import { startGitLab } from "../support/gitlab.mjs";
import { branchOf, checkout, ci, codes, outcomes, push, queueJob, queueRef } from "./jobs.mjs";
import { benchmark, frames, recordedGame } from "./recorded-game.mjs";

describe("the gate", () => {
  it("goes on after a benchmark that cannot be measured, in every variant", async () => {
    const variants = "variants:\n  debug: { build: 'true' }\n  release: { build: 'true' }\n";
    const config = `${variants}benchmarks:\n${benchmark("lost")}${benchmark("city")}`;
    const repo = await branchOf({ ...recordedGame(), "framegate.yml": config });
    repo.write({ "city.csv": frames(12) });
    const each = ["lost error", "city regression"];
    assert.deepEqual(outcomes(await ci(repo, 2)), [...each, ...each]);
    const one = await ci(repo, 1, { args: ["--benchmark", "city", "--variant", "release"] });
    assert.deepEqual([one.name, ...outcomes(one)], ["city · release", "city regression"]);
  });

  it("says which benchmarks the time cannot decide", async () => {
    const sleepy = benchmark("cave").replace("command: ", "command: sleep 0.3 && ");
    const config = `strict: true\nmax_time: 1\nbenchmarks:\n${sleepy}${benchmark("city")}`;
    const files = { ...recordedGame(), "framegate.yml": config, "cave.csv": frames(9) };
    const repo = await branchOf(files);
    repo.write({ "framegate.yml": config.replace("strict: true\nmax_time: 1\n", "") });
    const [cave] = (await ci(repo, 2)).benchmarks;
    assert.match(cave.error.message, /cannot decide: .* Allow \d+ s or more/);
  });

  it("still runs a benchmark that head removes, and builds each side its own way", async () => {
    const files = (build, name) => ({
      "framegate.yml": `build: ${build}\nbenchmarks:\n${benchmark(name)}`,
    });
    const captures = { "quick.csv": frames(9), "slow.csv": frames(12) };
    const repo = await branchOf({ ...files("cp quick.csv city.csv", "city"), ...captures });
    await repo.commit("Swap the benchmark", files("cp slow.csv city.csv", "quick"));
    const report = await ci(repo, 1);
    assert.deepEqual(outcomes(report), ["city regression"]);
    assert.match(report.caveats.map(({ message }) => message).join(), /"city"/);
  });

  it("says why a base does not build", async () => {
    const repo = await branchOf(recordedGame("build: echo no such header && false\n"));
    await repo.commit("Mend the build", recordedGame());
    assert.match((await ci(repo, 2)).error.message, /^the base: [^]*no such header/);
  });

  it("finds a trailer that the merge queue squashed away", async () => {
    const origin = await gameRepo(recordedGame("accept_trailers: true\n"));
    const slow = { "city.csv": frames(12) };
    const head = await push(origin, "topic", "Add fog\n\nFramegate-Accept: city 40% Fog", slow);
    await origin.git("update-ref", "refs/pull/5/head", head);
    const squashed = await push(origin, "squashed", "Add fog (5)", slow);
    await origin.git("update-ref", queueRef(5, origin.first), squashed);

    const github = await startGitHub();
    const { repo, env } = await queueJob(github, origin, 5, origin.first);
    await ci(repo, 0, { env }).finally(github.stop);
    assert.deepEqual([github.comments, github.statuses[0].sha], [[], squashed]);
  });

  it("fails the main branch once twenty steps of 1% have taken it past its pin", async () => {
    const files = recordedGame("", "    pin: { revision: v1, threshold: 10 }\n");
    const [origin, github] = [await gameRepo(files), await startGitHub()];
    await origin.git("tag", "--annotate", "--message", "Release", "v1");
    const steps = [];
    for (let i = 1; i <= 20; i++) {
      steps.push(await origin.commit(`Step ${i}`, { "city.csv": frames(10 * 1.01 ** i - 1) }));
    }
    const land = async (commit, code) =>
      ci(await checkout(origin, commit), code, { env: github.push({ commit }) });
    await land(steps[4], 0);
    const { benchmarks } = await land(steps[19], 1).finally(github.stop);
    assert.deepEqual(
      benchmarks.map(({ against }) => against),
      [null, "pin"],
    );
    assert.match(github.statuses.at(-1).description, /22\.0%/);
  });

  it("accepts one benchmark only, and lets it go that far past its pin", async () => {
    const pin = "    pin: { revision: v1, threshold: 5 }\n";
    const config = `accept_trailers: true\nbenchmarks:\n${benchmark("city", pin)}${benchmark("cave")}`;
    const repo = await branchOf({
      ...recordedGame(),
      "framegate.yml": config,
      "cave.csv": frames(9),
    });
    await repo.git("tag", "v1");
    const slower = { "city.csv": frames(11), "cave.csv": frames(11) };
    await repo.commit("Add fog\n\nFramegate-Accept: city 25% Fog", slower);
    assert.deepEqual(outcomes(await ci(repo, 1)), ["city pass", "city pass", "cave regression"]);
  });

  it("keeps its verdict when the collector never answers, or refuses the token", async () => {
    const repo = await branchOf(recordedGame());
    await repo.commit("Add fog", { "city.csv": frames(12) });
    const silence = () => {};
    const refusal = (request, response) => response.writeHead(401).end();
    for (const answer of [silence, refusal]) {
      const server = createServer(answer);
      await once(server.listen(0, "127.0.0.1"), "listening");
      const url = `http://127.0.0.1:${server.address().port}`;
      const env = { FRAMEGATE_URL: url, FRAMEGATE_TOKEN: "expired" };
      const report = await ci(repo, 1, { env, args: ["--pull-request", "3"] }).finally(() =>
        server.close(),
      );
      assert.ok(codes(report).includes("not_uploaded"));
    }
  });

  it("comments on a GitLab merge request from a shallow clone", async () => {
    const [origin, gitlab] = [await gameRepo(recordedGame()), await startGitLab()];
    const head = await push(origin, "topic", "Add fog", { "city.csv": frames(12) });
    const env = gitlab.mergeRequest({ number: 4, head, base: origin.first });
    await ci(await checkout(origin, "topic"), 1, { env }).finally(gitlab.stop);
    assert.match(gitlab.notes[0].body, /1 regressed[^]*physics/);
  });
});
