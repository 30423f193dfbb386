import assert from "node:assert/strict";
import { test } from "node:test";

import { recordProgram } from "../probe/recording.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson, root, succeed } from "../support/programs.mjs";
import { build } from "./build.mjs";
import { assertGpuBlocks } from "./gpu.mjs";

const env = { LIBGL_ALWAYS_SOFTWARE: "1", VK_LOADER_DRIVERS_SELECT: "*lvp*" };
const GL = ["egl", "opengl"];

const inLockstep = (base, head, ...options) =>
  framegateJson(["ab", "--base", base, "--head", head, "--schedule=lockstep", ...options], { env });

test("OpenGL blocks reach their frames", async () => {
  assertGpuBlocks(await recordProgram(await build("gl.c", GL, ["-DADAPTER"]), ["40"], env));
});

test("Vulkan blocks reach their frames, and only lockstep waits for the GPU", async () => {
  const program = await build("vulkan.c", ["vulkan"]);
  assertGpuBlocks(await recordProgram(program, [], env));
  const multiview = await recordProgram(program, ["multiview"], env);
  assert.equal(multiview.blocks["gpu:both eyes"].cells.length, multiview.frames.length);
  const { json } = await inLockstep(program, program, "--pairs=2");
  assert.ok(json.blocks.some(({ path, wait }) => path === "gpu wait" && wait));
});

test("--hook gl finds the frames of a program that never swaps, and gates it", async () => {
  const program = await build("gl.c", GL);
  const options = [
    "--hook=gl",
    "--frames=20",
    "--runs=1",
    "--warmup=0",
    "--out",
    temporaryFolder(),
  ];
  const { json } = await framegateJson(["run", ...options, "--", program, "3"], { env });
  const calls = Object.fromEntries(json.blocks.map((it) => [`${it.thread}:${it.path}`, it.calls]));
  assert.deepEqual([json.frames, calls["main:draw"], calls["main:upload"]], [20, 80, 20]);
  assert.ok(calls["main:program"] > 0 && calls["gpu:frame"] > 10);

  const { code, json: result } = await inLockstep(
    `${program} 2`,
    `${program} 200`,
    "--hook=gl",
    "--pairs=6",
  );
  assert.deepEqual([code, result.schedule], [1, "lockstep"]);
  const none = await framegateJson(["run", ...options, "--", "true"]);
  assert.match(none.json.error.message, /recorded no frames; --hook gl needs/);
});

test("--hook auto finds Vulkan, and a program's own blocks join the hook's", async () => {
  const program = await build("vulkan.c", ["vulkan"]);
  const run = (hook) =>
    framegateJson(
      [
        "run",
        `--hook=${hook}`,
        "--runs=1",
        "--warmup=0",
        "--timeout=30",
        "--out",
        temporaryFolder(),
        "--",
        program,
      ],
      { env },
    );
  const { json } = await run("auto");
  const blocks = Object.fromEntries(json.blocks.map((it) => [`${it.thread}:${it.path}`, it]));
  assert.equal(json.frames, 6, "one for each wait after a submission, and none for FG_FRAME");
  assert.equal(blocks["main:submit"].calls, 24);
  assert.ok(blocks["main:program"].calls > 0 && blocks["main:sync"].wait);
  assert.ok(blocks["gpu:frame"].mean_ms >= blocks["gpu:scene/heavy"].mean_ms);
  assert.match((await run("gl")).json.error.message, /--hook gl needs/);
});

test("the adapters compile as C++, and compiled out", async () => {
  const headers = [
    "lua.hpp",
    "vulkan/vulkan.h",
    ...["gl", "vulkan", "cuda", "lua"].map((name) => `adapters/framegate_${name}.h`),
  ];
  const loaders = `void *sdl2(const char *); void (*sdl3(const char *))();
    bool open(fg_gl *gl) { return fg_gl_open(gl, sdl2) && fg_gl_open(gl, sdl3); }`;
  const input = headers.map((header) => `#include <${header}>\n`).join("") + loaders;
  const lua = (await succeed("pkg-config", ["--cflags", "lua5.4"])).stdout.trim();
  const strict = [
    "-std=c++11",
    "-Wall",
    "-Wextra",
    "-Wpedantic",
    "-Werror",
    "-fsyntax-only",
    "-Iprobe",
    lua,
  ];
  for (const flags of [[], ["-DFRAMEGATE_DISABLE"]]) {
    await succeed("c++", [...strict, ...flags, "-xc++", "-"], { cwd: root, input });
  }
});
