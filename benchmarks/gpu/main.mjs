// What observing adds to a frame's CPU time, and to the start of a program that has no GPU. Exits 1
// on a missed target.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const TARGET_PCT = 1; // with its own marks; without, every call is a block or is counted
const ROUNDS = 7;
const folder = mkdtempSync(join(tmpdir(), "framegate-bench-"));
const env = {
  ...process.env,
  LD_LIBRARY_PATH: resolve("build/bench-gpu"),
  VK_ICD_FILENAMES: resolve("build/gpu-tests/vulkan.json"),
};
const median = (numbers) => [...numbers].sort((a, b) => a - b)[numbers.length >> 1];

function run(options, command) {
  const args = ["run", "--json", "--out", join(folder, "runs"), ...options, "--", ...command];
  return JSON.parse(execFileSync("build/framegate", args, { env, stdio: "pipe" }));
}

function callsOf(api, hook) {
  const file = join(folder, "times");
  const { blocks } = run(["--runs=1", ...hook], ["build/bench-gpu/frames", api, file]);
  const passes = blocks.filter(({ thread }) => thread === "gpu").length;
  if (passes !== (hook[0] === "--hook=none" ? 0 : 201)) throw new Error(`${passes} GPU blocks`);
  const [frameNs, callsNs] = readFileSync(file, "utf8").split(" ").map(Number);
  return { frameNs, callsNs };
}

let met = true;
console.log("CPU time that observing adds to a 5 ms frame with 200 labels and 5,000 draws\n");
for (const [frames, hook] of [
  ["its own marks", []],
  ["the hook's frames", ["--hook=auto"]],
]) {
  for (const api of ["vulkan", "gl"]) {
    const shares = Array.from({ length: ROUNDS }, () => {
      const [without, observed] = [callsOf(api, ["--hook=none"]), callsOf(api, hook)];
      return (100 * (observed.callsNs - without.callsNs)) / without.frameNs;
    });
    const pct = median(shares);
    const misses = hook.length === 0 && pct >= TARGET_PCT;
    met &&= !misses;
    const figures = `${(pct * 50).toFixed(0).padStart(4)} µs  ${pct.toFixed(2)}%`;
    console.log(`  ${`${api}, with ${frames}`.padEnd(32)}${figures}  ${misses ? "MISSED" : ""}`);
  }
}

const start = (hook) =>
  run(["--runs=31", ...hook], ["build/scene", "--frames", "2"]).frame.startup_ms;
const added = Array.from({ length: 3 }, () => start([]) - start(["--hook=none"]));
console.log(`\nStart-up of a program without a GPU: ${median(added).toFixed(2)} ms more`);
rmSync(folder, { recursive: true });
process.exit(met ? 0 : 1);
