// The files in docs/builds.md as they are printed there, and the usual build systems.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo, gameSource } from "../support/game-repo.mjs";
import { framegateJson, root } from "../support/programs.mjs";

const read = (path) => readFileSync(join(root, path), "utf8");
const page = read("docs/builds.md");
const yamlUnder = (heading) => /```yaml\n(.*?)```/s.exec(page.split(`# ${heading}\n`)[1])[1];
const example = yamlUnder("Comparing builds");

async function builds(files, args = [], env = {}) {
  const probe = {
    "framegate.c": read("probe/framegate.c"),
    "framegate.h": read("probe/framegate.h"),
  };
  const repo = await gameRepo({ "game.c": gameSource(), ...probe, ...files });
  const options = { cwd: repo.folder, env: { ...repo.env, ...env }, timeout: 600_000 };
  return (await framegateJson(["builds", "--pairs", "2", ...args], options)).json;
}

const cmake = {
  "CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
project(game C CXX)
add_library(probe STATIC framegate.c)
add_library(extra SHARED extra.cpp)
add_executable(game game.c)
target_link_libraries(game probe extra pthread)`,
  "extra.cpp": "int extra(int i) { return i + 1; }",
  "framegate.yml": `build: cmake -B out -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build out
binary: out/game
benchmarks: { sparks: { command: out/game } }`,
};

// Two threads count in one function while it trains.
const meson = {
  "meson.build": `project('game', 'c', default_options: ['werror=true'])
executable('game', 'threads.c', 'framegate.c', dependencies: dependency('threads'))`,
  "threads.c": `#include "framegate.h"
#include <pthread.h>
static void *work(void *unused)
{
    for (volatile int i = 0; i < 200000; i++)
        i += i % 3 == 0;
    return unused;
}
int main(void)
{
    for (int frame = 0; frame < 30; frame++) {
        pthread_t other;
        pthread_create(&other, NULL, work, NULL);
        work(NULL);
        pthread_join(other, NULL);
        FG_FRAME();
    }
}`,
  "framegate.yml": `build: meson setup out --buildtype=release && meson compile -C out
binary: out/game
benchmarks: { sparks: { command: out/game } }`,
};

for (const [name, files, env] of [
  ["Meson, which finds ccache, with threads", meson, { CCACHE_DIR: temporaryFolder() }],
  ["Meson with clang behind ccache", meson, { CC: "ccache clang", CCACHE_DIR: temporaryFolder() }],
  ["the example", { "framegate.yml": example }],
  ["the example with clang", { "framegate.yml": example.replace("cc ", "clang ") }],
  ["CMake", cmake],
  ["CMake with clang's path in CC", cmake, { CC: "/usr/bin/clang", CXX: "/usr/bin/clang++" }],
]) {
  test(`${name} makes a plain, an LTO and a PGO build`, async () => {
    const json = await builds(files, [], env);
    assert.equal(json.error, undefined);
    const facts = json.variants.map(({ build }) => [build.lto, build.pgo, build.instrumented]);
    assert.deepEqual(facts, [
      [false, false, false],
      [true, false, false],
      [true, true, false],
    ]);
  });
}

test("the example of one's own recipe makes a PGO build", async () => {
  const json = await builds({ "framegate.yml": yamlUnder("PGO by your own recipe") });
  assert.deepEqual(
    json.variants.map(({ build }) => build.pgo),
    [false, true],
  );
});

test("BOLT rewrites the program that is measured", async () => {
  const config = `${example.replace("./game", "'./game && readelf -S game >$SEEN/$FRAMEGATE_VARIANT'")}
variants: { default: {}, bolt: { with: [lto, pgo, bolt] } }`;
  const SEEN = temporaryFolder();
  const json = await builds({ "framegate.yml": config }, [], { SEEN });
  assert.equal(json.error, undefined);
  assert.match(readFileSync(join(SEEN, "bolt"), "utf8"), /note\.bolt_info/);
  assert.doesNotMatch(readFileSync(join(SEEN, "bolt"), "utf8"), /bolt\.instr/);
  assert.doesNotMatch(readFileSync(join(SEEN, "default"), "utf8"), /bolt/);
});

test("a training that writes no profile makes no PGO build", async () => {
  const source = gameSource().replace(/}\n$/, "void _exit(int); _exit(0);\n}\n");
  for (const config of [example, example.replace("cc ", "clang ")]) {
    const { error } = await builds({ "framegate.yml": config, "game.c": source });
    assert.match(error.message, /did the training run/);
  }
});
