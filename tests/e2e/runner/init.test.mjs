// What init decides. The build systems that take seconds are in init.slow.mjs.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegate } from "../support/programs.mjs";
import { assertValid, assertWorks, init, MAIN } from "./init.mjs";

const makes = (...names) =>
  `all: ${names.join(" ")}\n${names.join(" ")}:\n\t$(CC) -O3 main.c \\\n\t  -o $@\n`;

test("init writes a valid file, also with every example enabled", async () => {
  const { cwd, text, build, binary, left } = await init({ Makefile: makes("game") });
  assert.deepEqual([build, binary], ["make", "game"]);
  assert.match(left, /Mark frames/);
  const enabled = text.replace(/^( *)#(?=\S)/gm, "$1");
  assert.match(enabled, /^rules:/m);
  writeFileSync(join(cwd, "framegate.yml"), enabled);
  await assertValid(cwd);
});

for (const [names, chosen] of [
  [["game", "tools/bench", "tests"], "tools/bench"],
  [["game", "tests", "third_party/zlib/bench"], "game"],
  [["tests"], undefined],
  [["editor", "game"], undefined],
]) {
  test(`of ${names.join(", ")}, init chooses ${chosen ?? "none"}`, async () => {
    const { binary, text, left } = await init({ Makefile: makes(...names) });
    assert.equal(binary, chosen);
    for (const name of names) assert.match(text, new RegExp(`^#?binary: ${name}$`, "m"));
    assert.equal(left.includes("Choose the program"), !chosen);
  });
}

test("init follows make into folders, and adds optimisation that is missing", async () => {
  const result = await init({
    "my game/Makefile": "all:\n\t$(MAKE) -C src\n",
    "my game/src/Makefile": "../a\\#b: main.o\n\t$(CC) main.o -o '$@' && echo cc -o done\n",
    "my game/src/main.c": `#ifdef __OPTIMIZE__\n${MAIN}\n#endif`,
  });
  assert.equal(result.binary, "my game/a#b");
  await assertWorks(result);
  const fixed = await init({ Makefile: "game:\n\tcc main.c -o game\n" });
  assert.match(fixed.left, /it does not optimise/);
});

test("without a program, init writes no build, and says why and where else to look", async () => {
  const files = {
    Makefile: "lib.so:\n\tcc -shared lib.c -o lib.so\n",
    "demo/Makefile": makes("demo"),
    "demo/inner/Makefile": "",
    "vendor/zlib/Makefile": "",
  };
  const { build, binary, left } = await init(files);
  assert.deepEqual([build, binary], [undefined, undefined]);
  assert.match(left, /Make lists no program here.*--folder`:\n {4}demo\nGive/s);
  assert.equal((await init(files, "--folder", "./demo/")).binary, "demo/demo");
  assert.match((await init({ Makefile: "$(error no SDK)" })).left, /cannot build it.*no SDK/s);
});

test("in a Node project, init says what to fill in", async () => {
  const { cwd, text, found, left } = await init({ "package.json": "{}" });
  assert.deepEqual(found, ["Node"]);
  assert.match(left, /Remove the # from "build" and "command"/);
  writeFileSync(join(cwd, "framegate.yml"), text.replace(/#(?=build|command)/g, ""));
  await assertValid(cwd);
});

test("init never overwrites, and takes no folder outside its own", async () => {
  const cwd = temporaryFolder({ "framegate.yml": "mine", "inner/a": "" });
  const { code, stderr } = await framegate(["init"], { cwd });
  assert.equal(code, 2);
  assert.match(stderr, /already exists, and was left as it is/);
  assert.equal(readFileSync(join(cwd, "framegate.yml"), "utf8"), "mine");
  const outside = await framegate(["init", "--folder", ".."], { cwd: join(cwd, "inner") });
  assert.match(outside.stderr, /is outside this folder/);
});

for (const [source, sign, setting] of [
  ["glfwSwapBuffers(window);", "OpenGL or Vulkan", /^ {4}frames: 600$/m],
  ["#include <tracy/Tracy.hpp>", "Tracy", /#frame_marker/],
  ['#include "framegate.h"\nFG_FRAME();', "the probe", /#frames: 600/],
]) {
  test(`init sees ${sign}`, async () => {
    const { found, text } = await init({ Makefile: makes("game"), "game.cpp": source });
    assert.deepEqual(found, ["Make", sign]);
    assert.match(text, setting);
  });
}
