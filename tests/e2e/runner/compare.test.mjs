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

test("an undecided verdict warns, or exits with 3 under --strict", async () => {
  const presents = temporaryFolder({ "a.csv": `MsBetweenPresents\n${"10\n".repeat(100)}` });
  const lenient = await framegateJson(against(presents));
  assert.deepEqual([lenient.code, lenient.json.verdict], [0, "incomparable"]);
  assert.match(lenient.stderr, /WARNING.*NOT a pass/);

  const strict = await framegate(against(presents, "--strict"));
  assert.deepEqual([strict.code, strict.stderr], [3, ""]);
});

test("files that were passed over become a caveat of a pass", async () => {
  const head = runs(5.001);
  writeFileSync(join(head, "notes.txt"), "Tuesday");
  const { code, json } = await framegateJson(against(head, "--strict"));
  assert.deepEqual([code, json.verdict], [0, "pass"]);
  assert.ok(json.caveats.some((caveat) => caveat.code === "files_skipped"));
});
