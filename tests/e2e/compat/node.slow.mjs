// The manual's example for Node, built as its first comment says.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, test } from "node:test";

import { calls, recordProgram } from "../probe/recording.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson, root, succeed } from "../support/programs.mjs";
import { assertSchedule } from "../support/schedule.mjs";

const example = (name) => readFileSync(join(root, "docs/examples", name), "utf8");
const cwd = temporaryFolder({
  "node.c": example("node.c"),
  "game.mjs": example("game.mjs"),
  "slower.mjs": example("game.mjs").replace("10_000", "20_000"),
});

before(async () => {
  const build = /cc -shared[^]*?framegate\.node/.exec(example("node.c"))[0].replace(/^ \*/m, "");
  const env = {
    FRAMEGATE_PROBE: join(root, "probe"),
    CPATH: join(dirname(process.execPath), "../include/node"),
  };
  await succeed("sh", ["-c", build], { cwd, env });
});

test("the example in Node records its blocks and counters", async () => {
  const run = await recordProgram("node", [join(cwd, "game.mjs")]);
  assert.deepEqual([calls(run), run.notes], [{ "main:update": 100 }, []]);
  assert.deepEqual(run.counters.total[99], [99, 49_995_000]);
});

test("two Node programs run in lockstep, and the slower fails", async () => {
  const sides = ["--base", "node game.mjs", "--head", "node slower.mjs"];
  const { json } = await framegateJson(["ab", ...sides], { cwd });
  assertSchedule(json, "lockstep");
  assert.equal(json.verdict, "regression");
});
