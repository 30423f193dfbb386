// What the gate does on its own, without a collector.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, it } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { gameConfig, gameFiles, gameRepo } from "../support/game-repo.mjs";
import { startGitHub } from "../support/github.mjs";
import { branchOf, ci, codes, outcomes, pullRequestJob, push } from "./jobs.mjs";
import { frames, recordedGame } from "./recorded-game.mjs";

describe("the gate", () => {
  it("judges uncommitted changes by the base's file, whatever head does to its own", async () => {
    const repo = await branchOf(recordedGame());
    repo.write({ ...recordedGame("threshold: 900\n"), "city.csv": frames(12) });
    const status = await repo.git("status", "--porcelain");
    assert.deepEqual(codes(await ci(repo, 1)), ["uncommitted_changes", "config_changed"]);
    assert.equal(await repo.git("status", "--porcelain"), status);

    repo.write({ "framegate.yml": "benchmarks: [" });
    assert.deepEqual(outcomes(await ci(repo, 2)), ["framegate.yml error", "city regression"]);
    rmSync(join(repo.folder, "framegate.yml"));
    await ci(repo, 1);
  });

  it("lets the first pull request through, whether the base lacks the file or the probe", async () => {
    const repo = await gameRepo({ "game.c": "int main(void) { return 0; }\n" });
    const withoutProbe = repo.first;
    await repo.git("rm", "--quiet", "framegate.yml");
    const withoutFile = await repo.commit("Drop the file");
    await repo.commit("Add framegate", await gameFiles());
    for (const base of [withoutFile, withoutProbe]) {
      const report = await ci(repo, 0, { args: ["--strict", "--base", base] });
      assert.deepEqual([report.verdict, ...codes(report)], ["no_baseline", "first_pull_request"]);
    }
  });

  it("fails a head that loses its probe", async () => {
    const repo = await branchOf();
    repo.write({ "game.c": "int main(void) { return 0; }\n" });
    assert.match((await ci(repo, 2)).error.message, /recorded no frames/);
  });

  it("holds a budget against runs made alone", async () => {
    const repo = await branchOf({
      "framegate.yml": `${gameConfig}    rules:\n      - { frame: median_ms, max: 0.1 }\n`,
    });
    const [{ result }] = (await ci(repo, 1)).benchmarks;
    assert.match(result.rules[0].message, /the rule allows 0.1/);
  });

  it("writes a web page with both sides' frames", async () => {
    const repo = await branchOf(recordedGame());
    repo.write({ "city.csv": frames(12) });
    const page = "framegate-results/report.html";
    await ci(repo, 1, { args: ["--html", page] });
    const html = readFileSync(join(repo.folder, page), "utf8");
    const [{ base, head }] = JSON.parse(/id="excerpts">(.*?)<\/script>/s.exec(html)[1]);
    assert.equal(head.curve.ms[0] - base.curve.ms[0], 3);
  });

  it("catches small steps against a pinned release", async () => {
    const repo = await gameRepo(recordedGame());
    await repo.git("tag", "v1");
    const pinned = recordedGame("", "    pin: { revision: v1, threshold: 5 }\n");
    await repo.commit("Creep", { ...pinned, "city.csv": frames(9.45) });
    repo.write({ "city.csv": frames(9.55) });
    const report = await ci(repo, 1);
    assert.deepEqual(outcomes(report), ["city pass", "city regression"]);
    assert.deepEqual([report.benchmarks[1].against, report.benchmarks[1].reference], ["pin", "v1"]);
    await ci(repo, 1, { args: ["--base", "v1"] });
  });

  it("takes a trailer from the branch's own commits, where the base allows it", async () => {
    const message = (terms) => `Solve more contacts\n\nFramegate-Accept: ${terms}`;
    const allowing = recordedGame("accept_trailers: true\n");
    const repo = await branchOf(recordedGame());
    const allowed = await repo.commit(message("city 90% Long ago"), allowing);
    const args = ["--base", allowed];

    await repo.commit(message("city 10% Too little"), { "city.csv": frames(12) });
    await repo.commit(message("city lots"));
    assert.match((await ci(repo, 1, { args })).caveats[0].message, /accepts nothing/);
    await repo.commit(message("city 35% Stacks stand still"));
    const { accepted } = (await ci(repo, 0, { args })).benchmarks[0].result;
    assert.match(accepted.reason, /^Stacks stand still \(Test.*, in commit \w+\)$/);
    await ci(repo, 1);
  });

  it("keeps its verdict when it cannot comment, its tokens to itself, and the base's build", async () => {
    const log = join(temporaryFolder(), "log");
    const spy = `env >> ${log}`;
    const files = recordedGame(`build: echo built >> ${log} && ${spy}\n`);
    files["framegate.yml"] = files["framegate.yml"].replace("command: ", `command: ${spy} && `);
    const [origin, github] = [await gameRepo(files), await startGitHub()];
    await push(origin, "topic", "Add fog");
    const { repo, env } = await pullRequestJob(github, origin, { number: 1, branch: "topic" });
    for (const name of ["FRAMEGATE_TOKEN", "GITHUB_TOKEN", "GITLAB_TOKEN", "INPUT_TOKEN"]) {
      env[name] = "a-secret";
    }

    const refused = await ci(repo, 0, { env });
    assert.ok(github.requests.some(({ token }) => token === "a-secret"));
    await github.stop();
    repo.write({ "city.csv": frames(90) });
    const unanswered = await ci(repo, 1, { env });
    assert.deepEqual([refused.verdict, unanswered.verdict], ["pass", "regression"]);

    const seen = readFileSync(log, "utf8");
    assert.match(seen, /^FRAMEGATE_STREAM=/m);
    assert.doesNotMatch(seen, /a-secret/);
    assert.equal(seen.match(/^built$/gm).length, 3, "head twice, and the base once");
  });

  it("takes a prebuilt base, and keeps verdict and runs when the collector is down", async () => {
    let requests = 0;
    const server = createServer((request) => {
      requests++;
      request.destroy();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const env = {
      FRAMEGATE_URL: `http://127.0.0.1:${server.address().port}`,
      FRAMEGATE_TOKEN: "x",
      FRAMEGATE_LOCK: "off",
    };
    const [base, out] = [temporaryFolder(recordedGame("build: exit 1\n")), temporaryFolder()];
    const folder = temporaryFolder({ ...recordedGame("build: exit 1\n"), "city.csv": frames(12) });
    const args = [
      "--base-dir",
      base,
      "--no-build",
      "--commit",
      "7",
      "--pull-request",
      "7",
      "--out",
      out,
    ];
    const report = await ci({ folder, env }, 1, { args }).finally(() => server.close());
    assert.deepEqual(codes(report), ["acceptance", "not_uploaded"]);
    assert.equal(readdirSync(join(out, "saved")).length, 1);
    assert.equal(requests, 4, "one question and its retries");
  });
});
