// The hook in Direct3D 12: beside the adapter, and above what Windows has and Wine lacks.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, it } from "node:test";

import { assertNear, namesOn } from "../gpu/scripts.mjs";
import { useGames } from "./games.mjs";
import { needsWindows, programs } from "./wine.mjs";

describe("the hook in Direct3D 12", needsWindows, () => {
  const { cwd, env, compile, framegate, play } = useGames();
  const STRICT_GAME = "strict\\game12.exe";

  before(async () => {
    const exports = "D3D12CreateDevice=create_device @101\nD3D12GetInterface=get_interface @102";
    mkdirSync(join(cwd, "strict"));
    writeFileSync(join(cwd, "d3d12.def"), `EXPORTS\n${exports}\n`);
    copyFileSync(join(cwd, "game12.exe"), join(cwd, "strict/game12.exe"));
    await compile("-shared", `${programs}/strict_d3d12.c`, "d3d12.def", "-o", "strict/d3d12.dll");
    env.WINEDLLOVERRIDES += ";d3d12=n,b";
  });

  it("gives the adapter's lost and uncollected frames no time", async () => {
    const frame = "b0 :pass d60 ; e +0 s C F %4 b1 :open e +1 s b1 ; e";
    const { block } = await play("marked12", 99, "A", frame, "--frames=18");
    assertNear(block["gpu:pass"].mean_ms / block["gpu:frame"].mean_ms, 1, 0.1);
  });

  it("does not take the adapter's copies for work, nor wait for a long job", async () => {
    const frame = "q0 +0 s z5000 q2 C F ^5 j400 b1 :bake d1 ; e +1 s";
    const run = await play("marked12", 110, "b0 d1 e +0 s I q2 A", frame, "--warmup=3");
    assert.ok(run.block["main:gpu wait"].mean_ms < 1, `${run.block["main:gpu wait"].mean_ms}`);
    assert.equal(run.block["gpu.compute:bake"].calls, 1);
    assert.equal(run.block["gpu.compute:frame"].calls, 1);
  });

  it("infers no frames from the adapter's own polls", async () => {
    const run = await play("marked12", 9, "A", "b0 :pass d1 ; e +0 s C I", "--hook=auto");
    assert.deepEqual([run.frames, run.block["gpu:pass"].calls], [9, 8]);
  });

  it("without the hook, a queue that works in more frames is slower", async () => {
    const side = (period) => `marked12 41 "q2 A" "C I F %${period} b0 :job d30 ; e +0 s"`;
    const sides = ["--base", side(8), "--head", side(1), "--hook=none", "--pairs=6"];
    const { code, json } = await framegate(["ab", ...sides, "--gate=gpu.compute:job"]);
    assert.equal(code, 1, json.reason);
  });

  for (const [what, setUp, frame, names] of [
    ["a program that only computes", "q2 A", "b0 :own d1 ; e +0 s C", ["gpu:frame", "gpu:own"]],
    [
      "a second direct queue, though it works first",
      "N q1 A",
      "q1 b0 :own d1 ; e +0 s +0 s q0 b1 (label d1 ) e +1 s q1 C",
      ["gpu.graphics2:frame", "gpu.graphics2:own", "gpu:frame", "gpu:label"],
    ],
    ["one after an unused queue", "A q1 A", "b0 :own d1 ; e +0 s C", ["gpu:frame", "gpu:own"]],
    [
      "a compute queue, whose labels alone give way",
      "N q2 A",
      "q0 b1 (label d1 ) e +1 s q2 b0 (hidden :own d1 ; ) e +0 s C",
      ["gpu.compute:frame", "gpu.compute:own", "gpu:frame", "gpu:label"],
    ],
  ])
    it(`agrees with the adapter on the role of ${what}`, async () => {
      assert.deepEqual(namesOn(await play("marked12", 9, setUp, `${frame} I F`), "gpu"), names);
    });

  it("gives the main role to the queue that works", async () => {
    const run = await play("game12", 5, "N q1 w1 b0 (scene d1 ) e", "+0 s P I");
    assert.deepEqual(namesOn(run, "gpu"), ["gpu:frame", "gpu:scene"]);
  });

  it("times a label that ends in a list of its own", async () => {
    const { block } = await play("game12", 9, "b0 (all e b1 d60 e b2 ) e", "+0 +1 +2 s I");
    assert.ok(block["gpu:all"].mean_ms > block["gpu:frame"].mean_ms / 2);
  });

  it("follows many lists that change their tables of methods", async () => {
    const lists = Array.from({ length: 40 }, (_, i) => `b${i} (pass d1 ) e +${i}`);
    const frame = `${lists.join(" ")} s I`;
    const run = await play(STRICT_GAME, 8, frame.replaceAll("pass", "earlier"), frame);
    assert.deepEqual([run.frames, run.block["gpu:pass"].calls], [9, 8 * 40]);
  });

  it("follows a device that comes from a factory", async () => {
    for (const way of ["G1", "G2"]) {
      const run = await play(STRICT_GAME, 9, `${way} w1 b0 (scene d1 ) e`, "+0 s P I");
      assert.deepEqual([run.frames, namesOn(run, "gpu")], [9, ["gpu:frame", "gpu:scene"]]);
    }
  });

  it("writes no timestamp while a render pass is suspended, and still times its parts", async () => {
    const last = "b3 (last r4 d1 x ) (after d1 ) e";
    const others = "b0 (first r2 d1 x ) e b1 (empty ) e b2 (heavy r6 d30 x ) (again r6 d30 x ) e";
    const { block } = await play(STRICT_GAME, 9, `${last} ${others}`, "+0 +1 +2 +3 s I");
    for (const heavy of ["heavy", "again"])
      for (const light of ["first", "empty", "last", "after"])
        assert.ok(block[`gpu:${heavy}`].mean_ms > 2 * block[`gpu:${light}`].mean_ms, light);
  });
});
