// CUDA, against a stand-in for its driver.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertNear, compare, play, program, script, STAND_INS } from "./scripts.mjs";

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

test("a graph capture survives marks, turns, samples and the adapter", async () => {
  const command = script("cuda-marked", 30, "q1", "k300 g (heavy [ k300 ] ) E F G k300 F");
  assert.notEqual((await compare(command, command, STAND_INS, "--pairs=1")).schedule, undefined);
});
