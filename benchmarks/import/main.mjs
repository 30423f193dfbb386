// Imports Chrome traces of growing size. Time should grow with the file, and memory stay small.
import assert from "node:assert/strict";
import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { temporaryFolder } from "../../tests/e2e/support/folders.mjs";
import { root, succeed } from "../../tests/e2e/support/programs.mjs";

const FRAME_US = 16_000;
const THREADS = 4;
const SYSTEMS = 10;
const JOBS = 5;

/** One frame as Chrome writes it: each span when it ends, so children come before parents. */
function frameText(frame) {
  const events = [];
  const span = (name, tid, offset, dur) =>
    events.push(JSON.stringify({ name, ph: "X", pid: 1, tid, ts: frame * FRAME_US + offset, dur }));
  for (let thread = 1; thread <= THREADS; thread++) {
    for (let system = 0; system < SYSTEMS; system++) {
      const start = 10 + system * 1500;
      for (let job = 0; job < JOBS; job++) {
        const noise = (frame * 7919 + job * 31 + system) % 97;
        span(`job ${thread}.${job}`, thread, start + 1 + job * 250, 150 + noise);
      }
      span(`system ${system}`, thread, start, 1400);
    }
  }
  span("frame", 1, 0, FRAME_US - 100);
  return `${events.join(",\n")},\n`;
}

const trace = join(temporaryFolder(), "trace.json");
writeFileSync(trace, "[\n");
let frames = 0;
console.log("  size    frames   seconds   seconds a GB   peak memory");
for (const gigabytes of [0.125, 0.25, 0.5, 1]) {
  while (statSync(trace).size < gigabytes * 1e9) appendFileSync(trace, frameText(frames++));
  const show = [join(root, "build/framegate"), "show", trace, "--frame-marker=frame", "--json"];
  const { stdout, stderr } = await succeed("time", ["-f", "%e %M", ...show]);
  assert.equal(JSON.parse(stdout).frames, frames - 1);
  const [seconds, kibibytes] = stderr.trim().split("\n").at(-1).split(" ").map(Number);
  const columns = [
    `${gigabytes * 1000} MB`.padStart(7),
    String(frames - 1).padStart(8),
    seconds.toFixed(1).padStart(9),
    (seconds / gigabytes).toFixed(1).padStart(14),
    `${Math.round(kibibytes * 1.024e-3)} MB`.padStart(13),
  ];
  console.log(columns.join(" "));
}
