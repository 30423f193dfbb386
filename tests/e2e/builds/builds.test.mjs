import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { compileWithProbe } from "../support/compile.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { framegate, framegateJson, succeed } from "../support/programs.mjs";
import { builds, named, QUICKLY, recordedVariants, statuses } from "./recorded.mjs";

test("one table holds every variant against the reference", async () => {
  const { code, json } = await builds(recordedVariants());
  assert.equal(code, 0);
  const all = { o2: "reference", lto: "faster", pgo: "mixed", same: "noise" };
  assert.deepEqual(statuses(json.variants), all);
  assert.equal(named(json.variants, "pgo").note, "pgo helps city but hurts storm.");
  assert.equal(json.summary, "No build is fastest everywhere: lto on storm; pgo on city.");
  assert.match(json.advice, /^Ship lto\. It takes \d+\.\d% less time, .* on city and storm\./);
  assert.ok(named(json.variants, "lto").build_s >= 0);
  assert.equal(named(json.variants, "o2").build_s, null);

  const [city, storm] = json.benchmarks;
  const pgo = named(city.variants, "pgo");
  assert.deepEqual([pgo.change_pct, pgo.alone.p99_ms, pgo.trained], [-30, 7, true]);
  assert.equal(named(storm.variants, "pgo").trained, false);
  assert.equal(named(storm.variants, "lto").trained, null);

  const [physics, render] = city.blocks;
  assert.deepEqual([physics.path, physics.self_ms], ["physics", 6]);
  assert.equal(named(physics.variants, "pgo").change_pct, -50);
  assert.equal(named(render.variants, "pgo").status, "noise");
});

test("the advice leaves out the flags that gcc's LTO adds by itself", async () => {
  const cwd = recordedVariants();
  const config = join(cwd, "framegate.yml");
  writeFileSync(config, readFileSync(config, "utf8").replace("-flto, build", "-fPIC -flto, build"));
  const { json } = await builds(cwd, ["--variant=o2", "--variant=lto", "--benchmark=city"]);
  assert.match(json.advice, /Its flags add -flto\.$/);
});

test("the terminal and Markdown show the same table, and names stay text", async () => {
  const cwd = recordedVariants();
  const choice = ["--benchmark", "ci*", "--reference", "lto", "--variant", "pgo"];
  const args = ["builds", ...QUICKLY, ...choice, "--markdown", "table.md"];
  const { stdout } = await framegate(args, { cwd });
  assert.match(stdout, /^pgo is the fastest build on city\.\n/);
  assert.match(stdout, /pgo +faster +-22\.2% +\[-22\.\d, -2\d\.\d\] +7\.00 ms .* trained on it/);
  assert.match(stdout, /pgo was measured only on what it was trained on/);
  assert.match(stdout, /Ship pgo\. It takes 22\.2% less time, .* an\s+upper\s+bound/s);
  assert.doesNotMatch(stdout, /storm|o2/);

  const html = (await succeed("cmark-gfm", ["-e", "table", "--unsafe", "table.md"], { cwd }))
    .stdout;
  assert.match(html, /<td align="right"><strong>-22\.2%<\/strong><\/td>/);
  assert.match(
    html.replace(/<\/?code>/g, ""),
    /<td>&lt;img src=x onerror=f\(\)&gt; \| \*b\*<\/td>/,
  );
  assert.doesNotMatch(html, /<img/);
});

test("a variant whose output differs is incorrect, however fast", async () => {
  const game = await compileWithProbe(`
    #include "framegate.h"
    #include <stdlib.h>
    #include <string.h>
    #include <unistd.h>
    int main(void)
    {
        int cheats = strcmp(getenv("FRAMEGATE_VARIANT"), "fast-math") == 0;
        for (int frame = 0; frame < 10; frame++) {
            usleep(cheats ? 100 : 2000);
            FG_CHECKSUM(&cheats, sizeof cheats);
            FG_FRAME();
        }
    }`);
  const cwd = temporaryFolder({
    "framegate.yml": `benchmarks: { city: { command: ${game} } }\nvariants: { o2, fast-math }\n`,
  });
  const { code, json } = await framegateJson(["builds", "--pairs", "2"], { cwd });
  assert.equal(code, 1);
  assert.deepEqual([json.incorrect, json.fastest], [["fast-math"], ["o2"]]);
  assert.equal(named(json.benchmarks[0].variants, "fast-math").status, "incorrect");

  const config = join(cwd, "framegate.yml");
  const declared = "fast-math: { output_may_differ: true }";
  writeFileSync(config, readFileSync(config, "utf8").replace("fast-math", declared));
  const allowed = await framegate(["builds", "--pairs", "1"], { cwd });
  assert.deepEqual([allowed.code, /fast-math .*output may differ/.test(allowed.stdout)], [0, true]);
});

test("PGO builds with the same flags and different training have different identities", async () => {
  const repo = await gameRepo({
    "game.c": `#include "framegate.h"
      volatile int sum;
      int main(int argc, char **argv)
      {
          for (int frame = 0; frame < 10; frame++) {
              for (int i = 0; i < 10000; i++)
                  sum += argv[argc - 1][0] == 'c' ? i : i % 7;
              FG_FRAME();
          }
      }`,
  });
  const compile = readFileSync(join(repo.folder, "build.sh"), "utf8")
    .replace(/^\S+/, "gcc -O2 -frecord-gcc-switches $*")
    .replace("-o game", "-o $FRAMEGATE_VARIANT/game");
  const variant = (name) => `
  on-${name}:
    trained_on: ${name}
    profile: on-${name}
    binary: on-${name}/game`;
  const commit = await repo.commit("Train", {
    "build.sh": compile,
    "framegate.yml": `
instrument: mkdir $FRAMEGATE_VARIANT && sh build.sh -fprofile-generate
build: sh build.sh -fprofile-use -Werror=missing-profile
benchmarks:
  city: { command: $FRAMEGATE_BINARY city }
  storm: { command: $FRAMEGATE_BINARY storm }
variants:${variant("city")}${variant("storm")}`,
  });

  const measure = async (...more) => {
    const { code, json } = await builds(repo.folder, ["--benchmark", "city", ...more], repo.env);
    assert.equal(code, 0, JSON.stringify(json));
    return json.variants.map(({ build }) => build);
  };
  const [first, second] = await measure();
  assert.equal(first.flags, second.flags);
  assert.notEqual(first.profile_sha256, second.profile_sha256);
  assert.deepEqual([first.pgo, first.instrumented], [true, false]);
  assert.deepEqual([first.profile_commit, first.profile_age_commits], [commit, 0]);
  assert.deepEqual([first.profile_benchmarks, second.profile_benchmarks], [["city"], ["storm"]]);

  const [prebuilt] = await measure("--no-build");
  assert.equal(prebuilt.profile_sha256, first.profile_sha256);
  assert.deepEqual([prebuilt.profile_commit, prebuilt.profile_age_commits], [null, null]);
});

test("mistakes are named", async () => {
  const two = "variants: { a: { binary: a }, b: { binary: b } }";
  const cases = [
    ["variants: { a }", [], /only the variant "a"/],
    [two, ["--variant", "c*"], /"c\*"/],
    [two, ["--no-build"], /variant "a": the binary/],
    [two, ["--uploaded"], /--uploaded measures nothing/],
    [`build: echo oh no; false\n${two}`, [], /variant "a" failed.*oh no/s],
    [`build: rm -f a b; touch $FRAMEGATE_VARIANT\n${two}`, [], /"b" changed or removed .* "a"/],
    ["build: touch built\nbinary: game\nvariants: { a, b }", [], /both build game/],
    [`instrument: make\n${two}`, [], /framegate.yml:\d+: "instrument" needs "trained_on"/],
    [`instrument: x\nbuild: x\nprofile: p\ntrained_on: cty\n${two}`, [], /"trained_on".*"city"/],
  ];
  for (const [settings, args, message] of cases) {
    const cwd = temporaryFolder({
      "framegate.yml": `benchmarks: { city: { command: "true" } }\n${settings}\n`,
    });
    const { code, json } = await builds(cwd, args);
    assert.equal(code, 2, settings);
    assert.match(json.error.message, message);
    assert.ok(!existsSync(join(cwd, "built")));
  }
});
