// The stand-ins for Tracy's and Remotery's headers, and the library for other languages.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { calls, recordProgram } from "../probe/recording.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson, root, succeed } from "../support/programs.mjs";

const compat = join(root, "probe/compat");
const LIBRARY = [`-L${root}/build`, "-lframegate", `-Wl,-rpath,${root}/build`];
const STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Werror", "-pthread"];

async function compile(compiler, source, ...flags) {
  const program = join(temporaryFolder(), "game");
  const path = join(root, "tests/e2e/compat/programs", source);
  await succeed(compiler, [...STRICT, `-I${compat}`, path, ...flags, "-o", program]);
  return program;
}

const values = (run, counter) => run.counters[counter].map(([, value]) => value);

test("Tracy's zones, frames, plots, threads, messages and fibers become the probe's", async () => {
  const program = await compile("g++", "tracy.cpp", "-std=c++11", "-DTRACY_ENABLE", ...LIBRARY);
  const run = await recordProgram(program, []);
  assert.deepEqual([run.frames.length, run.notes], [2, []]);
  assert.deepEqual(calls(run), {
    "main:update": 2,
    "main:update/task": 2,
    "main:update/task/physics": 2,
    "main:update/task/physics/made at run time": 2,
    "main:load": 1,
    "main:load/last step": 1,
    "Worker:job": 2,
  });
  assert.deepEqual(values(run, "bodies"), [7, 7]);
  assert.deepEqual(values(run, "last job"), [0, 1]);
  assert.equal(run.logs[0].text, "loaded");

  const named = await recordProgram(program, [], { FRAMEGATE_FRAME_MARKER: "audio" });
  assert.equal(named.frames.length, 4);
});

test("functions of one name are blocks of their own, where they have one parent", async () => {
  const cwd = temporaryFolder({
    "game.cpp": `#define TRACY_ENABLE
      namespace { struct Audio { void Update() const { ZoneScoped; { ZoneScopedN("mix"); } } }; }
      namespace sim { template <class T> struct Physics { T *Update(int (*)(T)) { ZoneScoped; return 0; } }; }
      static void Update() { ZoneScoped; }
      int main() {
        Audio().Update();
        FrameMark;
        sim::Physics<Audio>().Update(0), sim::Physics<int>().Update(0), Update(), Audio().Update();
        { ZoneScopedN("menu"); Audio().Update(); }
        FrameMark;
      }`,
  });
  const forced = ["-include", `${compat}/tracy/Tracy.hpp`];
  await succeed("g++", [...STRICT, ...forced, "game.cpp", ...LIBRARY, "-o", "game"], { cwd });
  assert.deepEqual(calls(await recordProgram(join(cwd, "game"), [])), {
    "main:Audio::Update": 2,
    "main:Audio::Update/mix": 2,
    "main:sim::Physics::Update": 2,
    "main:Update (game.cpp)": 1,
    "main:menu": 1,
    "main:menu/Update": 1,
    "main:menu/Update/mix": 1,
  });
});

test("calls are taken as each version of Tracy spells them", async () => {
  const program = await compile("clang++", "versions.cpp", "-DTRACY_ENABLE", ...LIBRARY);
  const run = await recordProgram(program, []);
  assert.deepEqual([calls(run), run.logs.length], [{ "main:on": 12 }, 3]);
});

test("without TRACY_ENABLE or RMT_ENABLED, they need no probe", async () => {
  await succeed(await compile("clang++", "tracy.cpp", "-Wno-unused"), []);
  await succeed(
    await compile("clang", "remotery.c", "-DRMT_ENABLED=0", "-Wno-unused-parameter"),
    [],
  );
});

test("Remotery's samples and properties are recorded, with a sample as the frame", async () => {
  const program = await compile("cc", "remotery.c", "-std=c11", ...LIBRARY);
  const run = await recordProgram(program, [], { FRAMEGATE_FRAME_MARKER: "update" });
  assert.deepEqual([calls(run), run.notes], [{ "main:update": 3, "main:update/ai": 3 }, []]);
  assert.deepEqual(
    [values(run, "hits"), values(run, "score")],
    [
      [5, 5, 5],
      [11, 12, 13],
    ],
  );

  const measure = (marker) =>
    framegateJson([
      "run",
      "--runs=1",
      "--out",
      temporaryFolder(),
      "--frame-marker",
      marker,
      "--",
      program,
    ]);
  assert.equal((await measure("ai")).json.frames, 3);
  assert.match((await measure("tick")).json.error.message, /no block or frame named "tick" ended/);
});

test("the stand-ins declare the probe's functions as framegate.h does", async () => {
  const input = '#include "tracy/TracyC.h"\n#include "Remotery.h"\n#include "../framegate.h"\n';
  for (const flags of [["-xc"], ["-xc++"], ["-xc", "-DFRAMEGATE_DISABLE"]]) {
    await succeed(
      "cc",
      [...STRICT, "-fsyntax-only", "-DTRACY_ENABLE", `-I${compat}`, ...flags, "-"],
      { input },
    );
  }
});

test("a binding that declares Tracy's entry points itself links to the library", async () => {
  const cwd = temporaryFolder({
    "game.c": `struct at { const char *name, *function, *file; unsigned line, color; };
      struct zone { unsigned id; int active; };
      struct zone ___tracy_emit_zone_begin(const struct at *, int);
      void ___tracy_emit_zone_end(struct zone), ___tracy_emit_frame_mark(const char *);
      void ___tracy_emit_memory_alloc(const void *, unsigned long, int);
      int main(void) {
        static struct at places[257] = { [0] = { "first", "f", "a.rs", 1 }, [256] = { 0, "second", "a.rs", 2 } };
        for (int i = 0; i < 4; i++) {
          ___tracy_emit_zone_end(___tracy_emit_zone_begin(&places[i % 2 * 256], 1));
          ___tracy_emit_memory_alloc(places, 1, 0);
          ___tracy_emit_frame_mark(0);
        }
      }`,
  });
  await succeed("cc", ["game.c", ...LIBRARY, "-o", "game"], { cwd });
  assert.deepEqual(calls(await recordProgram(join(cwd, "game"), [])), {
    "main:first": 2,
    "main:second": 2,
  });
});
