// How the hook gets into programs, and what it leaves alone.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { root, succeed } from "../support/programs.mjs";
import { measure, MESA, namesOn, script, STAND_INS } from "./scripts.mjs";

const PROBE = `-I${root}/probe ${root}/build/obj/probe/framegate.o -pthread`;
const GAME = `#include "framegate.h"
  #include <dlfcn.h>
  int main(void) { for (int i = 0; i < 3; i++) FG_FRAME(); return !dlsym(dlopen(0, RTLD_NOW), "puts"); }`;

async function build(files, command) {
  const cwd = temporaryFolder(files);
  await succeed("sh", ["-c", command], { cwd });
  return cwd;
}

test("a program that uses no GPU loads only the small library, and is run once", async () => {
  const cwd = await build({ "game.c": GAME }, `cc game.c ${PROBE} -o game`);
  const run = await measure(["sh", "-c", `cd ${cwd}; cat /proc/self/maps >>maps; ./game`]);
  const maps = readFileSync(join(cwd, "maps"), "utf8");
  assert.deepEqual([run.frames, run.notes, run.blocks], [3, [], []]);
  assert.equal(maps.match(/\[stack\]/g).length, 1);
  assert.deepEqual([...new Set(maps.match(/libframegate-\w+/g))], ["libframegate-hook"]);
});

for (const [kind, command] of [
  ["musl's", `musl-gcc game.c -I${root}/probe ${root}/probe/framegate.c -o game`],
  ["a static", `cc -static game.c ${PROBE} -o game 2>/dev/null`],
  ["a sanitized", `cc -fsanitize=address game.c ${PROBE} -Wl,--no-as-needed -lEGL -o game`],
]) {
  test(`${kind} program still runs`, async () => {
    const cwd = await build({ "game.c": GAME }, command);
    const accepted = kind === "a static" ? ["--accept-exit=1"] : [];
    assert.equal((await measure([join(cwd, "game")], {}, ...accepted)).frames, 3);
  });
}

test("a library's variable with a name of GL's stays its own", async () => {
  const files = {
    "engine.c": "int glDrawArrays; int set(void) { return glDrawArrays = 7; }",
    "game.c": `${GAME.replace("return", "return set() != glDrawArrays ||")}`.replace(
      "int main",
      "extern int glDrawArrays, set(void); int main",
    ),
  };
  const cwd = await build(
    files,
    `cc -shared -fPIC engine.c -o engine.so && cc -fPIC game.c ${PROBE} $PWD/engine.so -Wl,--no-as-needed -lOpenGL -o game`,
  );
  assert.equal((await measure([join(cwd, "game")])).frames, 3);
});

test("calls are seen however the program is linked, and from a library that comes late", async () => {
  const source = `${root}/tests/e2e/gpu/programs/gl.c -D_GNU_SOURCE -DFRAMEGATE_DISABLE -I${root}/probe`;
  const host = `#include <dlfcn.h>
    int main(int count, char **words) {
      return ((int (*)(int, char **))dlsym(dlopen("./gl.so", RTLD_LAZY), "main"))(count, words);
    }`;
  for (const command of [
    `cc ${source} -fno-plt -Wl,-z,now -lEGL -lOpenGL -o game`,
    `cc ${source} -no-pie -fno-pic -Wl,-z,lazy -lEGL -lGL -o game`,
    `cc ${source} -shared -fPIC -lEGL -lOpenGL -o gl.so && cc host.c -o game`,
  ]) {
    const cwd = await build({ "host.c": host }, command);
    const run = await measure(["sh", "-c", `cd ${cwd}; ./game 5 '' 'd3 S'`], MESA);
    assert.deepEqual([run.frames, run.block["main:draw"].calls], [5, 12], command);
  }
});

test("behind a launcher, a program's marks win over the presents that come before them", async () => {
  const loading = "d1 S ".repeat(30);
  const marked = ["sh", "-c", `true; ${script("gl-marked", 99, loading, "{play d1 S } F")}`];
  const run = await measure(marked, MESA, "--frames=10");
  assert.deepEqual(namesOn(run, "main"), ["main:gpu wait", "main:play", "main:play/swap"]);
});

test("a program with blocks and no marks gets its presents as frames", async () => {
  const command = script("gl-marked", 7, "", "{play d1 } S");
  for (const launcher of ["", "true; "]) {
    const run = await measure(["sh", "-c", launcher + command], MESA);
    assert.deepEqual([run.frames, run.block["main:play/draw"].calls], [7, 6]);
  }
  const headless = script("vulkan-marked", 7, "{load } B0 e", "+0 S W");
  assert.equal((await measure(["sh", "-c", headless], STAND_INS)).frames, 7);
});

test("a setting that hides the hook from Vulkan leaves a note", async () => {
  const command = ["sh", "-c", script("vulkan-marked", 3, "B0 e", "+0 S W F")];
  const { notes } = await measure(command, { ...STAND_INS, VK_LOADER_LAYERS_DISABLE: "~all~" });
  assert.match(JSON.stringify(notes), /GPU was not observed.*Unset VK_LOADER_LAYERS_DISABLE/);
});

test("the hook survives a library's reloading, and turns vsync off only where it leads", async () => {
  const files = {
    "egl.c": `int eglSwapBuffers(void *display, void *surface) { return 7; }
      int eglSwapInterval(void *display, int interval) { return interval; }`,
    "main.c": `#include "framegate.h"
      #include <dlfcn.h>
      #include <sys/mman.h>
      int main(void) {
        for (int i = 0; i < 2; i++) {
          void *egl = dlopen(FOLDER "/libEGL.so", RTLD_NOW);
          int (*swap)(void *, void *) = dlsym(egl, "eglSwapBuffers");
          int (*set_interval)(void *, int) = dlsym(egl, "eglSwapInterval");
          if (swap(0, 0) != 7 || set_interval(0, 1) != INTERVAL) return 1;
          dlclose(egl);
          for (int page = 0; page < 64; page++) mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
          FG_FRAME();
        }
      }`,
  };
  for (const flags of [
    `-DINTERVAL=0 -DFRAMEGATE_DISABLE -I${root}/probe`,
    `-DINTERVAL=1 ${PROBE}`,
  ]) {
    const cwd = await build(
      files,
      `cc -shared -fPIC egl.c -o libEGL.so && cc main.c -DFOLDER=\\"$PWD\\" ${flags} -o main`,
    );
    assert.equal((await measure([join(cwd, "main")])).frames, 2);
  }
});

test("the hook leaves other preloaded libraries their RTLD_NEXT", async () => {
  const cwd = await build(
    {
      "other.c": `#define _GNU_SOURCE
        #include <dlfcn.h>
        int getpid(void) { return dlsym(RTLD_NEXT, "getpid") == (void *)getpid ? 1 : 0; }`,
      "main.c": "int getpid(void); int main(void) { return getpid(); }",
    },
    "cc -shared -fPIC other.c -o other.so && cc main.c -o main",
  );
  const LD_PRELOAD = `${root}/build/libframegate-hook.so:./other.so`;
  await succeed("./main", [], { cwd, env: { LD_PRELOAD } });
});

function readRegistry() {
  const text = readFileSync("/usr/share/khronos-api/gl.xml", "utf8");
  const features = text.match(/<feature api="gl(es2)?".*?<\/feature>/gs).join("");
  return [...text.matchAll(/<command[^>]*>\s*<proto.*?<name>(\w+)<\/name>(.*?)<\/command>/gs)].map(
    ([, name, rest]) => {
      const parameters = rest.match(/<param.*?<\/param>/gs) ?? [];
      const floats = parameters.filter((it) =>
        /GL(float|double|clamp[fd])<\/ptype> <name/.test(it),
      );
      const isCore = features.includes(`"${name}"`);
      return { name, isCore, floats: floats.length, integers: parameters.length - floats.length };
    },
  );
}

test("every core call that draws, clears, blits or dispatches is seen, and any call is whole", async () => {
  const commands = readRegistry();
  const work =
    /^gl((Multi)?Draw(?!Buffers?$)|Clear($|Buffer|Named|Tex)|Blit|Dispatch|Copy(Buffer|Named|Image|Tex))/;
  const draws = commands.filter(({ name, isCore }) => isCore && work.test(name));
  assert.ok(draws.length > 50);

  // Each function checks that its arguments count up from 1. Those that the hook reads are left out.
  const called = commands.filter(({ name }) => !/Debug|Marker|Sync|^gl(Begin|NewList)$/.test(name));
  const list = ({ integers, floats }, spell) =>
    Array.from({ length: integers + floats }, (_, i) => spell(i < integers ? "long" : "float", i));
  const declared = (it) =>
    `long ${it.name}(${list(it, (type, i) => `${type} a${i}`).join() || "void"})`;
  const files = {
    "gl.c": called
      .map(
        (it) =>
          `${declared(it)} { return 1 ${list(it, (_, i) => `&& a${i} == ${i + 1}`).join("")}; }`,
      )
      .join("\n"),
    "main.c": `#include "framegate.h"\n#include <stdio.h>\n${called.map((it) => `${declared(it)};`).join("\n")}
      int eglSwapBuffers(long, long);
      int main(void) {
        eglSwapBuffers(1, 1);
        ${called.map((it) => `if (!${it.name}(${list(it, (_, i) => i + 1)})) return puts("${it.name}");`).join("\n")}
        eglSwapBuffers(1, 1);
        ${draws.map((it) => `${it.name}(${list(it, () => 0)});`).join("\n")}
        eglSwapBuffers(1, 1);
      }`,
    "egl.c": "int eglSwapBuffers(long display, long surface) { return 0; }",
  };
  const cwd = await build(
    files,
    `cc -w -shared -fPIC gl.c egl.c -o libGL.so && cc -w -DFRAMEGATE_DISABLE -I${root}/probe main.c $PWD/libGL.so -o main`,
  );
  const run = await measure([join(cwd, "main")], {}, "--warmup=2");
  assert.equal(run.block["main:draw"].calls, draws.length);
});
