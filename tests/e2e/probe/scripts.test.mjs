import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson } from "../support/programs.mjs";
import { cases, MS, record } from "./recording.mjs";

/** { "thread:path": [[frame, calls, self ms, total ms], ...] } */
const cellsOf = (run) =>
  Object.fromEntries(
    Object.entries(run.blocks).map(([name, { cells }]) => [
      name,
      cells.map(({ frame, calls, self, total }) => [frame, calls, self / MS, total / MS]),
    ]),
  );

test("unwinding ends what an error skipped, and never the host's blocks", async () => {
  const run = await record("script");
  assert.deepEqual(run.notes, []);
  assert.deepEqual(cellsOf(run), {
    "main:host": [[0, 1, 0, 7]],
    "main:host/after": [[0, 1, 4, 4]],
    "main:host/outer": [[0, 1, 1, 3]],
    "main:host/outer/inner": [[0, 1, 2, 2]],
  });
});

test("a fiber takes no time while it waits, and goes on in another thread", async () => {
  const run = await record("fiber");
  assert.deepEqual(run.notes, []);
  assert.deepEqual(cellsOf(run), {
    "main:schedule": [[0, 1, 10, 11]],
    "main:schedule/job": [[0, 1, 1, 1]],
    "worker:steal": [[1, 1, 0, 2]],
    "worker:steal/job": [[1, 0, 2, 2]],
  });
});

test("GPU times that come frames later land in their own frame", async () => {
  assert.deepEqual(cellsOf(await record("late_gpu")), {
    "gpu:post": [[0, 1, 1, 1]],
    "gpu:scene": [[0, 1, 5, 7]],
    "gpu:scene/shadows": [[0, 1, 2, 2]],
  });
});

test("a device's stream, through its own functions, is filed under the device", async () => {
  const fetch = `env -u FRAMEGATE_STREAM '${cases}' devkit > "$FRAMEGATE_STREAM"`;
  for (const [options, name] of [
    [[], "devkit 2"],
    [["--machine", "lab"], "lab"],
  ]) {
    const out = temporaryFolder();
    const args = ["run", "--runs=1", "--out", out, ...options, "--", "sh", "-c", fetch];
    const { json } = await framegateJson(args);
    assert.deepEqual([json.frame.mean_ms, json.machine.name, json.machine.cpu], [16, name, null]);
    assert.ok(json.counters[0].mean > 1e6);

    const [saved] = readdirSync(out);
    const csv = join(out, "run.csv");
    assert.equal((await framegateJson(["export", join(out, saved), "--out", csv])).json.frames, 1);
    assert.equal((await framegateJson(["show", csv])).json.frame.mean_ms, 16);
    assert.match((await framegateJson(["export", csv, "--out", csv])).json.error.message, /exists/);
  }
});
