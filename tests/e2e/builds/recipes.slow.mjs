// The files in docs/builds.md as they are printed there, and the usual build systems.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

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

for (const [name, files, env] of [
  ["the example", { "framegate.yml": example }],
  ["the example with clang", { "framegate.yml": example.replace("cc ", "clang ") }],
  ["CMake", cmake],
  ["CMake with clang's path in CC", cmake, { CC: "/usr/bin/clang", CXX: "/usr/bin/clang++" }],
]) {
  test(`${name} makes a plain, an LTO and a PGO build`, async () => {
    const json = await builds(files, [], env);
    assert.equal(json.error, undefined);
    const facts = json.variants.map(({ build }) => [build.lto, build.pgo, build.instrumented]);
    assert.deepEqual(facts.slice(1), [
      [true, false, false],
      [true, true, false],
    ]);
    assert.ok(!facts[0].includes(true));
  });
}

test("the recipes for Windows are valid files", async () => {
  for (const compiler of ["clang-cl", "MSVC"]) {
    const config = `benchmarks: { sparks: { command: game } }\n${yamlUnder(compiler)}`;
    const json = await builds({ "framegate.yml": config }, ["--no-build"]);
    assert.match(json.error.message, /^variant "o2": the binary/);
  }
});

test("a training that writes no profile makes no PGO build", async () => {
  const source = gameSource().replace(/}\n$/, "void _exit(int); _exit(0);\n}\n");
  for (const config of [example, example.replace("cc ", "clang ")]) {
    const { error } = await builds({ "framegate.yml": config, "game.c": source });
    assert.match(error.message, /did the training run/);
  }
});
