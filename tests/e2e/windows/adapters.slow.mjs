// The adapters for Direct3D, and other profilers' zones through them: on Wine's Direct3D, and on a
// stand-in for what Wine cannot show.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, it } from "node:test";

import { assertGpuBlocks } from "../adapters/gpu.mjs";
import { calls, column, recordProgram, sum } from "../probe/recording.mjs";
import { succeed } from "../support/programs.mjs";
import { MINGW, STRICT, needsWindows, programs, useWine } from "./wine.mjs";

const FRAMES = 24;
const LIBRARIES = ["-ld3d11", "-ld3d12", "-static"];
const CLANG = [`--target=${MINGW}`, "-fms-extensions", "-femulated-tls"];

const inEveryFrame = (...blocks) => Object.fromEntries(blocks.map((block) => [block, FRAMES]));
const dropped = (run) => sum((run.counters.gpu_blocks_dropped ?? []).map(([, count]) => count));

describe("Direct3D", needsWindows, () => {
  const { cwd, env, framegate, compile } = useWine();
  const cpp = (...args) => succeed(`${MINGW}-g++`, [...STRICT, "-std=c++11", ...args], { cwd });
  const clang = (...args) => succeed("clang", [...STRICT, ...CLANG, ...args], { cwd });
  const record = (program, args = [], more = {}) =>
    recordProgram("wine", [join(cwd, program), ...args], { ...env, ...more });

  /** Compiles one of the programs, and links it with the objects that `before` has made. */
  async function build(program, compiler, source, flags = [], objects = ["framegate.o"]) {
    await compiler(...flags, "-c", join(programs, source), "-o", `${program}.o`);
    await cpp(`${program}.o`, ...objects, ...LIBRARIES, "-o", `${program}.exe`);
    return `${program}.exe`;
  }

  async function assertWaitsInLockstep(command, ...options) {
    const sides = ["--base", command, "--head", command, "--schedule=lockstep", "--pairs=2"];
    const { json } = await framegate(["ab", ...sides, "--warmup=0", ...options]);
    assert.equal(json.schedule, "lockstep", JSON.stringify(json));
    assert.ok(json.blocks.some(({ path, wait }) => path.endsWith("gpu wait") && wait));
  }

  before(async () => {
    await compile("-O1", "-c", "probe/framegate.c", "probe/compat/direct3d.c");
    await build("stand_in", compile, "stand_in.c");
    await build("d3d12", compile, "d3d12.c");
  });

  async function assertQueues(program) {
    const run = await record(program);
    assertGpuBlocks(run);
    const opened = run.ending.stdout;
    assert.match(opened, /^111[01]$/);
    const lists = ["gpu:scene", "gpu:shadows", "gpu:recorded once", "gpu.graphics2:mirror"]
      .concat("gpu.compute:particles", opened.endsWith("1") ? "gpu.copy:upload" : [])
      .flatMap((block) => [block, `${block}/light`]);
    assert.deepEqual([calls(run), dropped(run)], [inEveryFrame(...lists, "gpu:scene/heavy"), 0]);
  }

  it("12 times lists from several threads, on several queues", () => assertQueues("d3d12.exe"));

  it("12 does the same from C++", async () =>
    assertQueues(await build("d3d12_cpp", cpp, "d3d12.c", ["-xc++"])));

  it("12 does the same with Microsoft's extensions", async () =>
    assertQueues(await build("d3d12_clang", clang, "d3d12.c")));

  it("12 needs no probe when it is compiled out", async () => {
    const run = await record(await build("off", compile, "d3d12.c", ["-DFRAMEGATE_DISABLE"], []));
    assert.deepEqual([run.ending.code, run.ending.stdout], [0, "0000"]);
  });

  it("the adapters compile in C++ with C's interfaces, and direct3d.c as C++", async () => {
    const strict = ["-xc++", "-Wpedantic", "-Wshadow", "-fsyntax-only", "probe/compat/direct3d.c"];
    for (const flags of [[], ["-DCINTERFACE"], ["-DFRAMEGATE_DISABLE"]])
      await cpp(...flags, ...strict);
    await clang(...strict.slice(1));
  });

  it("12 catches a slower pass in lockstep", async () => {
    const sides = ["--base", "d3d12.exe 2", "--head", "d3d12.exe 80", "--schedule=lockstep"];
    const { code, json } = await framegate(["ab", ...sides, "--pairs=6", "--gate=gpu:scene"]);
    assert.deepEqual([code, json.schedule], [1, "lockstep"]);
    assert.ok(json.blocks.some(({ path, wait }) => path === "gpu wait" && wait));
  });

  for (const [name, what, droppedCount] of [
    ["generated", "12 times any order of lists, with each queue's own frequency", 0],
    ["new_lists", "12 finds room when no list is used twice", 0],
    ["full", "12 counts what a full pool drops, and recovers", 10_000],
    ["seldom", "12 finds room for many lists that are seldom used again", 0],
    ["untimely", "12 gives blocks to the frame that executes them, whenever it collects", 0],
    ["long_job", "12 times a long job, and the idle frames around it", 0],
    ["left_open", "12 gives no time to a frame with a block left open", null],
    ["behind", "12 gives no time to frames for which the GPU is too far behind", null],
    ["often", "12 gives no time to a frame with more executions than copies", null],
    ["removed", "12 gives no time to frames of a removed device, and goes on with the next", null],
    ["stuck", "12 gives up on a queue that never finishes, and leaves it what it needs", 0],
    ["refused", "12 times nothing and leaks nothing if it cannot open", 0],
    ["d3d11", "11 follows a clock that changes speed or wraps, and outlives its device", 13],
  ])
    it(what, async () => {
      const run = await record("stand_in.exe", [name]);
      assert.deepEqual([run.ending.code, run.ending.stderr, run.notes], [0, "", []]);

      const expected = {};
      for (const [, frame, us, block] of run.ending.stdout.matchAll(/^(\d+) (\d+) (\S+)/gm)) {
        const cell = (expected[`${block} in ${frame}`] ??= { calls: 0, us: 0 });
        cell.calls++;
        cell.us += Number(us);
      }
      const actual = {};
      let idle = 0;
      for (const [block, { cells }] of Object.entries(run.blocks))
        for (const { frame, calls, total } of block.startsWith("gpu") ? cells : [])
          if (calls)
            actual[`${block} in ${frame}`] = { calls, us: 10 * Math.round(total / 10_000) };
          else idle++;
      assert.notDeepEqual(expected, {});
      assert.deepEqual(actual, expected);
      if (name === "long_job") assert.equal(idle, 29);
      if (droppedCount === null) assert.ok(dropped(run) > 0);
      else assert.equal(dropped(run), droppedCount);
    });

  const WITH_ZONES = ["framegate.o", "direct3d.o"];
  const SCENE = inEveryFrame("gpu:scene", "gpu:scene/light", "gpu:scene/heavy");

  it("Tracy's zones become GPU blocks, however often the program collects", async () => {
    const flags = ["-DTRACY_ENABLE", "-Iprobe/compat"];
    const program = await build("tracy", cpp, "tracy_direct3d.cpp", flags, WITH_ZONES);
    for (const version of ["11", "12"])
      for (const period of ["1", "5"]) {
        const run = await record(program, [version, period]);
        assertGpuBlocks(run);
        assert.deepEqual(calls(run), SCENE);
      }
  });

  it("Tracy's zones need nothing while it or the probe is off", async () => {
    const flags = ["-Iprobe/compat", "-Wno-unused"];
    const disabled = [...flags, "-DTRACY_ENABLE", "-DFRAMEGATE_DISABLE"];
    await build("tracy_disabled", cpp, "tracy_direct3d.cpp", disabled, []);
    await build("tracy_off", cpp, "tracy_direct3d.cpp", flags, []);
  });

  for (const [language, compiler] of [
    ["c", compile],
    ["c++", cpp],
  ])
    it(`Remotery's samples become GPU blocks, in ${language}`, async () => {
      const source = "remotery_direct3d.c";
      const program = await build("remotery", compiler, source, [`-x${language}`], WITH_ZONES);
      assertGpuBlocks(await record(program, ["11"], { FRAMEGATE_FRAME_MARKER: "tick" }));
      const run = await record(program, ["12"]);
      assertGpuBlocks(run);
      assert.deepEqual(calls(run), { ...SCENE, "gpu.compute:light": FRAMES });
      assert.deepEqual(column(run, "gpu.compute:light", "frame"), [...run.frames.keys()]);
      if (language === "c") await assertWaitsInLockstep(`${program} 11`, "--frame-marker=tick");
      else await assertWaitsInLockstep(`${program} 12`);
    });

  const TRACY_GAME = `add_executable(game "${programs}/tracy_direct3d.cpp")
    target_include_directories(game PRIVATE ../probe ../probe/compat)
    target_link_libraries(game TracyClient d3d11 d3d12 -static)`;

  for (const [name, setting, tracy] of [
    ["finds", "-DTracy_DIR=PROBE/compat", "find_package(Tracy CONFIG REQUIRED)"],
    [
      "copies",
      "-DCMAKE_PROJECT_INCLUDE=PROBE/compat/replace.cmake",
      `add_library(TracyClient SHARED TracyClient.cpp)
      target_link_libraries(TracyClient PRIVATE -static)
      target_compile_definitions(TracyClient PUBLIC TRACY_ENABLE)`,
    ],
  ])
    it(`a CMake project that ${name} Tracy gets its zones timed`, async () => {
      const options = { cwd: join(cwd, name), timeout: 180_000 };
      const start = "cmake_minimum_required(VERSION 3.19)\nproject(game CXX)";
      mkdirSync(options.cwd);
      writeFileSync(join(options.cwd, "CMakeLists.txt"), [start, tracy, TRACY_GAME].join("\n"));
      writeFileSync(join(options.cwd, "TracyClient.cpp"), "#error their copy was compiled");
      const tools = [`-DCMAKE_C_COMPILER=${MINGW}-gcc`, `-DCMAKE_CXX_COMPILER=${MINGW}-g++`];
      const settings = ["-DCMAKE_SYSTEM_NAME=Windows", setting.replace("PROBE", `${cwd}/probe`)];
      await succeed("cmake", ["-B", "build", ...tools, ...settings], options);
      await succeed("cmake", ["--build", "build"], options);
      const run = await record(`${name}/build/game.exe`, ["12", "1"]);
      assert.deepEqual(Object.keys(run.blocks).sort(), Object.keys(SCENE).sort());
    });
});
