// A regression ends at a function and a line, wherever people read of it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";

import { branchOf, pullRequestJob, push } from "../ci/jobs.mjs";
import { overflowing, startBrowser, tableOf } from "../dashboard/browser.mjs";
import { withProbe } from "../support/clocked-game.mjs";
import { adminToken, startCollector } from "../support/collector.mjs";
import { startGitHub } from "../support/github.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";
import { builtSides, compareSides, firstOf, gameSource, guiltyLine } from "./game.mjs";

describe("a regression's function and line", () => {
  it("are found on a worker that blocks every signal", async () => {
    const { json } = await compareSides(await builtSides("worker"));
    assert.equal(firstOf(json), `decode new/game.c:${guiltyLine("worker")}`);
    assert.deepEqual([json.functions[0].thread, json.functions[0].edited], ["audio", true]);
  });

  it("are those that call a library, without frame pointers", async () => {
    const { json } = await compareSides(await builtSides("library"));
    assert.equal(firstOf(json), `upload new/game.c:${guiltyLine("library")}`);
  });

  it("are left out of a verdict that stands, when sampling fails or is off", async () => {
    const cwd = await builtSides("inlined", "cc -O2 -static game.c $PROBE -o game 2>/dev/null");
    const { code, json } = await compareSides(cwd);
    assert.deepEqual([code, json.functions], [1, []]);
    assert.match(json.sampling.note, /could not be sampled: .*dynamically linked/);
    assert.equal((await compareSides(cwd, ["--explain=never"])).json.sampling, null);
  });

  it("reach the comment, annotations, JUnit and the dashboard", async (t) => {
    const [github, collector, browser] = await Promise.all([
      startGitHub(),
      startCollector(),
      startBrowser(),
    ]);
    t.after(() => Promise.all([github.stop(), collector.stop(), browser.stop()]));
    const origin = await branchOf({
      "src/game.c": gameSource(),
      "build.sh": `cc -O2 -g src/game.c ${await withProbe()} -o game`,
    });
    await push(origin, "slow", "Collide more", { "src/game.c": gameSource("inlined") });
    const { repo, env } = await pullRequestJob(github, origin, { number: 3, branch: "slow" });
    const { code, stdout } = await framegate(["ci"], {
      cwd: repo.folder,
      env: { ...repo.env, ...env, ...collector.environment("game") },
    });

    const line = guiltyLine("inlined");
    const read = (name) => readFileSync(join(repo.folder, "framegate-results", name), "utf8");
    assert.equal(code, 1, stdout);
    assert.ok(stdout.includes(`::error file=src/game.c,line=${line},title=`), stdout);
    assert.ok(read("report.md").includes(`| \`collide\` | \`src/game.c:${line}\` |`));
    assert.ok(read("junit.xml").includes(`file="src/game.c" line="${line}"`));
    const [{ location }] = JSON.parse(read("code-quality.json"));
    assert.deepEqual(location, { path: "src/game.c", lines: { begin: line } });

    const [{ result, link }] = JSON.parse(read("report.json")).benchmarks;
    assert.equal(result.functions[0].block, "physics");
    assert.match(result.blocks[0].source, /^src\/game.c:\d+$/);
    await browser.withPage({ viewport: { width: 380, height: 800 } }, async (page) => {
      await page.goto(`${collector.url}/#token=${adminToken}`);
      await page.getByRole("link", { name: "city" }).first().waitFor();
      await page.goto(link);
      const [[name]] = await tableOf(page, "Functions");
      assert.equal(name, `collide src/game.c:${line}, edited at line ${line}`);
      const flame = page.getByRole("group", { name: "Flame graph" });
      await flame.getByRole("link", { name: /^main\/collide: .*slower/ }).waitFor();
      assert.deepEqual(await overflowing(page), []);
    });
  });
});

it("a sampled run is exported as folded stacks and for speedscope", async () => {
  const cwd = await builtSides("inlined");
  const run = await framegate(["run", "--sample", "--runs=1", "--", "new/game"], { cwd });
  assert.match(run.stdout, /function +file +CPU a frame\n +collide +new\/game.c/);

  const exported = async (format) =>
    (await framegate(["export", "framegate-runs", "--format", format], { cwd })).stdout;
  assert.match(await exported("folded"), /^main;.*;main;collide \d+$/m);
  const { shared, profiles } = JSON.parse(await exported("speedscope"));
  const [{ samples, weights }] = profiles;
  const heaviest = samples[weights.indexOf(Math.max(...weights))];
  assert.equal(shared.frames[heaviest.at(-1)].name, "collide");

  await framegate(["run", "--runs=1", "--", "new/game"], { cwd });
  const { json } = await framegateJson(["export", "framegate-runs", "--format=folded", "--out=a"], {
    cwd,
  });
  assert.match(json.error.message, /has no samples/);
});
