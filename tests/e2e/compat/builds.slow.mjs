// Build settings alone put the probe in a project, and the manual's examples run.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { calls, recordProgram } from "../probe/recording.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { root, succeed } from "../support/programs.mjs";

const compat = join(root, "probe/compat");
const START = "cmake_minimum_required(VERSION 3.19)\nproject(game CXX)\n";
const LINK = `add_library(engine game.cpp)
  target_link_libraries(engine PUBLIC Tracy::TracyClient)
  add_executable(game game.cpp)
  target_link_libraries(game engine)\n`;
const game = (header) => `#include "${header}"
  int main() { for (int i = 0; i < 3; i++) { { ZoneScopedN("update"); } FrameMark; } }`;
const theirs = (guard) => `#ifndef ${guard}\n#error their copy was used\n#endif\n`;

const PROJECTS = {
  "fetches Tracy": [
    `-DFETCHCONTENT_SOURCE_DIR_TRACY=${compat}`,
    {
      "CMakeLists.txt": `${START}include(FetchContent)
      FetchContent_Declare(tracy URL \${CMAKE_SOURCE_DIR}/absent.zip)
      FetchContent_MakeAvailable(tracy)\n${LINK}export(TARGETS engine FILE engine.cmake)`,
      "game.cpp": game("tracy/Tracy.hpp"),
    },
  ],
  "finds Tracy": [
    `-DTracy_DIR=${compat}`,
    {
      "CMakeLists.txt": `${START}find_package(Tracy 0.11 CONFIG REQUIRED)\n${LINK}`,
      "game.cpp": game("tracy/Tracy.hpp"),
    },
  ],
  "has a copy of Tracy": [
    `-DCMAKE_PROJECT_INCLUDE=${compat}/replace.cmake`,
    {
      "CMakeLists.txt": `${START}add_subdirectory(their)\n${LINK}`,
      "their/CMakeLists.txt": `add_library(TracyClient TracyClient.cpp)
      target_compile_definitions(TracyClient PUBLIC TRACY_ENABLE)
      add_library(Tracy::TracyClient ALIAS TracyClient)`,
      "their/TracyClient.cpp": "#error their copy was compiled",
      "their/Tracy.hpp": theirs("__TRACY_HPP__"),
      "their/TracyOpenGL.hpp": theirs("__TRACYOPENGL_HPP__"),
      "their/TracyVulkan.hpp": theirs("__TRACYVULKAN_HPP__"),
      "game.cpp": `#include "their/TracyOpenGL.hpp"
      #include "their/TracyVulkan.hpp"
      inline void draw(TracyVkCtx context) { TracyGpuZone("gl"); { TracyVkZone(context, nullptr, "vk"); } }
      ${game("their/Tracy.hpp")}`,
    },
  ],
  "has Tracy in a library that hides its symbols, and enables it in a header": [
    `-DCMAKE_PROJECT_INCLUDE=${compat}/replace.cmake`,
    {
      "CMakeLists.txt": `${START}add_compile_options(-fvisibility=hidden)
      add_library(engine SHARED TracyClient.cpp)
      add_executable(game game.cpp)
      target_link_libraries(game engine)`,
      "TracyClient.cpp": "#error their copy was compiled",
      "profile.h": "#define TRACY_ENABLE 1",
      "game.cpp": game("profile.h"),
    },
  ],
  "has a copy of Remotery": [
    `-DCMAKE_PROJECT_INCLUDE=${compat}/replace.cmake`,
    {
      "CMakeLists.txt": `${START}add_executable(game game.c their/Remotery.c)`,
      "their/Remotery.c": "#error their copy was compiled",
      "their/Remotery.h": theirs("RMT_INCLUDED_H"),
      "game.c": `#define _GNU_SOURCE
      #include <sched.h>
      #include "their/Remotery.h"
      int main(void) {
        for (int i = 0; i < 3; i++) { rmt_BeginCPUSample(update, 0); rmt_EndCPUSample(); rmt_MarkFrame(); }
        return CPU_SETSIZE == 0;
      }`,
    },
  ],
};

for (const [name, [setting, files]] of Object.entries(PROJECTS)) {
  test(`a CMake project that ${name}`, async () => {
    const cwd = temporaryFolder(files);
    await succeed("cmake", ["-B", "build", setting], { cwd });
    await succeed("cmake", ["--build", "build"], { cwd });
    assert.deepEqual(calls(await recordProgram(join(cwd, "build/game"), [])), { "main:update": 3 });
  });
}

const examples = join(root, "docs/examples");
for (const [language, build, command] of [
  ["Python", "true", `python3 ${examples}/game.py`],
  ["Rust", `rustc ${examples}/game.rs -L ${root}/build`, "./game"],
  ["C#", `mcs ${examples}/Game.cs -out:game.exe`, "mono game.exe"],
]) {
  test(`the example in ${language}`, async () => {
    const cwd = temporaryFolder();
    await succeed("sh", ["-c", build], { cwd });
    const run = await recordProgram("sh", ["-c", `cd ${cwd} && ${command}`], {
      LD_LIBRARY_PATH: `${root}/build`,
    });
    assert.deepEqual([calls(run), run.notes], [{ "main:update": 100 }, []]);
    assert.deepEqual(run.counters.total[99], [99, 49_995_000]);
  });
}
