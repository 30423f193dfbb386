// CUDA, against a stand-in for its driver.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson } from "../support/programs.mjs";
import {
  assertNear,
  compare,
  measure,
  namesOn,
  play,
  program,
  script,
  STAND_INS,
} from "./scripts.mjs";

const DRIVERS = { new: STAND_INS, old: { LD_LIBRARY_PATH: program("old") } };

for (const [age, env] of Object.entries(DRIVERS)) {
  test(`a program that waits only at the end fails for its GPU's work, with the ${age} driver`, async () => {
    const side = (us) => script("cuda-marked", 50, age === "new" ? "q1" : "", `k${us} F`);
    const { code, culprit } = await compare(side(2000), side(3000), env);
    assert.deepEqual([code, culprit.thread, culprit.path], [1, "gpu", "frame"]);
  });
}

test("the GPU's time ends with its work, also where the program looks only later", async () => {
  const busy = await play("cuda-marked", 20, "", "k20000 W F", STAND_INS);
  assertNear(busy.block["gpu:frame"].mean_ms, 20, 3);
  assert.deepEqual([busy.machine.gpu, busy.block["main:sync"].wait], ["Stand-in", true]);
  const idle = await play("cuda-marked", 20, "", "k1000 z9000 W F", STAND_INS);
  assertNear(idle.block["gpu:frame"].mean_ms, 1, 0.9);
});

test("the adapter's blocks and Remotery's samples get their times", async () => {
  const frame = "(light k1000 (heavy k9000 ) ) E W F";
  for (const hook of [[], ["--hook=none"]]) {
    const run = await play("cuda-marked", 20, "q2", frame, STAND_INS, ...hook);
    assertNear(run.block["gpu:light/heavy"].mean_ms, 9, 1);
    assertNear(run.block["gpu:light"].self_ms, 1, 0.8);
    assert.ok(!(run.block["gpu:frame"]?.self_ms > 0.8));
  }
  const sampled = await play("cuda-marked", 20, "q2", "[ k2000 ] z5000 F", STAND_INS);
  assertNear(sampled.block["gpu:solve"].mean_ms, 2, 1);
  assertNear(sampled.block["gpu:frame"].mean_ms, 2, 1);
});

test("a frame that was not timed does not count as zero", async () => {
  const run = await play("cuda-marked", 60, "", "(heavy k3500 ) E F", STAND_INS, "--hook=none");
  assert.ok(run.frame.mean_ms < 2, "the queue is deep");
  assertNear(run.block["gpu:heavy"].mean_ms, 3.5, 0.01);
});

test("beside the hook too, a frame that the adapter lost does not count as zero", async () => {
  const tooMany = "(light ) ".repeat(1100);
  const frame = `(heavy k2000 ) E W F %3 ${tooMany} (heavy k2000 ) E W F`;
  const run = await play("cuda-marked", 15, "", frame, STAND_INS);
  assertNear(run.block["gpu:heavy"].mean_ms, 2, 0.05);
  assert.equal(run.block["gpu:light"], undefined);
});

test("nor do the last frames, which the adapter had yet to collect", async () => {
  const run = await play("cuda-marked", 99, "", "(heavy k9000 ) E F", STAND_INS, "--frames=9");
  assertNear(run.block["gpu:heavy"].mean_ms, 9, 0.05);
  assert.ok(run.block["gpu:frame"].self_ms < 0.8);
});

test("an adapter that lost most frames leaves the hook's times whole, and says so", async () => {
  const frame = `${"(light ) ".repeat(1100)} k2000 E W F`;
  const run = await play("cuda-marked", 9, "(heavy k2000 ) E W F", frame, STAND_INS);
  assert.deepEqual(namesOn(run, "gpu"), ["gpu:frame"]);
  assert.match(JSON.stringify(run.notes), /own blocks on gpu are left out.* only 1 of 10 frames/);
});

test("a run in which the gated block went untimed is not a fast run", async () => {
  const side = (more) => script("cuda-marked", 9, "", `${more} (heavy k2000 ) E W F`);
  const seen = join(temporaryFolder(), "seen");
  const lossy = side("(light ) ".repeat(1100));
  const head = `if [ -e ${seen} ]; then exec ${lossy}; else touch ${seen}; exec ${side("")}; fi`;
  const folder = async (command) =>
    (await measure(["sh", "-c", command], STAND_INS, "--runs=4")).out;
  const sides = ["--base", await folder(side("")), "--head", await folder(head)];
  const { code, json } = await framegateJson(["compare", ...sides, "--gate=gpu:heavy"]);
  assert.deepEqual([code, json.verdict], [3, "incomparable"]);
  assert.match(json.reason, /Some runs have no time for the gated block/);
});

test("a frame in which the adapter has no blocks has a time of zero", async () => {
  for (const hook of [[], ["--hook=none"]]) {
    const frame = "E W F %4 (heavy k2000 )";
    const run = await play("cuda-marked", 21, "", frame, STAND_INS, ...hook);
    assertNear(run.block["gpu:heavy"].mean_ms, 0.5, 0.01);
  }
});

test("a graph capture survives marks, turns, samples and the adapter", async () => {
  const command = script("cuda-marked", 30, "q1", "k300 g (heavy [ k300 ] ) E F G k300 F");
  assert.notEqual((await compare(command, command, STAND_INS, "--pairs=1")).schedule, undefined);
});
