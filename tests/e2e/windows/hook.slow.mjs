// What the hook sees of Windows programs, and how it gets into them.
import assert from "node:assert/strict";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, it } from "node:test";

import { namesOn } from "../gpu/scripts.mjs";
import { root, succeed } from "../support/programs.mjs";
import { useGames } from "./games.mjs";
import { needsWindows, programs } from "./wine.mjs";

describe("the hook on Windows", needsWindows, () => {
  const { cwd, options, compile, attempt, measure, play } = useGames();
  const PASSES = "(scene (shadows d2 ) (lighting d60 ) )";
  const GPU_BLOCKS = ["gpu:frame", "gpu:scene", "gpu:scene/lighting", "gpu:scene/shadows"];

  before(() => compile(`${programs}/launcher.c`, "-o", "launcher.exe"));

  function assertPasses(run) {
    assert.deepEqual(namesOn(run, "gpu"), GPU_BLOCKS);
    const ms = (name) => run.block[`gpu:${name}`].mean_ms;
    assert.ok(ms("scene/lighting") > ms("scene/shadows") && ms("scene/shadows") > 0);
    assert.ok(ms("frame") >= ms("scene"));
    assert.deepEqual(run.notes, []);
  }

  for (const [name, setUp, frame, blocks] of [
    ["game11", "w0", `${PASSES} P`, ["draw", "gpu wait", "program", "swap"]],
    ["game11", "w1", `${PASSES} p`, ["draw", "gpu wait", "program", "swap"]],
    ["game11", "w3", `${PASSES} P`, ["draw", "gpu wait", "program", "swap"]],
    ["game12", "w1", `b0 ${PASSES} e +0 s P I`, ["gpu wait", "program", "submit", "swap", "sync"]],
  ])
    it(`gives frames, waits, passes and the GPU's name: ${name} ${frame}`, async () => {
      const run = await play(name, 20, setUp, frame);
      assertPasses(run);
      assert.equal(run.frames, 20);
      assert.deepEqual(
        namesOn(run, "main:"),
        blocks.map((block) => `main:${block}`),
      );
      assert.match(run.machine.gpu, /NVIDIA|llvmpipe/);
      assert.match(run.machine.driver, /^\d+\.\d+\.\d+\.\d+, on Wine/);
    });

  it("joins a program's own frames and blocks, whichever thread draws", async () => {
    for (const [name, setUp, frame] of [
      ["marked11", "w1", `{render ${PASSES} P P } F`],
      ["marked11", "", `{render T${PASSES.replaceAll(" ", ",")} } F`],
      ["marked12", "w1", `{render b0 ${PASSES} e +0 s P P } F`],
    ]) {
      const run = await play(name, 12, setUp, frame);
      assertPasses(run);
      assert.equal(run.frames, 12);
      assert.ok(run.block["main:render"] && !run.block["main:program"]);
    }
  });

  it("does not make a thread that marks frames wait for one that draws", async () => {
    const run = await play("marked11", 200, "rd300,I", "z1000 F");
    assert.ok(run.block["gpu:frame"].mean_ms > 0);
    assert.ok(run.block["main:gpu wait"].mean_ms < run.frame.mean_ms / 4);
  });

  it("measures the game that is named, after a launcher that draws", async () => {
    const command = ["cmd", "/c", "game12 3 w1 P & game11 999999 w1 P"];
    const { error } = await attempt(command, "--frames=9");
    assert.match(error.message, /in another process before it did in .*game11.exe.*--binary/);
    assert.equal((await measure(command, "--frames=9", "--binary=game11.exe")).frames, 9);
  });

  it("ends no frame at a test, a second window or a loading", async () => {
    assert.equal((await play("game11", 9, "w1", "d1 t t P t")).frames, 9);
    assert.equal((await play("game11", 9, "w1 w1", "d1 u0 P u1 p")).frames, 9);
    assert.equal((await play("game12", 9, "w1 w1 b0 d1 e", "+0 s u0 p u1 P I R")).frames, 9);
    assert.equal((await play("game11", 9, "d1 I d1 I w1", "d1 P")).frames, 9);
  });

  it("infers the frames of a program without a window, however it waits", async () => {
    for (const wait of ["I", "O"])
      assert.equal((await play("game11", 9, "", `d1 ${wait}`)).frames, 9);
    for (const wait of ["I", "i", "O"])
      assert.equal((await play("game12", 9, "b0 d1 e", `+0 s ${wait}`)).frames, 9);
  });

  it("turns vsync off by Microsoft's rules, and only where it leads", async () => {
    const frame = "+0 s t P I R +0 s p";
    assert.ok((await play("game12", 8, "W999 w1 b0 d1 e", frame)).frame.median_ms < 100);
    assert.ok((await play("marked12", 4, "W999 w1 b0 d1 e", `${frame} F`)).frame.median_ms > 190);
  });

  it("counts the wait for a swap chain's object", async () => {
    const { block } = await play("game12", 9, "w2 b0 d1 e", "a +0 s P");
    assert.equal(block["main:swap"].calls, 2 * 8);
  });

  it("refuses a run in which the GPU was removed", async () => {
    const { error } = await attempt(["game12", "9", "W4 w1 b0 d1 e", "+0 s P"]);
    assert.match(error.message, /lost its GPU, which was reset or removed/);
  });

  it("keeps no device alive, and follows the next", async () => {
    for (const [name, work] of [
      ["game11", `w1 ${PASSES} P`],
      ["game12", `w1 b0 ${PASSES} e +0 s P`],
    ]) {
      const run = await play(name, 5, "", `${work} I X`);
      assert.deepEqual([run.frames, namesOn(run, "gpu")], [5, GPU_BLOCKS]);
    }
  });

  it("lets no more than three frames be in flight", async () => {
    for (const [name, setUp, frame] of [
      ["marked11", "", "d300 F"],
      ["marked12", "b0 d300 e", "+0 s F"],
    ]) {
      const run = await play(name, 30, setUp, frame, "--warmup=5");
      assert.ok(run.frame.mean_ms > run.block["gpu:frame"].mean_ms / 2, name);
    }
  });

  it("leaves the program's pauses out of the GPU's time", async () => {
    const { block } = await play("game11", 8, "w1", "(scene d1 z60000 d1 ) d1 z60000 P");
    assert.ok(block["gpu:frame"].mean_ms < 30, `${block["gpu:frame"].mean_ms}`);
  });

  it("times a deferred context's work", async () => {
    const { block } = await play("game11", 8, "w1", "(light D1 ) (heavy D100 ) P");
    assert.ok(block["gpu:heavy"].mean_ms > block["gpu:light"].mean_ms);
  });

  it("gives each queue a role, and follows labels across lists", async () => {
    const setUp =
      "w1 b0 (across d1 e b1 d1 ) e q1 b2 (second d1 ) e q2 b3 (async d1 ) e q3 b4 (up d1 ) e";
    const frame = "q0 <outer +0 +1 s > q1 +2 s q2 +3 s q3 +4 s q0 b5 (gone d1 ) e +5 s I -5 P";
    const run = await play("game12", 9, setUp, frame);
    assert.deepEqual(namesOn(run, "gpu"), [
      "gpu.compute:async",
      "gpu.compute:frame",
      "gpu.graphics2:frame",
      "gpu.graphics2:second",
      "gpu:frame",
      "gpu:gone",
      "gpu:outer",
      "gpu:outer/across",
    ]);
  });

  it("gives the main role to the queue that presents, although another worked first", async () => {
    const setUp = "q1 N b1 (upload d1 ) e q0 w1 b0 (scene d1 ) e";
    const run = await play("game12", 9, setUp, "q1 +1 s q0 +0 s P I");
    assert.ok(run.block["gpu:scene"] && run.block["gpu.graphics2:upload"]);
  });

  it("reads each format of BeginEvent", async () => {
    const labels = ["[nnarrow", "[1first", "[2second", "[%argument", "(*", "[?unknown (inner d1 )"];
    const run = await play("game12", 5, `w1 b0 ${labels.join(" d1 ) ")} ) e`, "+0 s P I");
    const names = ["argument", "first", "frame", "inner", "narrow", "second", "тени"];
    assert.deepEqual(
      namesOn(run, "gpu"),
      names.map((name) => `gpu:${name}`),
    );
  });

  it("observes Vulkan, whose loader under Wine takes no layers", async () => {
    const loader = "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/vulkan-1.dll";
    const source = join(root, "tests/e2e/gpu/programs/vulkan.c");
    const flags = ["-DFRAMEGATE_DISABLE", "-idirafter", "/usr/include", "-static", "-w"];
    await compile(...flags, source, loader, "-lpthread", "-o", "vulkan.exe");
    const setUp = "B0 (scene (shadows f1 ) (lighting f20 ) ) e";
    for (const hook of [[], ["--hook=vulkan"]]) {
      const run = await play("vulkan", 9, setUp, "+0 S W", ...hook);
      assertPasses(run);
      assert.deepEqual([run.frames, run.block["main:sync"].calls], [9, 8]);
    }
  });

  it("follows a launcher, however it starts the game", async () => {
    writeFileSync(join(cwd, "play.bat"), '@launcher system game11 "7 w1 P"\r\n');
    assert.equal((await measure(["cmd", "/c", "play.bat"])).frames, 7);
    for (const how of ["shell", "suspended", "user"])
      assert.equal((await measure(["launcher", how, "game11.exe", "7 w1 P"])).frames, 7, how);
    assert.equal((await measure(["launcher", "shell", "marked11.exe", "7 w1 F"])).frames, 7);
  });

  it("observes a program whose DLL starts the probe before the hook is there", async () => {
    writeFileSync(
      join(cwd, "early.c"),
      `#include "framegate.h"
      __attribute__((constructor)) static void start(void) { FG_BEGIN("early"); FG_END(); }`,
    );
    await compile(
      "-shared",
      "-static",
      "-DFRAMEGATE_EXPORT",
      "early.c",
      "probe/framegate.c",
      "-o",
      "early.dll",
    );
    const game = [`${programs}/game11.c`, "early.dll", "-static", "-ld3d11", "-lpthread"];
    await compile("-DFRAMEGATE_IMPORT", ...game, "-o", "early.exe");
    assertPasses(await play("early", 9, "w1", `${PASSES} P F`));
  });

  it("ends a program that never does, after --frames", async () => {
    assert.equal((await play("game12", 1e9, "w1 b0 d1 e", "+0 s P", "--frames=6")).frames, 6);
  });

  it("says what to do about a program that it cannot give frames", async () => {
    const failure = async (...more) =>
      (await attempt(["game11", "3", "w1", "P"], ...more)).error.message;
    assert.match(await failure("--hook=gl"), /not from OpenGL; record it with PresentMon/);
    assert.match(await failure("--hook=vulkan"), /--hook vulkan needs a 64-bit program/);
    assert.match(await failure("--hook=none"), /Direct3D 12 or Vulkan.*PresentMon/s);

    const hook = join(cwd, "libframegate-hook.dll");
    renameSync(hook, `${hook}.away`);
    try {
      assert.match(await failure("--hook=auto"), /libframegate-hook.dll is missing/);
      const { notes } = await play("marked11", 3, "w1", "P F");
      assert.match(JSON.stringify(notes), /GPU was not observed: libframegate-hook.dll is missing/);
    } finally {
      renameSync(`${hook}.away`, hook);
    }
  });

  it("names a 32-bit game as the cause, whether it ends, goes on or has the probe", async () => {
    const launch = (game, script) => ["launcher", "32-bit", game, script];
    const cause = /game11.exe is a 32-bit program, so the hook cannot enter it.*PresentMon/s;
    assert.match((await attempt(launch("game11.exe", "3 w1 P"))).error.message, cause);
    const endless = await attempt(launch("game11.exe", "999999 w1 P"), "--frames=3", "--timeout=5");
    assert.match(endless.error.message, cause);
    const { notes } = await measure(launch("marked11.exe", "3 w1 F"));
    assert.match(JSON.stringify(notes), /GPU was not observed: marked11.exe is a 32-bit program/);
  });

  it("stays in a table of methods that its owner rewrites", async () => {
    const parts = ["methods", "patch"].map((name) => join(root, `probe/hook/windows/${name}.c`));
    await compile(
      `-I${root}`,
      `${programs}/rewritten_table.c`,
      ...parts,
      "-luuid",
      "-o",
      "table.exe",
    );
    const { stdout } = await succeed("wine", ["table.exe"], options);
    assert.equal(stdout, "ours, first draw, ours, later draw, later set 1 2.5 3 4\r\n".repeat(2));
  });
});
