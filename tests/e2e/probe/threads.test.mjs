import assert from "node:assert/strict";
import { test } from "node:test";

import { assertFills, calls, column, record, sum } from "./recording.mjs";

test("a pool is one role, loses no call, and gives one checksum whoever takes a job", async () => {
  const [run, again] = [await record("pool"), await record("pool")];
  assert.deepEqual(calls(run), {
    "main:tick": run.frames.length - 1,
    "worker:job": 200000,
    "worker:job/step": 200000,
  });
  assert.equal(sum(run.counters.jobs.map(([, value]) => value)), 200000);
  assert.ok(sum(column(run, "worker:job", "total")) <= 4 * sum(run.frames));
  assert.match(run.checksum, /^[0-9a-f]{16}$/);
  assert.equal(run.checksum, again.checksum);
  assert.deepEqual(run.notes, []);
});

test("threads may come and go, and reuse their lane", async () => {
  const run = await record("thread_each_frame");
  assert.deepEqual(column(run, "other:task", "frame"), [...run.frames.keys()]);
  assert.deepEqual(calls(run), { "other:task": 100 });
  assert.ok(run.blocks["other:task"].spans.every((span) => span.lane <= 1));
});

test("a blocked thread is in every frame it slept through, even if it never wakes", async () => {
  const run = await record("blocked_threads");
  assertFills(run, "woken:life/idle", 1, 499);
  assertFills(run, "never woken:life", 501, 999);
  assertFills(run, "never woken:life/idle", 501, 999);
  assert.equal(column(run, "woken:life", "frame").at(-1), 500);
  assert.equal(calls(run)["never woken:life/idle"], 1);
  assert.deepEqual(run.notes, []);
});

test("any thread may call exit() while others are inside the probe", async () => {
  for (let attempt = 0; attempt < 5; attempt++) {
    const run = await record("exit_from_a_thread");
    assert.ok(run.frames.length >= 20);
    assert.equal(calls(run)["main:tick"], run.frames.length);
    assert.equal(calls(run)["other:life"], 2);
    assert.deepEqual(run.notes, []);
  }
});

test("two threads may mark frames", async () => {
  const run = await record("two_threads_mark_frames");
  assert.equal(run.frames.length, 602);
  assert.deepEqual([calls(run), run.notes], [{ "main:tick": 600 }, []]);
});
