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

test("the hook survives a library's reloading, and turns vsync off", async () => {
  const cwd = temporaryFolder({
    "egl.c": `int eglSwapBuffers(void *display, void *surface) { return 7; }
      int eglSwapInterval(void *display, int interval) { return interval; }`,
    "main.c": `#include <dlfcn.h>
      #include <sys/mman.h>
      int main(void) {
        for (int i = 0; i < 2; i++) {
          void *egl = dlopen("./egl.so", RTLD_NOW);
          int (*swap)(void *, void *) = dlsym(egl, "eglSwapBuffers");
          int (*set_interval)(void *, int) = dlsym(egl, "eglSwapInterval");
          if (swap(0, 0) != 7 || set_interval(0, 1) != 0) return 1;
          dlclose(egl);
          for (int page = 0; page < 64; page++) mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        }
      }`,
  });
  await succeed("sh", ["-c", "cc -shared -fPIC egl.c -o egl.so && cc main.c -ldl -o main"], {
    cwd,
  });
  const { json } = await framegateJson(["run", "--hook=gl", "--runs=1", "--", "./main"], { cwd });
  assert.equal(json.frames, 2, json.error?.message);
});

test("the hook leaves other preloaded libraries their RTLD_NEXT", async () => {
  const cwd = temporaryFolder({
    "other.c": `#define _GNU_SOURCE
      #include <dlfcn.h>
      int getpid(void) { return dlsym(RTLD_NEXT, "getpid") == (void *)getpid ? 1 : 0; }`,
    "main.c": "int getpid(void); int main(void) { return getpid(); }",
  });
  await succeed("sh", ["-c", "cc -shared -fPIC other.c -o other.so && cc main.c -o main"], { cwd });
  const LD_PRELOAD = `${root}/build/sanitized/libframegate-hook.so:./other.so`;
  await succeed("./main", [], { cwd, env: { LD_PRELOAD } });
});

test("the adapters compile as C++, and compiled out", async () => {
  const headers = [
    "lua.hpp",
    "vulkan/vulkan.h",
    ...["gl", "vulkan", "lua"].map((name) => `adapters/framegate_${name}.h`),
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
