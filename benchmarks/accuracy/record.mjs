// Records the example scene against itself beside busy neighbours, for `make bench-accuracy`. A batch
// is 20 runs one after another and 10 pairs in lockstep; recorded.h describes the rows.
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";

import { startNeighbours } from "../live/neighbours.mjs";

const BATCHES = 40;
const SCENE = "build/scene --workers 0";
const BLOCKS = ["update", "cull", "render/transform", "render/tiles", "render/post", "present"];

/** Two sides of one program may still get the exit code of a regression. */
async function framegate(...args) {
  const run = promisify(execFile)("build/framegate", args);
  return (await run.catch((error) => (error.code === 1 ? error : Promise.reject(error)))).stdout;
}

/** Times are rounded to microseconds, which halves the file. */
async function rowsOf(schedule, files) {
  const rows = [];
  for (const [run, file] of files.entries()) {
    const [header, ...lines] = (await framegate("export", file)).trim().split(/\r?\n/);
    const titles = header.replaceAll('"', "").split(",");
    const columns = ["frame", ...BLOCKS].map((name) => titles.indexOf(`${name}_ms`));
    for (const [frame, line] of lines.entries()) {
      const cells = line.split(",");
      const times = columns.map((column) => 1000 * Math.round(1000 * cells[column]));
      rows.push([schedule, run, frame, ...times].join());
    }
  }
  return rows;
}

async function recordBatch(folder) {
  const runsIn = (name) =>
    readdirSync(join(folder, name))
      .sort()
      .map((file) => join(folder, name, file));
  await framegate("run", "--runs", "20", "--out", join(folder, "solo"), "--", ...SCENE.split(" "));
  await framegate(
    ...["ab", "--base", SCENE, "--head", SCENE, "--pairs", "10", "--out", folder],
    ...["--schedule", "lockstep", "--frames-per-turn", "1", "--explain", "never"],
  );
  const heads = runsIn("head");
  const pairs = runsIn("base").flatMap((base, index) => [base, heads[index]]);
  return [
    ["schedule", "run", "frame", "frame_ns", ...BLOCKS].join(),
    ...(await rowsOf("consecutive", runsIn("solo"))),
    ...(await rowsOf("lockstep", pairs)),
  ];
}

const stop = startNeighbours(availableParallelism(), 1);
const batches = [];
while (batches.length < BATCHES) {
  const folder = mkdtempSync(join(tmpdir(), "framegate-noise-"));
  batches.push(await recordBatch(folder).finally(() => rmSync(folder, { recursive: true })));
  console.log(`batch ${batches.length} of ${BATCHES}`);
}
await stop();
writeFileSync(process.argv[2], gzipSync(`${batches.flat().join("\n")}\n`, { level: 9 }));
