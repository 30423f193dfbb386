import assert from "node:assert/strict";
import { join } from "node:path";
import { before, test } from "node:test";

import { MS, recordProgram } from "../probe/recording.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { build } from "./build.mjs";

let host;
before(async () => {
  host = await build("lua.c", ["lua5.4"], ["-fsanitize=address,undefined"]);
});

/** { path below the main chunk, without the file's name: [calls, self ms] } */
async function profile(script) {
  const run = await recordProgram(host, [join(temporaryFolder({ "a.lua": script }), "a.lua")]);
  assert.deepEqual([run.ending.code, run.notes], [0, []]);
  const entries = Object.entries(run.blocks).map(([name, { cells }]) => [
    name.replace("main:a.lua:0", "").replaceAll("a.lua:", ""),
    [cells[0].calls, cells[0].self / MS],
  ]);
  return Object.fromEntries(entries);
}

test("a tail call replaces its caller, and a filtered function stays with it", async () => {
  const script = `function helper() spend(2) end
    function last() spend(4) end
    function first() spend(1); helper(); return last() end
    first(); spend(8)`;
  assert.deepEqual(await profile(script), { "": [1, 8], "/first": [1, 3], "/2": [1, 4] });
});

test("an error ends the calls that it skips, whoever catches it", async () => {
  const script = `function fail() spend(1); error("no") end
    function try() fail(); spend(100) end
    pcall(function() try() end); spend(2)
    try()`;
  assert.deepEqual(await profile(script), {
    "": [1, 2],
    "/3": [1, 0],
    "/3/try": [1, 0],
    "/3/try/fail": [1, 1],
    "/try": [1, 0],
    "/try/fail": [1, 1],
  });
});

test("a coroutine takes time only while it runs, inside what resumed it", async () => {
  const script = `function step() spend(1); coroutine.yield(); spend(2) end
    local co = coroutine.wrap(function() step() end)
    function start() co() end
    function finish() co() end
    start(); spend(4); finish()`;
  assert.deepEqual(await profile(script), {
    "": [1, 4],
    "/start": [1, 0],
    "/start/2": [1, 0],
    "/start/2/step": [1, 1],
    "/finish": [1, 0],
    "/finish/2": [0, 0],
    "/finish/2/step": [0, 2],
  });
});

test("deep recursion and abandoned coroutines lose no time", async () => {
  const script = `function down(n) spend(1); if n > 0 then down(n - 1) end spend(1) end
    down(299)
    for i = 1, 2000 do coroutine.wrap(function() coroutine.wrap(coroutine.yield)(); coroutine.yield() end)() end
    pcall(coroutine.wrap(function() error("no") end))
    collectgarbage(); spend(5)`;
  const blocks = await profile(script);
  assert.deepEqual([blocks[""], blocks["/down"][1], blocks["/3"][0]], [[1, 5], 600, 2000]);
});
