// DASLANG_ROOT names a built checkout of daslang 0.6, or a copy that `cmake --install` made.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { calls, recordProgram } from "../probe/recording.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { root, succeed } from "../support/programs.mjs";

const daslang = process.env.DASLANG_ROOT;
const SCRIPT = `options gen2
options disable_inline
options auto_inline_functions = false
var frame = 0
def fib(n : int) : int { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
def twice(x) { frame += x; return x + x; }
def hidden() { frame += fib(frame / 1000 + 3) - 2; }
def fail() { panic("on purpose"); }
[export]
def update() {
    try { fail(); } recover { frame += 0; }
    hidden()
    if (twice(1) > 0 && frame == 2) { fail(); }
}
`;

test(
  "a script's functions become blocks, through recursion and panics",
  { skip: !daslang && "DASLANG_ROOT is not set" },
  async () => {
    const cwd = temporaryFolder({ "game.das": SCRIPT });
    const includes = [`${root}/probe`, `${daslang}/include`, `${daslang}/3rdparty/fmt/include`];
    await succeed(
      "c++",
      [
        "-std=c++17",
        ...includes.map((folder) => `-I${folder}`),
        `${root}/tests/e2e/adapters/programs/daslang.cpp`,
        `${root}/probe/framegate.c`,
        `-L${daslang}/lib`,
        "-llibDaScript",
        "-llibDaScript_runtime",
        "-llibUriParser",
        "-pthread",
        "-ldl",
        "-o",
        "game",
      ],
      { cwd },
    );
    const run = await recordProgram(join(cwd, "game"), [daslang, join(cwd, "game.das")]);
    assert.deepEqual([run.ending.code, run.notes], [0, []], run.ending.stdout);
    assert.deepEqual(calls(run), {
      "main:update": 4,
      "main:update/fail": 5,
      "main:update/fib": 20,
      "main:update/twice": 4,
    });
  },
);
