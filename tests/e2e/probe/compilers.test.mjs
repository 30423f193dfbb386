import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { execute, root, succeed } from "../support/programs.mjs";
import { calls, programs, recordProgram } from "./recording.mjs";

const strict = "-pedantic -Wall -Wextra -Wshadow -Wconversion -Wundef -Werror".split(" ");
const probe = join(root, "probe/framegate.c");

async function compile(command, source, ...more) {
  const [compiler, ...flags] = command.split(" ");
  const program = join(temporaryFolder(), "game");
  const inputs = [join(programs, source), ...more, `-I${root}/probe`, "-pthread"];
  await succeed(compiler, [...flags, ...strict, ...inputs, "-o", program]);
  return program;
}

for (const command of ["cc", "clang -std=c11", "g++ -x c++ -std=c++11", "clang++ -x c++"]) {
  test(`every macro compiles without a warning: ${command}`, async () => {
    const run = await recordProgram(await compile(command, "every_macro.c", probe), []);
    assert.equal(run.ending.code, 1);
    assert.deepEqual(calls(run), {
      "main:frame": 1,
      "main:frame/scene": 1,
      "main:frame/scene/draw": 1,
    });
  });

  test(`FRAMEGATE_DISABLE needs no probe and evaluates nothing: ${command}`, async () => {
    const program = await compile(`${command} -DFRAMEGATE_DISABLE`, "every_macro.c");
    assert.equal((await execute(program, [])).code, 0);
  });
}

test("C++ scopes survive exceptions, and static destructors may call the probe", async () => {
  const run = await recordProgram(await compile("g++ -O2", "scopes.cpp", probe), []);
  assert.deepEqual([run.ending.code, run.frames.length, run.notes], [0, 3, []]);
  assert.deepEqual(calls(run), {
    "main:fail": 3,
    "main:stage 1": 3,
    "main:stage 2": 3,
    "worker:job": 3,
  });
});

test("a line number that is a variable unless pasted, as under MSVC's /ZI, is still a constant", async () => {
  const source = '#include "framegate.h"\nFG_BEGIN("a"); FG_SCOPE("b");';
  const flags = ["-E", "-P", `-I${root}/probe`, "-"];
  const { stdout } = await succeed("cc", flags, { input: source });
  assert.equal(stdout.match(/"<stdin>", 2U,/g).length, 2);
});
