import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";

/** A command looks for a benchmark only in a file that it has accepted. */
async function assertValid(cwd) {
  const { json } = await framegateJson(["bisect", "1", "2", "--benchmark", "?"], { cwd });
  assert.equal(json.error.message, 'there is no benchmark "?"; choose from: main');
}

for (const [sign, build] of [
  ["Makefile", /^build: make$/m],
  ["CMakeLists.txt", /^build: cmake /m],
  ["meson.build", /^build: meson /m],
]) {
  test(`beside ${sign}, init writes a valid file, also with every example enabled`, async () => {
    const cwd = temporaryFolder({ [sign]: "" });
    const { json } = await framegateJson(["init"], { cwd });
    assert.equal(json.file, "framegate.yml");
    assert.match(json.left.join(), /Set "binary".*Mark frames/);
    const text = readFileSync(join(cwd, "framegate.yml"), "utf8");
    assert.match(text, build);
    await assertValid(cwd);

    const enabled = text.replace(/^( *)#(?=\S)/gm, "$1");
    assert.match(enabled, /^rules:/m);
    writeFileSync(join(cwd, "framegate.yml"), enabled);
    await assertValid(cwd);
  });
}

test("init never overwrites", async () => {
  const cwd = temporaryFolder({ "framegate.yml": "mine" });
  const { code, stderr } = await framegate(["init"], { cwd });
  assert.equal(code, 2);
  assert.match(stderr, /already exists, and was left as it is/);
  assert.equal(readFileSync(join(cwd, "framegate.yml"), "utf8"), "mine");
});

for (const [source, found, setting] of [
  ["glfwSwapBuffers(window);", "OpenGL or Vulkan", /^ {4}frames: 600$/m],
  [
    "#include <tracy/Tracy.hpp>",
    "Tracy",
    /-DGAME_PROFILE=ON -DFETCHCONTENT_SOURCE_DIR_TRACY=.*#frame_marker/s,
  ],
  ['#include "framegate.h"\nFG_FRAME();', "the probe", /^binary: build\/measured\/tools\/bench$/m],
]) {
  test(`init sees ${found}`, async () => {
    const cwd = temporaryFolder({
      "CMakeLists.txt": 'option(GAME_PROFILE "Use Tracy" OFF)\nadd_executable(game game.cpp)',
      "tools/CMakeLists.txt": "ADD_EXECUTABLE( bench bench.cpp )",
      "game.cpp": source,
    });
    assert.deepEqual((await framegateJson(["init"], { cwd })).json.found, ["CMake", found]);
    assert.match(readFileSync(join(cwd, "framegate.yml"), "utf8"), setting);
    await assertValid(cwd);
  });
}
