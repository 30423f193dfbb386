// A stored profile from its training to its replacement, with a real collector.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { startCollector } from "../support/collector.mjs";
import { succeed } from "../support/programs.mjs";
import { configWith, HARMLESS, hotSource, profiledGame } from "./profiled-game.mjs";

let collector;
before(async () => (collector = await startCollector()));
after(() => collector.stop());

const STORED = "{ pgo: { with: pgo, profile: collector } }";
const inProject = (name, CC = "gcc") => ({ CC, ...collector.environment(name) });
const codes = ({ caveats }) => caveats.map(({ code }) => code);
const CHECK = "profile check --pairs=4 --explain=never";

for (const compiler of ["gcc", "clang"]) {
  test(`${compiler}: a profile is stored, used elsewhere, found stale and replaced`, async () => {
    const game = await profiledGame(STORED, inProject(compiler, compiler));
    const first = (await game.run("profile train")).json;
    assert.deepEqual([first.profile_commit, first.profile_benchmarks], [game.first, ["city"]]);

    await game.commit("Change nothing hot", { "notes.txt": "" });
    const release = await game.clone("--depth=1");
    const fetched = (await game.run("profile fetch", {}, release.folder)).json;
    assert.deepEqual(
      [fetched.profile_sha256, fetched.profile_age_commits],
      [first.profile_sha256, 1],
    );
    const script = ". framegate-profile/use.sh && sh build.sh && readelf -SW out/hot.o";
    const built = await succeed("sh", ["-c", script], {
      cwd: release.folder,
      env: { CC: compiler },
    });
    assert.match(built.stdout, /\.text\.hot/);

    const good = await game.run(CHECK);
    assert.equal(good.code, 0);
    assert.match(good.json.summary, /1 commit old, is still good/);

    await game.commit("Edit the hot loop", { "hot.c": hotSource({ edit: HARMLESS }) });
    const stale = await game.run(CHECK);
    assert.equal(stale.code, 1);
    assert.match(stale.json.summary, /2 commits old, is stale\. A fresh one takes 33\.3% less/);

    await game.run("profile train");
    assert.equal((await game.run(CHECK)).code, 0);
    const { json } = await collector.api("GET", `/projects/${compiler}/builds?kind=profile_check`);
    const trend = json.builds.map(({ profile_check: { build, benchmarks } }) => [
      build.profile_age_commits,
      benchmarks[0].status,
    ]);
    assert.deepEqual(trend, [
      [0, "noise"],
      [2, "faster"],
      [1, "noise"],
    ]);

    const old = await game.run(
      `profile fetch --out=out --hash=${first.profile_sha256.slice(0, 8)}`,
    );
    assert.equal(old.json.profile_sha256, first.profile_sha256);
  });
}

test("a profile of another compiler, or of a later or unrelated commit, does not suit", async () => {
  const game = await profiledGame(STORED, inProject("suits"));
  await game.commit("Later");
  await game.run("profile train");
  const other = await game.run("profile fetch", { CC: "clang" });
  assert.match(other.json.error.message, /is for clang [\d.]+; the newest is for gcc [\d.]+/);
  await game.git("switch", "--quiet", "--detach", game.first);
  assert.match((await game.run("profile fetch")).json.error.message, /or an ancestor of it/);
  const { json } = await collector.api("GET", "/projects/suits/archives");
  assert.deepEqual(json.archives, []);
});

async function propose(game, name, hot, env) {
  await game.git("switch", "--quiet", "--create", name, "main");
  await game.commit(name, { "hot.c": hot });
  const { code, json } = await game.run("ci", env);
  assert.ok(json.benchmarks.at(-1).result, JSON.stringify(json));
  return { code, job: json, result: json.benchmarks.at(-1).result };
}

test("fresh profiles decide when the stored one makes a change look slower", async () => {
  const game = await profiledGame(STORED, inProject("gate"));
  await game.run("profile train");

  const cold = await propose(game, "cold", `${hotSource()}int unused;\n`);
  assert.deepEqual([cold.code, codes(cold.result).includes("retrained")], [0, false]);

  const harmless = await propose(game, "harmless", hotSource({ edit: HARMLESS }));
  assert.deepEqual([harmless.code, harmless.result.verdict], [0, "pass"]);
  assert.match(JSON.stringify(harmless.result.caveats), /trained afresh.*\+50/);
  assert.equal(harmless.job.benchmarks.length, 1);

  const slower = await propose(game, "slower", hotSource({ extra: 210 }));
  assert.deepEqual([slower.code, Math.round(slower.result.frame.change_pct)], [1, 21]);

  const fork = await propose(game, "fork", hotSource({ extra: 300 }), { FRAMEGATE_TOKEN: "" });
  assert.deepEqual([fork.code, codes(fork.job).includes("retrained")], [1, true]);
});

test("a profile that is committed is gated too, unless framegate cannot train", async () => {
  const game = await profiledGame("{ pgo: { with: pgo, profile: counts } }", { CC: "clang" });
  await game.run("profile train --out=counts");
  await game.commit("Keep the profile");
  assert.equal((await propose(game, "harmless", hotSource({ edit: HARMLESS }))).code, 0);
  assert.equal((await propose(game, "slower", hotSource({ extra: 300 }))).code, 1);

  const own = `pgo: { profile: counts, build: 'CC="clang -fprofile-use=$PWD/counts/merged.profdata
    -mllvm -static-func-full-module-prefix=false" sh build.sh' }`;
  for (const [name, variants, expected] of [
    ["alone", `{ ${own} }`, 3],
    ["beside", `{ o2: {}, ${own} }`, 0],
    ["reporting", `{ ${own} }\nreport_only: true`, 0],
  ]) {
    await game.git("switch", "--quiet", "main");
    await game.commit(name, { "framegate.yml": configWith(variants) });
    await game.git("clean", "-dfxq");
    const { code, result } = await propose(game, name, hotSource({ edit: HARMLESS }));
    assert.deepEqual([name, code, result.report_only], [name, expected, expected === 0]);
    if (expected) assert.match(result.reason, /nothing gates this variant/);
  }
});
