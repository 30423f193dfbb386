// How often `framegate ab` names the function and the line of a planted slowdown, and how often it
// blames a function for a clean change. Results are kept in build/functions, and not made again.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

import { compare } from "../live/comparison.mjs";
import { sceneBuilder } from "../live/edits.mjs";
import { seededRandom } from "../live/random.mjs";
import { PLANTS, planted, unitCosts } from "./plants.mjs";

const FOLDER = "build/functions";
const PERCENT = 4;
const CLEAN_TRIALS = 20;
const MOST_SECONDS = 30;

const usesTimers = Boolean(process.env.FUNCTIONS_TIMERS);
const mostTrials = Number(process.env.FUNCTIONS_TRIALS ?? Infinity);
const builder = sceneBuilder(FOLDER);

function kept(name, make) {
  const path = `${FOLDER}/${name}.json`;
  if (!existsSync(path)) writeFileSync(path, JSON.stringify(make()));
  return JSON.parse(readFileSync(path, "utf8"));
}

function frameMs(workers) {
  const run = ["run", "--json", "--runs=3", `--out=${FOLDER}/alone-${workers}`];
  const output = execFileSync("build/framegate", [
    ...run,
    "--",
    builder.base,
    `--workers`,
    String(workers),
  ]);
  return JSON.parse(output).frame.mean_ms;
}

/** Ten pairs keep the trials short. The verdict is not what is tried here. */
function trial(name, workers, build) {
  return kept(`${usesTimers ? "timers" : "perf"}-${name}`, () =>
    compare(
      `${builder.base} --workers ${workers}`,
      `${build()} --workers ${workers}`,
      ["--explain=always", "--pairs=10"],
      usesTimers ? ["build/without-perf"] : [],
    ),
  );
}

const sizes = kept("sizes", () => ({ 0: frameMs(0), 2: frameMs(2), unitNs: unitCosts(builder) }));

/** A smaller number of trials is spread over all the plants. */
const step = Math.max(Math.floor(PLANTS.length / mostTrials), 1);
const slowed = PLANTS.flatMap((plant, index) => {
  if (index % step) return [];
  const count = Math.round((PERCENT * 1e4 * sizes[plant.workers]) / sizes.unitNs[index]);
  const { text, line } = planted(plant, count);
  const result = trial(plant.name, plant.workers, () =>
    builder.changed("head", { [plant.source]: text }),
  );
  const [first] = result.functions;
  const isFirst = first?.name === plant.name && first.status === "slower";
  const hasLine = isFirst && Math.abs(first.lines[0]?.line - line) <= 2;
  const outcome = hasLine
    ? "line"
    : isFirst
      ? "function"
      : `MISSED: ${first?.name} ${first?.status}`;
  const [size, seconds] = [
    result.frame.change_pct.toFixed(1),
    result.measurement.sampling_s.toFixed(0),
  ];
  console.log(
    `${plant.name.padEnd(20)}${plant.kind.padEnd(12)}${size.padStart(5)}%${seconds.padStart(4)} s  ${outcome}`,
  );
  return [{ result, isFirst, hasLine }];
});

const clean = Array.from({ length: Math.min(CLEAN_TRIALS, mostTrials) }, (_, index) => {
  const build = () => builder.edited("head", seededRandom(index)).program;
  const result = trial(`clean-${index + 1}`, index % 4 ? 0 : 2, build);
  const blamed = result.functions
    .filter(({ status }) => status === "slower")
    .map(({ name }) => name);
  console.log(`clean ${index + 1}: ${blamed.join(", ") || "none"} called slower`);
  return { result, blames: blamed.length > 0 };
});

const share = (trials, key) => trials.filter((each) => each[key]).length / trials.length;
const seconds = Math.max(
  ...[...slowed, ...clean].map(({ result }) => result.measurement.sampling_s),
);
const figures = [
  ["The guilty function is first", share(slowed, "isFirst"), (value) => value >= 0.9],
  ["Its line is named, within two", share(slowed, "hasLine"), (value) => value >= 0.8],
  ["A clean change has a function called slower", share(clean, "blames"), (value) => value <= 0.05],
  ["The most seconds added", seconds, (value) => value <= MOST_SECONDS],
];
for (const [label, value, meetsTarget] of figures) {
  const missed = !usesTimers && !meetsTarget(value);
  console.log(`${label}: ${value.toFixed(2)}${missed ? "  MISSED" : ""}`);
  if (missed) process.exitCode = 1;
}
