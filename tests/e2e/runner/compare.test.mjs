import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";

/** A folder of runs whose frames take 5 ms plus physics, with a little jitter. */
function runs(physicsMs, count = 10) {
  const files = {};
  for (let run = 0; run < count; run++) {
    const rows = Array.from({ length: 100 }, (_, frame) => {
      const jitter = 0.01 * (Math.sin(run * 7 + physicsMs) + Math.sin(frame * 13 + run));
      return `${5 + physicsMs + jitter},${physicsMs + jitter},4`;
    });
    files[`${run}.csv`] = ["frame_ms,physics_ms,render_ms", ...rows].join("\n");
  }
  return temporaryFolder(files);
}

const base = runs(5);
const slower = runs(6);
const against = (head, ...options) => ["compare", "--base", base, "--head", head, ...options];

test("a slower block fails with exit 1 and is named", async () => {
  const { code, json } = await framegateJson(against(slower));
  assert.deepEqual([code, json.verdict, json.schedule], [1, "regression", "unpaired"]);
  assert.equal(json.blocks[0].path, "physics");
  assert.ok(Math.abs(json.frame.change_pct - 10) < 0.5);

  const text = await framegate(against(slower));
  assert.equal(text.code, 1);
  assert.match(text.stdout, /regression[^]*physics/);
  assert.ok(!text.stdout.includes("\x1b"));
});

test("the policy and the pairing reach the engine", async () => {
  for (const [options, field, value] of [
    [["--threshold", "20"], "verdict", "pass"],
    [["--gate", "render"], "verdict", "pass"],
    [["--warmup", "7"], "warmup_frames", 7],
    [["--paired", "runs"], "schedule", "interleaved"],
    [["--paired", "frames"], "schedule", "lockstep"],
  ]) {
    assert.equal((await framegateJson(against(slower, ...options))).json[field], value);
  }
  assert.equal((await framegate(against(runs(5, 3), "--paired", "runs"))).code, 2);
});

test("a verdict that noise leaves undecided warns, or exits with 3 under --strict", async () => {
  const args = ["compare", "--base", runs(5, 1), "--head", runs(5, 1)];
  const lenient = await framegateJson(args);
  assert.deepEqual([lenient.code, lenient.json.verdict], [0, "inconclusive"]);
  assert.match(lenient.stderr, /WARNING.*NOT a pass/);

  const strict = await framegate([...args, "--strict"]);
  assert.deepEqual([strict.code, strict.stderr], [3, ""]);
});

test("a pass that more runs cannot earn exits with 3, and its advice can be followed", async () => {
  const files = (text) =>
    temporaryFolder(Object.fromEntries([1, 2, 3, 4, 5, 6].map((run) => [`${run}.csv`, text])));
  const frames = (ms, count = 100) => files(`frame_ms\n${`${ms}\n`.repeat(count)}`);
  const cases = {
    frame_count: [frames(5), frames(5, 60)],
    cap: [frames(16.667), frames(16.667)],
    incomparable: [frames(5), files(`MsBetweenPresents\n${"5\n".repeat(100)}`)],
  };
  for (const [allowance, [base, head]] of Object.entries(cases)) {
    const args = ["compare", "--base", base, "--head", head];
    const { code, json } = await framegateJson(args);
    assert.deepEqual([code, json.withheld], [3, true], allowance);
    const advised = json.next_step.match(/--allow \w+/)[0].split(" ");
    assert.deepEqual(advised, ["--allow", allowance]);
    assert.equal((await framegate([...args, ...advised])).code, 0);
  }
});

test("files that were passed over become a caveat of a pass", async () => {
  const head = runs(5.001);
  writeFileSync(join(head, "notes.txt"), "Tuesday");
  const { code, json } = await framegateJson(against(head, "--strict"));
  assert.deepEqual([code, json.verdict], [0, "pass"]);
  assert.ok(json.caveats.some((caveat) => caveat.code === "files_skipped"));
});
