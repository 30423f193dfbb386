// What the gate makes of programs that the GPU limits, with no option and no adapter.
import assert from "node:assert/strict";
import { test } from "node:test";

import { framegateJson } from "../support/programs.mjs";
import { assertSchedule } from "../support/schedule.mjs";
import { assertNear, compare, MESA, play, script, STAND_INS } from "./scripts.mjs";

const culprit = ({ culprit: block }) => block && `${block.thread}:${block.path}`;
const passes = (lighting) => `B0 (shadows w500 ) (lighting w${lighting} ) e`;

for (const [way, frame] of [
  ["never waits", "+0 s F"],
  ["waits for each frame", "{render +0 S W } F"],
  ["polls", "{render +0 S O } F"],
]) {
  test(`a slower pass is named in a Vulkan program that ${way}`, async () => {
    const side = (us) => script("vulkan-marked", 50, passes(us), frame);
    const result = await compare(side(1500), side(2500), STAND_INS);
    assert.deepEqual([result.code, culprit(result)], [1, "gpu:lighting"]);
    assertSchedule(result, "lockstep");
  });
}

test("a rise that is spread over the passes is not blamed on the wait", async () => {
  const side = (us) =>
    script("vulkan-marked", 50, `B0 (a w${us} ) (b w${us} ) (c w${us} ) e`, "+0 S W F");
  const result = await compare(side(500), side(900), STAND_INS);
  assert.deepEqual([result.code, culprit(result)], [1, null]);
});

test("a pass says first that the GPU's work rose where it has slack", async () => {
  const side = (us) => script("vulkan-marked", 50, passes(us), "{think c4000 } +0 s F");
  const result = await compare(side(500), side(1500), STAND_INS, "--threshold=30");
  assert.equal(result.verdict, "pass");
  assert.match(result.reason, /^Work on gpu rose by 100.0%, most of all in lighting, without/);
});

test("a limiter hides neither the GPU's work nor, in GL, the program's", async () => {
  const vulkan = (us) => script("vulkan-marked", 40, passes(us), "+0 s L6000 F");
  assert.equal(culprit(await compare(vulkan(1500), vulkan(3500), STAND_INS)), "gpu:lighting");
  const gl = (us) => script("gl-marked", 30, "", `{think c${us} } d1 L10000 S F`);
  assert.equal(culprit(await compare(gl(2000), gl(6000), MESA)), "main:think");
});

for (const [where, frame] of [
  ["on its own thread", (fills) => `(sky d2 ) (lighting d${fills} ) F`],
  ["on a render thread", (fills) => `T(sky,d2,),(lighting,d${fills},) F`],
]) {
  test(`a GL program that never waits fails, when it draws ${where}`, async () => {
    const side = (fills) => script("gl-marked", 40, "d1 I", frame(fills));
    const result = await compare(side(20), side(80), MESA);
    const lighting = result.blocks.find(({ path }) => path === "lighting");
    assert.deepEqual([result.code, lighting.thread, lighting.change_ms > 0], [1, "gpu", true]);
  });
}

test("no more than three frames are in flight", async () => {
  const run = await play("vulkan-marked", 20, passes(9500), "+0 s F", STAND_INS, "--warmup=4");
  assert.ok(run.frame.mean_ms > 9, `${run.frame.mean_ms}`);
  assertNear(run.block["gpu:lighting"].mean_ms, 9.5, 0.001);
});

test("a headless program has frames however it waits", async () => {
  for (const wait of ["S W", "S O", "s I"])
    assert.equal((await play("vulkan-unmarked", 9, passes(9), `+0 ${wait}`, STAND_INS)).frames, 9);
  for (const wait of ["I", "W", "O"])
    assert.equal((await play("gl-unmarked", 9, "", `d1 ${wait}`, MESA)).frames, 9);
});

test("inferred frames pass only if both sides' are made of the same calls", async () => {
  const side = (frame) => script("vulkan-unmarked", 999, "B0 f2 w2000 e B1 f1 w1100 e", frame);
  const judge = (head, ...options) =>
    compare(side("+0 S W"), side(head), STAND_INS, "--frames=40", "--threshold=30", ...options);
  assert.equal((await judge("+0 S W")).code, 0);
  for (const head of ["+1 S W +1 S W", "+0 s I +0 S W"]) {
    const { code, caveats } = await judge(head);
    assert.equal(code, 3);
    assert.ok(caveats.some((caveat) => caveat.code === "frames_made_differently"));
  }
});

test("runs made at different times blame no change for another GPU", async () => {
  const folder = async (us, STAND_IN_GPU) =>
    (await play("vulkan-marked", 12, passes(us), "+0 S W F", { ...STAND_INS, STAND_IN_GPU })).out;
  const base = await folder(1000, "Old");
  const verdict = async (gpu) =>
    (await framegateJson(["compare", "--base", base, "--head", await folder(20000, gpu)])).json
      .verdict;
  assert.deepEqual([await verdict("Old"), await verdict("New")], ["regression", "incomparable"]);
});

test("asking whether the GPU has finished never makes a program wait", async () => {
  const frame = `+0 S {asking ${"o ".repeat(100)} } W F`;
  const run = await play("vulkan-marked", 8, passes(30000), frame, STAND_INS);
  assert.ok(run.block["main:asking"].mean_ms < 10, `${run.block["main:asking"].mean_ms}`);
});

test("the time between a program's polls counts as its wait", async () => {
  const frame = `+0 S {asking ${"o z2000 ".repeat(5)} o } W F`;
  const { block } = await play("vulkan-marked", 8, passes(30000), frame, STAND_INS);
  assert.ok(block["main:asking/sync"].mean_ms > block["main:asking"].self_ms);
});

test("the CPU's time between two draws or launches is not the GPU's", async () => {
  const gl = await play("gl-marked", 10, "", "(scene d1 c30000 d1 ) S F", MESA);
  assert.ok(gl.block["gpu:scene"].mean_ms < 15, `${gl.block["gpu:scene"].mean_ms}`);
  const cuda = await play("cuda-marked", 10, "", "k1000 z20000 k2000 z20000 F", STAND_INS);
  assertNear(cuda.block["gpu:frame"].mean_ms, 3, 2);
});

test("a long job on a queue of its own stalls no frame at the end of a turn", async () => {
  const setUp = "B0 (l w1000 ) e q2 B1 (bake w60000 ) e";
  const side = (more) => script("vulkan-marked", 100, setUp, `c3000 q0 +0 s F ${more}`);
  const result = await compare(side(""), side("%25 q2 +1 s"), STAND_INS, "--threshold=20");
  assertSchedule(result, "lockstep");
  assert.equal(result.code, 0, result.reason);
});

test("frames end at one surface's presents, and a program's loading makes none", async () => {
  assert.equal((await play("gl-unmarked", 9, "", "d1 S d1 s", MESA)).frames, 9);
  assert.equal((await play("gl-unmarked", 9, "d1 I d1 I d1 I", "d1 S", MESA)).frames, 9);
});

test("a program may number its own queries, and label its mipmaps", async () => {
  const { block } = await play("gl-marked", 6, "d1 I", "(mips M ) (drawn d1 ) n S F", MESA);
  assert.ok(block["gpu:mips"].mean_ms > 0);
});
