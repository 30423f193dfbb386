// How often `framegate ab` is right about each shape of program, with default options. Results are
// kept in build/shapes, and a trial that has one is not made again.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";

import { compare } from "../live/comparison.mjs";
import { startNeighbours } from "./neighbours.mjs";

const FOLDER = "build/shapes";
const NEIGHBOURS_PER_CORE = 6;
const OTHER_SHAPES = ["sleeping", "spinning", "render", "device", "adapter", "cache"];
const LONG = "3600 14000";

// `truth` is the change in frame time that is planted, and `share` of the trials must be `wanted`.
const row = (shape, truth, trials, wanted, share, more = {}) => ({
  ...{ shape, truth, trials, wanted, share, percent: truth, size: "", options: [] },
  ...more,
});
const loaded = { loaded: true };
const ROWS = [
  row("one", 3, 20, "regression", 0.95),
  row("one", 0, 20, "pass", 0.9),
  row("one", 1, 10, "regression", 0.9, { options: ["--threshold", "0.7"] }),
  ...OTHER_SHAPES.flatMap((shape) => [row(shape, 3, 5, "regression", 1), row(shape, 0, 2)]),
  row("slack", 0, 5, "pass", 1, { percent: 20 }),
  row("one", 3, 20, "regression", 0.85, loaded),
  row("one", 0, 20, "pass", 0.6, loaded),
  ...OTHER_SHAPES.map((shape) => row(shape, 3, 3, undefined, undefined, loaded)),
  row("one", 10, 1, "regression", 1, { size: LONG, mostSeconds: 240 }),
  row("one", 0, 1, "pass", 1, { size: LONG, mostSeconds: 720 }),
];

const nameOf = (row) =>
  `${row.loaded ? "loaded" : "quiet"}-${row.size ? "long" : row.shape}-${row.percent}`;

function trial(row, number) {
  const path = `${FOLDER}/${nameOf(row)}-${number}.json`;
  if (!existsSync(path)) {
    const command = (percent) => `build/shape ${row.shape} ${percent} ${row.size}`;
    const stop = startNeighbours(row.loaded ? NEIGHBOURS_PER_CORE * availableParallelism() : 0);
    try {
      writeFileSync(path, JSON.stringify(compare(command(0), command(row.percent), row.options)));
    } finally {
      stop();
    }
  }
  return JSON.parse(readFileSync(path, "utf8"));
}

/** Prints the row, and gives what it missed. */
function report(row, results) {
  const count = (...verdicts) => results.filter(({ verdict }) => verdicts.includes(verdict)).length;
  const counts = { regression: count("regression"), pass: count("pass", "improvement") };
  const error = Math.max(...results.map(({ frame }) => Math.abs(frame.change_pct - row.truth)));
  const seconds = results.map(({ measurement }) => measurement.elapsed_s);
  const misses = Object.entries({
    count: counts[row.wanted] < row.share * results.length,
    "a regression passed": row.truth > 0 && counts.pass > 0,
    estimate: error > (row.loaded ? 1.5 : 1),
    time: Math.max(...seconds) > row.mostSeconds,
  }).flatMap(([name, missed]) => (missed ? [name] : []));

  const mean = seconds.reduce((sum, each) => sum + each) / seconds.length;
  const cells = [results.length, counts.regression, counts.pass, error.toFixed(1), mean.toFixed(0)];
  const line = nameOf(row).padEnd(20) + cells.map((cell) => `${cell}`.padStart(8)).join("");
  console.log(misses.length ? `${line}  MISSED: ${misses.join(", ")}` : line);
  return { misses, falseAlarms: row.truth === 0 ? counts.regression : 0 };
}

mkdirSync(FOLDER, { recursive: true });
const chosen = new RegExp(process.env.SHAPES_ROWS ?? "");
const mostTrials = Number(process.env.SHAPES_TRIALS ?? Infinity);
console.log(`${"".padEnd(20)}  trials  failed  passed   error seconds`);
const reports = ROWS.filter((row) => chosen.test(nameOf(row))).map((row) => {
  const length = Math.min(row.trials, mostTrials);
  return report(
    row,
    Array.from({ length }, (_, index) => trial(row, index + 1)),
  );
});
const falseAlarms = reports.reduce((sum, each) => sum + each.falseAlarms, 0);
console.log(`Clean changes that failed: ${falseAlarms}; the target is at most 1.`);
if (falseAlarms > 1 || reports.some(({ misses }) => misses.length)) process.exitCode = 1;
