import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { succeed } from "../support/programs.mjs";
import { calls, cases, newStream, noteCodes, read, record, recordProgram } from "./recording.mjs";

const recordScript = (script) => recordProgram("sh", ["-c", script, cases]);

test("unasked, the probe writes nothing and says nothing", async () => {
  const cwd = temporaryFolder();
  const { stdout, stderr } = await succeed(cases, ["nesting"], { cwd });
  assert.deepEqual([stdout, stderr, readdirSync(cwd)], ["", "", []]);
});

test("fg_start replaces its file and records until fg_stop", async () => {
  const stream = newStream();
  writeFileSync(stream, "an older recording");
  await succeed(cases, ["explicit_start", stream]);
  const run = await read(stream);
  assert.deepEqual([calls(run), run.notes], [{ "main:during": 3 }, []]);
});

test("the runner's file wins over fg_start's", async () => {
  const folder = temporaryFolder();
  const run = await record("explicit_start", `${folder}/own.fgraw`);
  assert.deepEqual(calls(run), { "main:before": 2, "main:during": 3 });
  assert.deepEqual(readdirSync(folder), []);
});

test("a killed program leaves every frame it finished", async () => {
  const run = await recordProgram(cases, ["killed"]);
  assert.equal(run.ending.signal, "SIGKILL");
  assert.deepEqual([calls(run), noteCodes(run)], [{ "main:tick": 25 }, ["recording_cut"]]);
});

test("a forked child records nothing", async () => {
  const run = await record("forks");
  assert.deepEqual([calls(run), run.notes], [{ "main:parent": 6 }, []]);
});

test("a child that inherits the variable leaves the stream alone", async () => {
  const run = await recordProgram(cases, ["starts_another"]);
  assert.deepEqual([calls(run), run.notes], [{ "main:parent": 6 }, []]);
  assert.match(run.ending.stderr, /holds another process's recording/);
});

test("in a script, the first program to finish a frame gets the stream", async () => {
  const run = await recordScript('"$0" no_frames; "$0" plain game 4; "$0" plain later 9');
  assert.deepEqual([calls(run), run.notes], [{ "main:game": 4 }, []]);
});

test("of programs that race for the stream, exactly one records", async () => {
  const run = await recordScript('for name in a b c d; do "$0" plain $name 200 & done; wait');
  assert.deepEqual([Object.values(calls(run)), run.notes], [[200], []]);
});

test("a full disk or a bad path is said once, and the program goes on", async () => {
  for (const [path, cause] of [
    ["/dev/full", "No space left on device"],
    ["/no/such/folder", "No such file or directory"],
  ]) {
    const env = { FRAMEGATE_STREAM: path };
    const { stderr } = await succeed(cases, ["plain", "tick", "9"], { env });
    assert.equal(stderr, `framegate: cannot record to ${path}: ${cause}\n`);
  }
});

test("running out of room midway keeps the earlier frames", async () => {
  const run = await recordScript('ulimit -f 8; "$0" plain tick 5000');
  assert.equal(run.ending.code, 0);
  assert.ok(run.frames.length > 20 && run.frames.length < 5000);
  assert.deepEqual(noteCodes(run), ["recording_cut"]);
});
