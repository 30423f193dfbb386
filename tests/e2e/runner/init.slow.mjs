// init asks real build systems, and what it writes builds a program that runs.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";

import { assertWorks, init, MAIN } from "./init.mjs";

const CMAKE = "cmake_minimum_required(VERSION 3.19)\nproject(game C CXX)\n";
const RELEASE_MAIN = `#if defined OWN_RELEASE && defined __OPTIMIZE__\n${MAIN}\n#endif`;

test("CMake names a program made by a function, and keeps its release flags", async () => {
  const files = {
    "CMakeLists.txt": `${CMAKE}string(APPEND CMAKE_C_FLAGS_RELEASE " -DOWN_RELEASE")
      option(GAME_BENCHMARKS "Build them" OFF)
      function(program name)
        add_executable(\${name} main.c)
        set_target_properties(\${name} PROPERTIES OUTPUT_NAME \${name}-2 RUNTIME_OUTPUT_DIRECTORY out)
      endfunction()
      program(game)
      if(GAME_BENCHMARKS)
        program(bench)
      endif()`,
    "main.c": RELEASE_MAIN,
  };
  const result = await init(files);
  assert.equal(result.binary, "build/measured/out/bench-2");
  assert.deepEqual(readdirSync(result.cwd).sort(), ["CMakeLists.txt", "framegate.yml", "main.c"]);
  await assertWorks(result);

  files["CMakeLists.txt"] = files["CMakeLists.txt"].replace(
    "program(bench)",
    "find_package(Absent REQUIRED)",
  );
  const without = await init(files);
  assert.equal(without.binary, "build/measured/out/game-2");
  assert.match(without.left, /benchmarks are left out.*Absent/s);
});

test("a project that insists on a debug build is told so", async () => {
  const lists = `${CMAKE}set(CMAKE_BUILD_TYPE Debug)\nadd_executable(game main.c)`;
  assert.match((await init({ "CMakeLists.txt": lists, "main.c": MAIN })).left, /does not optimise/);
});

test("a program that make moves into place is found there", async () => {
  const Makefile = "game: main.c\n\tcc -O2 main.c -o game.tmp\n\tmv -f game.tmp game\n";
  const result = await init({ Makefile, "main.c": MAIN });
  assert.equal(result.binary, "game");
  await assertWorks(result);
});

test("a program that CMake never reaches is not written, until its folder is named", async () => {
  const files = {
    "CMakeLists.txt": `${CMAKE}add_library(game example/main.c)`,
    "example/CMakeLists.txt": `${CMAKE}set(CMAKE_RUNTIME_OUTPUT_DIRECTORY \${CMAKE_SOURCE_DIR}/../bin)
      add_executable(example main.c)`,
    "example/main.c": MAIN,
  };
  const { build, left } = await init(files);
  assert.equal(build, undefined);
  assert.match(left, /CMake lists no program here.*\n {4}example\n/s);
  const result = await init(files, "--folder", "example");
  assert.equal(result.binary, "bin/example");
  await assertWorks(result);
});

test("a CMake project with Tracy gets its option and the stand-in", async () => {
  const result = await init({
    "CMakeLists.txt": `${CMAKE}option(GAME_PROFILE "Use Tracy" OFF)
      add_executable(game game.cpp)
      if(GAME_PROFILE)
        include(FetchContent)
        FetchContent_Declare(tracy URL \${CMAKE_SOURCE_DIR}/absent.zip)
        FetchContent_MakeAvailable(tracy)
        target_link_libraries(game Tracy::TracyClient)
      endif()`,
    "game.cpp": "#include <tracy/Tracy.hpp>\nint main() { FrameMark; }",
  });
  assert.deepEqual(result.found, ["CMake", "Tracy"]);
  await assertWorks(result);
});

test("Meson names its programs, and keeps its release flags", async () => {
  const result = await init({
    "meson.build": `project('game', 'c')
      if get_option('buildtype') == 'release'
        add_project_arguments('-DOWN_RELEASE', language: 'c')
      endif
      subdir('src')`,
    "src/meson.build": "foreach name : ['game', 'tests']\nexecutable(name, 'main.c')\nendforeach",
    "src/main.c": RELEASE_MAIN,
  });
  assert.equal(result.binary, "build/measured/src/game");
  await assertWorks(result);
  const broken = await init({ "meson.build": "project('game')\nerror('no SDK')" });
  assert.match(broken.left, /Meson cannot build it.*no SDK/s);
});

test("Cargo names an example in a workspace, with the feature that it needs", async () => {
  const result = await init({
    "Cargo.toml": '[workspace]\nmembers = ["engine"]',
    "engine/Cargo.toml": `[package]\nname = "engine"\nversion = "1.0.0"\n[features]\nfast = []
      [[example]]\nname = "bench"\nrequired-features = ["fast"]`,
    "engine/src/lib.rs": "",
    "engine/examples/bench.rs": "fn main() {}",
  });
  assert.equal(result.binary, "target/release/examples/bench");
  await assertWorks(result);
});
