// What a pull request can do to its own gate: by its framegate.yml, and by an acceptance.
import assert from "node:assert/strict";
import { test } from "node:test";

import { branchOf, ci, codes } from "./jobs.mjs";
import { frames, recordedGame } from "./recorded-game.mjs";

const resultOf = async (...job) => (await ci(...job)).benchmarks[0].result;

test("a rule follows its block through head's renames, and withholds a pass without them", async () => {
  const rule = "    rules: { block: physics, threshold: 10% }\n";
  const capture = (name, ms) => `frame_ms,${name}_ms,rest_ms\n${`9,${ms},${9 - ms}\n`.repeat(30)}`;
  const repo = await branchOf({ ...recordedGame("", rule), "city.csv": capture("physics", 2) });

  repo.write({ "city.csv": capture("dynamics", 3) });
  const unexplained = await resultOf(repo, 3);
  assert.match(unexplained.reason, /physics/);
  assert.match(unexplained.next_step, /renames/);

  const renamed = recordedGame("renames: { from: physics, to: dynamics }\n", rule);
  repo.write({ ...renamed, "city.csv": capture("dynamics", 3) });
  assert.match((await resultOf(repo, 1)).reason, /^dynamics rose by 50\.0%/);
  repo.write({ "city.csv": capture("dynamics", 2) });
  assert.equal((await resultOf(repo, 0)).verdict, "pass");
});

test("head's renames cannot take a rule off a block that is still there", async () => {
  const rule = "    rules: { block: physics, threshold: 10% }\n";
  const capture = (ms) => `frame_ms,physics_ms,decoy_ms\n${`9,${ms},${9 - ms}\n`.repeat(30)}`;
  const repo = await branchOf({ ...recordedGame("", rule), "city.csv": capture(2) });
  repo.write({
    ...recordedGame("renames: { from: physics, to: decoy }\n", rule),
    "city.csv": capture(3),
  });
  assert.match((await resultOf(repo, 1)).reason, /^physics rose/);
});

test("a head that drops `retrains` is still gated", async () => {
  const pgo = "build: 'true'\nflags: -O2 -fprofile-use\nprofile: game.profdata\n";
  const repo = await branchOf({
    ...recordedGame(`${pgo}retrains: true\n`),
    "game.profdata": "counts",
  });
  const base = await repo.commit("Stop retraining", recordedGame(pgo));
  await repo.commit("Solve more contacts", { "city.csv": frames(12) });
  assert.equal((await resultOf(repo, 1)).report_only, false);

  const merged = await resultOf(repo, 3, { args: ["--base", base] });
  assert.deepEqual([merged.verdict, merged.withheld], ["inconclusive", true]);
  assert.ok(codes(merged).includes("not_retrained"));
});

test("a trailer's size lets no hitch through, unless it says +hitches", async () => {
  const capture = (hitchMs) =>
    `frame_ms\n${Array.from({ length: 400 }, (_, frame) => (frame === 200 ? hitchMs : 9)).join("\n")}`;
  const repo = await branchOf({
    ...recordedGame("accept_trailers: true\n"),
    "city.csv": capture(9),
  });
  const message = (terms) => `Stream the park\n\nFramegate-Accept: city ${terms} Worth it`;

  await repo.commit(message("5%"), { "city.csv": capture(90) });
  assert.match((await resultOf(repo, 1)).reason, /Frame 200 takes 90\.0 ms in place of 9\.0/);
  await repo.commit(message("5% +hitches"));
  const { verdict, accepted } = await resultOf(repo, 0);
  assert.deepEqual([verdict, accepted.up_to_pct, accepted.allow], ["pass", 5, ["hitches"]]);
});

test("a head that quits early, or a rule that matches nothing, stops the job until it is allowed", async () => {
  const repo = await branchOf(recordedGame());
  repo.write({ "city.csv": frames(9).split("\n").slice(0, 12).join("\n") + "\n" });
  assert.match((await resultOf(repo, 3)).next_step, /--allow frame_count/);
  assert.equal((await resultOf(repo, 0, { args: ["--allow", "frame_count"] })).verdict, "pass");

  const misspelt = await branchOf(recordedGame("", "    rules: { block: fysics, max: 5 }\n"));
  assert.match((await resultOf(misspelt, 3)).reason, /"fysics" matches nothing/);
  await resultOf(misspelt, 0, { args: ["--allow", "rules"] });
});

test("the base's file sets the floor for stalls, or turns them off", async () => {
  const capture = (ms) => `frame_ms\n${"1\n".repeat(300)}${ms}\n${"1\n".repeat(300)}`;
  for (const [setting, code] of [
    ["", 1],
    ["stall_floor: 8\n", 0],
    ["stalls: off\n", 0],
  ]) {
    const repo = await branchOf({ ...recordedGame(setting), "city.csv": capture(1) });
    repo.write({ ...recordedGame("stalls: off\n"), "city.csv": capture(7) });
    await resultOf(repo, code);
  }
});
