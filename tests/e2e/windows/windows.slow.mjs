// The runner, the probe and the sampler for Windows, under Wine.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, describe, it } from "node:test";

import { assertGpuBlocks } from "../adapters/gpu.mjs";
import { projectOf } from "../collector/fixtures.mjs";
import { firstOf, gameSource, guiltyLine } from "../explain/game.mjs";
import { recordProgram } from "../probe/recording.mjs";
import { startCollector } from "../support/collector.mjs";
import { succeed } from "../support/programs.mjs";
import { MINGW, STRICT, needsWindows, programs, useWine } from "./wine.mjs";

describe("on Windows", needsWindows, () => {
  const { cwd, env, options, framegate, compile } = useWine();

  before(async () => {
    await compile(
      "-DFRAMEGATE_EXPORT",
      `${programs}/host.c`,
      "probe/framegate.c",
      "-Wl,--out-implib,host.a",
      "-o",
      "host.exe",
    );
    await compile(
      "-DFRAMEGATE_IMPORT",
      "-shared",
      `${programs}/game.c`,
      "host.a",
      "-o",
      "game.dll",
    );
  });

  async function assertRecords(program) {
    const out = `бег ${program}`;
    const { json } = await framegate([
      "run",
      "--runs=2",
      "--warmup=0",
      "--out",
      out,
      "--",
      program,
      'a "b\\" c\\',
    ]);
    const calls = json.blocks.map(({ thread, path, calls }) => `${thread}:${path} ${calls}`);
    assert.deepEqual(calls, ["main:game 5", "main:game/reloaded 5", "worker:job 5"]);
    assert.deepEqual([json.machine.os, readdirSync(join(cwd, out)).length], ["Wine", 2]);
    assert.match(json.build.sha256, /^[0-9a-f]{64}$/);
    assert.ok(json.counters[0].mean > 1e5);
  }

  it("records threads, and a DLL that is loaded again and again", () => assertRecords("host.exe"));

  it("records with the probe's branch for MSVC", async () => {
    const headers = ["windows", "psapi", "intrin", "errno", "stdint", "stdio", "stdlib", "string"];
    const includes = headers.map((name) => `#include <${name}.h>\n`).join("");
    writeFileSync(
      join(cwd, "msvc.c"),
      `${includes}#undef __GNUC__\n#undef __clang__\n#undef __forceinline\n#include "framegate.c"\n`,
    );
    const flags = [`--target=${MINGW}`, "-fms-extensions", "-femulated-tls", "-DFRAMEGATE_EXPORT"];
    await succeed("clang", [...STRICT, ...flags, "-c", "msvc.c"], { cwd });
    await compile("-DFRAMEGATE_EXPORT", `${programs}/host.c`, "msvc.o", "-o", "host.exe");
    await assertRecords("host");
  });

  it("makes one recording of DLLs that each have the probe", async () => {
    writeFileSync(
      join(cwd, "level.c"),
      `#include "framegate.h"
      __declspec(dllexport) void play(void) { FG_BEGIN(NAME); FG_END(); FG_FRAME(); }`,
    );
    writeFileSync(
      join(cwd, "levels.c"),
      `#include <windows.h>
      int main(void) {
          for (int i = 0; i < 10; i++) {
              HMODULE level = LoadLibraryA(i % 2 ? "odd.dll" : "even.dll");
              GetProcAddress(level, "play")();
              FreeLibrary(level);
          }
      }`,
    );
    for (const name of ["odd", "even"])
      await compile(
        "-shared",
        "-static-libgcc",
        `-DNAME="${name}"`,
        "level.c",
        "probe/framegate.c",
        "-o",
        `${name}.dll`,
      );
    await compile("levels.c", "-o", "levels.exe");
    const { json } = await framegate([
      "run",
      "--runs=1",
      "--warmup=0",
      "--out=levels",
      "--",
      "levels.exe",
    ]);
    assert.deepEqual([json.frames, json.blocks.length], [10, 2]);
    assert.ok(json.build.libraries_sha256);
  });

  it("compiles the probe with clang.exe, which is not GCC and has standard volatile", async () => {
    const flags = [
      "--target=x86_64-pc-windows-msvc",
      "-D_ISO_VOLATILE",
      "-E",
      "-Iprobe",
      "-xc",
      "-",
    ];
    // Microsoft's headers are not here.
    const input = readFileSync(join(cwd, "probe/framegate.c"), "utf8").replace(
      /^#include <.*/gm,
      "",
    );
    const { stdout } = await succeed("clang", [...flags, "-ffreestanding"], { cwd, input });
    assert.match(stdout, /__atomic_load_n/);
  });

  it("gives each command its own server for PDB files", async () => {
    const show = ["run", "--", "cmd", "/c", "echo %_MSPDBSRV_ENDPOINT_%"];
    assert.match((await framegate(show)).json.error.message, /\| framegate-\d+-\d+/);
  });

  it("names a crash, and ends a hang with all that it started", async () => {
    const failure = async (...args) =>
      (await framegate(["run", "--runs=1", ...args])).json.error.message;
    assert.match(await failure("host", "crash"), /0xC0000005 \(access violation\), with 5 frames/);
    assert.match(
      await failure("--timeout=3", "cmd", "/c", "echo là & host hang"),
      /timed out after 3 s.*\| l/s,
    );
    assert.doesNotMatch((await succeed("wine", ["tasklist"], options)).stdout, /host\.exe/);
    assert.match(await failure("nothing"), /cannot start nothing: command not found/);
  });

  it("catches the scene's regression in lockstep, and a collector takes the runs", async (t) => {
    const sides = ["--base", "scene.exe", "--head", "scene.exe --regress broadphase=8"];
    const { code, json } = await framegate(["ab", "--freeze=always", ...sides]);
    assert.deepEqual([code, json.schedule, json.measurement.frozen], [1, "lockstep", true]);
    assert.equal(json.blocks[0].path, "update/physics/broadphase");

    const collector = await startCollector();
    t.after(() => collector.stop());
    const config = "runs: 2\nbenchmarks:\n  city: { command: scene.exe --frames 30 }\n";
    writeFileSync(join(cwd, "framegate.yml"), config);
    const job = await framegate(
      ["ci", "--history", "--commit", "1"],
      collector.environment("game"),
    );
    assert.equal(job.code, 0, job.stdout);
    const [{ machine, run_count }] = (await projectOf(collector, "game").get("/submissions"))
      .submissions;
    assert.deepEqual([machine.endsWith("wine"), run_count], [true, 2]);
  });

  async function compileWithPdb(source, program, ...flags) {
    const libgcc = await succeed(`${MINGW}-gcc`, ["-print-libgcc-file-name"]);
    const clang = [`--target=${MINGW}`, "-O2", "-g", "-gcodeview", "-Iprobe", "-static", ...flags];
    const link = ["-fuse-ld=lld", "-Wl,--pdb=", `-L${dirname(libgcc.stdout)}`, "-lpthread"];
    await succeed("clang", [...clang, source, "probe/framegate.c", "-o", program, ...link], {
      cwd,
    });
  }

  for (const [slow, name, thread, block] of [
    ["inlined", "collide", "main", "physics"],
    ["worker", "decode", "audio", null],
    ["library", "upload", "main", null],
  ])
    it(`names the function and line of a slowdown: ${slow}`, async () => {
      for (const [side, place] of [["old"], ["new", slow]]) {
        mkdirSync(join(cwd, side), { recursive: true });
        writeFileSync(join(cwd, side, "game.c"), gameSource(place, 200));
        await compileWithPdb(`${side}/game.c`, `${side}/game.exe`);
      }
      const sides = ["--base", "old\\game.exe", "--head", "new\\game.exe"];
      const { json } = await framegate(["ab", ...sides, "--pairs=6", "--warmup=2"]);
      const [first] = json.functions;
      assert.equal(firstOf(json), `${name} new/game.c:${guiltyLine(slow)}`);
      assert.deepEqual([json.sampling.clock, first.thread, first.block], ["wall", thread, block]);
    });

  for (const level of ["-O0", "-O2"])
    it(`unwinds through each kind of prologue, at ${level}`, async () => {
      const out = `--out=prologues${level}`;
      await compileWithPdb(`${programs}/prologues.c`, "prologues.exe", level);
      await framegate(["run", "--sample", "--runs=1", out, "--", "prologues.exe"]);
      await framegate(["export", `prologues${level}`, "--format=folded", `${out}.txt`]);

      const chain = `;main;with_large_frame;with_frame_pointer;with_saved_vector;with_pushes;without_frame`;
      const stacks = readFileSync(join(cwd, `prologues${level}.txt`), "utf8")
        .match(/^.*;with(out)?_\w+(?= \d+$)/gm)
        .map((stack) => stack.replace(/;\(.*?\)/g, "").replace(/^main/, ""));
      assert.match(stacks.join("\n"), /with_pushes/);
      assert.deepEqual(
        stacks.filter((stack) => !chain.startsWith(stack)),
        [],
      );
    });

  it("records through framegate.dll, as another language would", async () => {
    writeFileSync(
      join(cwd, "script.c"),
      `#include <windows.h>
      static void call(const char *name) {
          ((void (*)(const char *))(void *)GetProcAddress(LoadLibraryA("framegate.dll"), name))("update");
      }
      int main(void) {
          for (int i = 0; i < 5; i++)
              call("fg_begin"), call("fg_end"), call("fg_frame");
      }`,
    );
    await compile("script.c", "-o", "script.exe");
    const { json } = await framegate(["run", "--runs=1", "--warmup=0", "--out=script", "script"]);
    assert.deepEqual([json.frames, json.blocks.map(({ path }) => path)], [5, ["update"]]);
    assert.deepEqual(json.notes, []);
  });

  it("times the GPU through Direct3D 11", async () => {
    await compile(`${programs}/d3d11.c`, "probe/framegate.c", "-ld3d11", "-o", "d3d11.exe");
    assertGpuBlocks(await recordProgram("wine", [join(cwd, "d3d11.exe")], env));
  });
});
