// What a frame mark costs is kept out of short frames, and does not change a paced program's rate.
import assert from "node:assert/strict";
import { test } from "node:test";

import { succeed } from "../support/programs.mjs";
import { assertSameTime, cases, column, median, MS, newStream, read, sum } from "./recording.mjs";

async function played(name, ...args) {
  const stream = newStream();
  await succeed(cases, [name, stream, ...args.map(String)]);
  return read(stream);
}

test("half as much work again reads +50% in frames that are shorter than a mark", async () => {
  for (const work of [10_000, 15_000]) {
    const run = await played("slow_marks", work, 0);
    assert.deepEqual(run.frames.slice(0, 2), [work, work]);
    for (const ns of run.frames.slice(2)) assertSameTime(ns, work * 1.02);
  }
});

test("blocks and spans across a mark agree with the frames", async () => {
  const run = await played("slow_marks", 10_000, 0);
  assert.deepEqual(column(run, "main:game", "total"), run.frames);
  assert.deepEqual(
    run.blocks["main:game/work"].spans.map(({ start, duration }) => start + duration),
    run.frames.map((_, frame) => sum(run.frames.slice(0, frame + 1))),
  );
});

test("a program that waits for a deadline reads as its rate", async () => {
  for (const period of [16_666_667, 1_000_000]) {
    const { frames } = await played("slow_marks", 10_000, period);
    for (const ns of frames.slice(2)) assertSameTime(ns, period, period / 1000);
  }
});

test("a mark's CPU time is no part of a short frame's", async () => {
  const run = await played("costly_marks");
  assert.ok(median(run.frames) < 5 * MS && median(run.cpu) < 5 * MS);
});
