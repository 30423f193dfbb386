import assert from "node:assert/strict";
import { test } from "node:test";

import { record, sum } from "./recording.mjs";

test("a log message keeps its frame, thread and time, and whole characters", async () => {
  const run = await record("logs");
  assert.deepEqual(
    run.logs.map(({ frame, thread, text }) => [frame, thread, text]),
    [
      [0, "main", "first"],
      [1, "loader", "loaded"],
      [2, "main", `x${"é".repeat(254)}...`],
      [3, "main", "(empty)"],
    ],
  );
  for (const { frame, time } of run.logs) {
    assert.ok(time >= sum(run.frames.slice(0, frame)));
    assert.ok(time <= sum(run.frames.slice(0, frame + 1)));
  }
});

test("a flood of messages stops at the limit, says so, and is no caveat", async () => {
  const run = await record("log_flood");
  assert.equal(run.logs.length, 10_000);
  assert.equal(run.logs.filter(({ text }) => text.includes("limit of 10,000")).length, 1);
  assert.deepEqual([run.frames.length, run.notes], [4, []]);
});
