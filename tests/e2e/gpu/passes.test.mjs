// Labels become blocks. The stand-in driver's times are exact, so the answers are known.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { seededRandom } from "../../../benchmarks/live/random.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { assertNear, measure, MESA, namesOn, play, script, STAND_INS } from "./scripts.mjs";

const ROLES = ["gpu", "gpu.graphics2", "gpu.compute"];

/** A tree of labels, with work and other things at its leaves. */
function makeTree(random, leaves, path = []) {
  return Array.from({ length: Math.floor(random.between(1, 4)) }, () => {
    const name = random.pick(["sky", "shadows", "lighting", "bloom", "ui", "fog"]);
    if (path.length === 3 || path.includes(name) || random.between(0, 1) < 0.35)
      return random.pick(leaves)();
    const inside = makeTree(random, leaves, [...path, name]);
    return { name, isMarker: random.between(0, 1) < 0.3, inside };
  });
}

const wordsOf = (tree) =>
  tree.flatMap((it) => {
    const [begin, end] = it.name ? (it.isMarker ? "[]" : "()") : [];
    return it.name ? [begin + it.name, ...wordsOf(it.inside), end] : it.words;
  });

/** Adds each block's own microseconds and calls. */
function addUp(tree, role, path, sums) {
  const own = (sums[`${role}:${path.join("/") || "frame"}`] ??= { us: 0, calls: 0 });
  own.calls += path.length > 0;
  for (const it of tree) {
    if (it.name) addUp(it.inside, role, [...path, it.name], sums);
    else own.us += it.us;
  }
}

/** Buffers on up to three queues: recorded once or in each frame, on threads, with secondary ones. */
function makeProgram(seed, roles) {
  const random = seededRandom(seed);
  const [setUp, frame, sums] = [[], [], {}];
  let [primary, secondary] = [0, 50];
  for (const [queue, role] of roles.entries()) {
    const work = () => {
      const us = Math.floor(random.between(1, 60));
      return { us, words: [`w${us}`] };
    };
    const named = (name, inside) => ({ name, inside: [inside] });
    const executed = (begin, wrap) => {
      const it = named(`part${secondary}`, work());
      setUp.push(`${begin}${secondary}`, ...wordsOf([it]), "e");
      return { tree: it, words: wrap(`x${secondary++}`) };
    };
    const inPass = (begin) => {
      const it = named("pass", work());
      return { tree: it, words: [begin, ...wordsOf([it]), "p"] };
    };
    const leaves = [work, work, () => (secondary < 99 ? executed("B", (x) => [x]) : work())];
    if (role !== "gpu.compute") {
      leaves.push(() => inPass(random.pick(["P", "V"])));
      leaves.push(() => (secondary < 99 ? executed("i", (x) => ["X", x, "p"]) : work()));
    }
    const resolved = (tree) =>
      tree.map((it) => (it.name ? { ...it, inside: resolved(it.inside) } : (it.tree ?? it)));

    setUp.push(`q${queue}`);
    frame.push(`q${queue}`);
    for (let count = Math.floor(random.between(1, 4)); count > 0; count--, primary++) {
      const tree = makeTree(random, leaves);
      const isReused = random.between(0, 1) < 0.5;
      const words = [`${isReused ? "B" : "b"}${primary}`, ...wordsOf(tree), "e"];
      (isReused ? setUp : frame).push(...(isReused ? [] : ["I"]), `T${words.join(",")}`, "J");
      for (let times = isReused ? random.pick([1, 1, 2]) : 1; times > 0; times--) {
        frame.push(`+${primary}`, ...(count === 1 || random.between(0, 1) < 0.4 ? ["s"] : []));
        addUp(resolved(tree), role, [], sums);
      }
    }
  }
  return { setUp: setUp.join(" "), frame: `${frame.join(" ")} F`, sums };
}

test("generated trees of labels get their exact times, on every queue", async () => {
  for (let seed = 0; seed < 25; seed++) {
    const { setUp, frame, sums } = makeProgram(seed, ROLES.slice(0, 1 + (seed % 3)));
    const run = await play("vulkan-marked", 99, setUp, frame, STAND_INS, "--frames=12");
    assert.deepEqual(namesOn(run, "gpu"), Object.keys(sums).sort(), `seed ${seed}`);
    for (const [name, { us, calls }] of Object.entries(sums)) {
      assertNear(run.block[name].self_ms * 1000, us, 0.1, `seed ${seed}, ${name}`);
      if (calls) assert.equal(run.block[name].calls, 11 * calls, `seed ${seed}, ${name}`);
    }
  }
});

test("the same trees are valid Vulkan on a real driver", async () => {
  for (let seed = 0; seed < 5; seed++) {
    const { setUp, frame, sums } = makeProgram(seed, ["gpu"]);
    const log = join(temporaryFolder(), "log");
    const run = await measure(
      ["sh", "-c", `exec ${script("vulkan-marked", 6, setUp, frame)} >${log} 2>&1`],
      { ...MESA, VK_INSTANCE_LAYERS: "VK_LAYER_KHRONOS_validation", VK_LOADER_DEBUG: "layer" },
    );
    const said = readFileSync(log, "utf8");
    assert.match(said, /<Application>.*FRAMEGATE_hook.*KHRONOS_validation.*<Drivers>/s);
    assert.doesNotMatch(said, /Validation (Error|Warning)/);
    assert.deepEqual(namesOn(run, "gpu"), Object.keys(sums).sort());
  }
});

const selfTimes = (run) =>
  Object.fromEntries(
    namesOn(run, "gpu").map((name) => [name, Math.round(run.block[name].self_ms * 1000)]),
  );

test("a label may span buffers, submissions and frames, and the time between is not in it", async () => {
  const setUp = "F B0 (world w100 e B1 w200 ) w10 e <everything";
  const run = await play("vulkan-marked", 20, setUp, "+0 s z2000 +1 s F", STAND_INS);
  assert.deepEqual(run.notes, []);
  assertNear(run.block["gpu:frame"].mean_ms, 0.31, 0.001);
  assertNear(run.block["gpu:everything"].mean_ms, 0.31, 0.001);
  assertNear(run.block["gpu:everything/world"].self_ms, 0.3, 0.001);
});

test("a frame's number, a repeated name and a lost end make no new blocks", async () => {
  const frame = "I b0 # (sky (sky w100 ) ) ) (lost w50 e +0 s F";
  const run = await play("vulkan-marked", 80, "", frame, STAND_INS);
  assert.ok(namesOn(run, "gpu").length <= 6, `${namesOn(run, "gpu")}`);
  assertNear(run.block["gpu:frame"].mean_ms, 0.15, 0.001);
});

test("a queue that works in some frames has none in the rest, and is not waited for", async () => {
  const setUp = "B0 w100 e q2 B1 (bake w20000 ) e";
  const frame = "F q0 +0 s z3000 %10 q2 +1 s";
  const run = await play("vulkan-marked", 99, setUp, frame, STAND_INS, "--frames=41");
  assert.deepEqual(selfTimes(run), {
    "gpu.compute:bake": 2000,
    "gpu.compute:frame": 0,
    "gpu:frame": 100,
  });
  assert.ok(run.block["main:gpu wait"].mean_ms < 0.5);
});

test("a queue that only transfers has no time, which is not a time of zero", async () => {
  const run = await play("vulkan-marked", 9, "q3 B0 (up w100 ) e", "+0 s F", STAND_INS);
  assert.deepEqual(namesOn(run, "gpu"), []);
});

test("the most memory that was ever allocated is a figure, and the GPU is named", async () => {
  const run = await play("vulkan-marked", 5, "B0 e a30 A a10", "+0 s F", STAND_INS);
  assert.equal(run.frame.gpu_memory_mib, 34);
  assert.equal(run.machine.gpu, "Stand-in");
  assert.match(run.machine.driver, /^Vulkan driver 0x7, on Linux/);
  const plain = await play("vulkan-marked", 5, "B0 e", "+0 s F", STAND_INS, "--hook=none");
  assert.deepEqual([plain.machine.name, namesOn(plain, "")], [run.machine.name, []]);
});

test("GL's groups become blocks, whatever the program has bound or is compiling", async () => {
  const frame = "(scene (light d1 ) (heavy d30 C m ) ) l R S F";
  for (const name of ["gl-marked", "gl-unmarked"]) {
    const run = await play(name, 20, "Q l", frame, MESA);
    const blocks = ["gpu:frame", "gpu:scene", "gpu:scene/heavy", "gpu:scene/light"];
    assert.deepEqual([run.frames, run.notes, namesOn(run, "gpu")], [20, [], blocks]);
    assert.ok(run.block[blocks[2]].mean_ms > 4 * run.block[blocks[3]].mean_ms);
    assert.equal("main:draw" in run.block, name === "gl-unmarked");
  }
});

test("a pause before the swap is not the GPU's time", async () => {
  const run = await play("gl-marked", 12, "", "d1 z30000 S F", MESA);
  assert.ok(run.block["gpu:frame"].mean_ms < 10, `${run.block["gpu:frame"].mean_ms}`);
});

test("a loading's work on the GPU stays out of the frames that follow", async () => {
  const setUp = "B0 (sky w100 ) e ?harbour";
  const run = await play("vulkan-marked", 40, setUp, "+0 S W F ^29 !flight", STAND_INS);
  assert.deepEqual([run.frames, run.notes, run.block["gpu:sky"].calls], [10, [], 9]);
  assertNear(run.block["gpu:sky"].mean_ms, 0.1, 0.001);
});
