// Runs the cases in programs/cases and reads what they recorded.
import assert from "node:assert/strict";
import { join } from "node:path";

import { temporaryFolder } from "../support/folders.mjs";
import { execute, root, sanitized, succeed } from "../support/programs.mjs";

export const MS = 1e6;
export const cases = sanitized("probe-cases");
export const driver = sanitized("probe-driver");
export const programs = join(root, "tests/e2e/probe/programs");

export const newStream = () => join(temporaryFolder(), "run.fgraw");

/** The run, with blocks keyed by "thread:path" and times in nanoseconds; or { error }. */
export async function read(stream) {
  return JSON.parse((await succeed(driver, ["read", stream])).stdout);
}

/** The run of a program, with how the program ended as `ending`. */
export async function recordProgram(program, args, env = {}) {
  const stream = newStream();
  const ending = await execute(program, args, { env: { FRAMEGATE_STREAM: stream, ...env } });
  return { ...(await read(stream)), ending };
}

/** The run of a case that must succeed quietly. */
export async function record(...args) {
  const run = await recordProgram(cases, args);
  assert.deepEqual([run.ending.code, run.ending.stderr], [0, ""]);
  return run;
}

export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
export const median = (numbers) => [...numbers].sort((a, b) => a - b)[numbers.length >> 1];

/** One field of a block's cells, frame by frame. */
export const column = (run, block, field) => run.blocks[block].cells.map((cell) => cell[field]);

/** { "thread:path": calls in the whole run } */
export const calls = (run) =>
  Object.fromEntries(Object.keys(run.blocks).map((key) => [key, sum(column(run, key, "calls"))]));

export const noteCodes = (run) => run.notes.map((note) => note.code);

/** Equal, but for rounding. */
export function assertSameTime(actual, expected, toleranceNs = 4) {
  assert.ok(Math.abs(actual - expected) <= toleranceNs, `${actual} ns is not ${expected} ns`);
}

/** The block has all of each frame from `first` to `last`. */
export function assertFills(run, block, first, last) {
  const totals = new Map(run.blocks[block].cells.map((cell) => [cell.frame, cell.total]));
  for (let frame = first; frame <= last; frame++) {
    assertSameTime(totals.get(frame), run.frames[frame], 1000);
  }
}
