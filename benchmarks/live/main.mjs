// How often `framegate ab` is right about the example scene, on this machine, with busy neighbours.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { join } from "node:path";

import { compare, regressed, sizeRegression } from "./comparison.mjs";
import { sceneBuilder } from "./edits.mjs";
import { startNeighbours } from "./neighbours.mjs";
import { seededRandom } from "./random.mjs";

const FOLDER = "build/live";

const broadphase = { regression: "broadphase", block: "update/physics/broadphase", largeAmount: 6 };
const transform = { regression: "transform", block: "render/transform", largeAmount: 700 };

// `share` is the target: of the harmless changes at most that many fail, and of the others at least
// that many are caught. The threaded ones must have their block named, and may never pass.
const CASES = [
  { name: "harmless", trials: 40, share: 1 / 40 },
  { name: "plain", trials: 40, share: 36 / 40, percent: 3, scene: "build/scene", ...broadphase },
  {
    name: "spin",
    trials: 20,
    share: 16 / 20,
    percent: 5,
    scene: "build/scene --spin",
    threaded: true,
    ...broadphase,
  },
  {
    name: "pipeline",
    trials: 20,
    share: 16 / 20,
    percent: 5,
    scene: "build/scene --pipeline --workers 0",
    threaded: true,
    ...transform,
  },
];

function wholeNumber(name, fallback) {
  const text = process.env[name];
  if (text && !/^\d+$/.test(text)) throw new Error(`${name} must be a whole number, not "${text}"`);
  return text ? Number(text) : fallback;
}

function chosenCases() {
  const known = CASES.map(({ name }) => name);
  return (process.env.LIVE_CASES?.match(/[^\s,]+/g) ?? known).map((name) => {
    if (!known.includes(name))
      throw new Error(`LIVE_CASES takes ${known.join(", ")}, not "${name}"`);
    const subject = CASES[known.indexOf(name)];
    return { ...subject, trials: wholeNumber("LIVE_TRIALS", 0) || subject.trials };
  });
}

const settings = {
  seed: wholeNumber("LIVE_SEED", 1),
  neighbours: wholeNumber("LIVE_NEIGHBOURS", availableParallelism()),
  maxTime: wholeNumber("LIVE_MAX_TIME", 60),
};

/** "36/40 [77, 96]%": the count and its 95% Wilson interval. */
function countOf(count, total) {
  const z = 1.96;
  const centre = (count + z ** 2 / 2) / (total + z ** 2);
  const half = (z * Math.sqrt((count * (total - count)) / total + z ** 2 / 4)) / (total + z ** 2);
  const percent = (share) => Math.abs(100 * share).toFixed(0);
  return `${count}/${total} [${percent(centre - half)}, ${percent(centre + half)}]%`;
}

const figure = (number) => number?.toFixed(1) ?? "?";
const changeOf = (frame) =>
  `${figure(frame.change_pct)}% [${figure(frame.low_pct)}, ${figure(frame.high_pct)}]`;

function prepareHarmless(subject) {
  const builder = sceneBuilder(join(FOLDER, subject.name, "builds"));
  const random = seededRandom(`${settings.seed} edits`);
  const trials = Array.from({ length: subject.trials }, (_, index) => {
    const { program, edit } = builder.edited(`head-${index + 1}`, random);
    return { base: builder.base, head: program, edit };
  });
  return { title: "source changes that move code and data", trials };
}

function prepareRegression(subject) {
  const size = sizeRegression(subject);
  const doubt = size.settled ? "" : " (OFF ITS SIZE: the machine was not quiet)";
  const trial = { base: subject.scene, head: regressed(subject, size.amount) };
  return {
    title: `${trial.head}, meant as ${subject.percent}% and measured without neighbours as ${figure(size.change_pct)}%${doubt}`,
    trials: Array(subject.trials).fill(trial),
  };
}

function prepare(subject) {
  rmSync(join(FOLDER, subject.name), { recursive: true, force: true });
  mkdirSync(join(FOLDER, subject.name), { recursive: true });
  const prepared = subject.percent ? prepareRegression(subject) : prepareHarmless(subject);
  console.log(`${subject.name}: ${prepared.title}`);
  return { subject, ...prepared };
}

function runTrial(subject, trial, index) {
  const path = join(FOLDER, subject.name, `trial-${index + 1}`);
  const result = compare(trial.base, trial.head, [
    "--max-time",
    `${settings.maxTime}`,
    "--out",
    path,
  ]);
  writeFileSync(`${path}.json`, JSON.stringify({ trial, ...result }, null, 2));
  console.log(
    `  ${subject.name} ${index + 1}: ${result.verdict}, ${changeOf(result.frame)}, ` +
      `${result.head.runs} pairs ${result.schedule}, ${figure(result.measurement.elapsed_s)} s`,
  );
  return result;
}

function report({ subject, title, results }) {
  const total = results.length;
  const count = (test) => results.filter(test).length;
  const failed = count(({ verdict }) => verdict === "regression");
  const passed = count(({ verdict }) => verdict === "pass" || verdict === "improvement");
  const named = count(
    ({ verdict, blocks }) => verdict === "regression" && blocks[0].path === subject.block,
  );
  const seconds = results.reduce((sum, { measurement }) => sum + measurement.elapsed_s, 0);
  const row = (label, text) => console.log(`  ${label.padEnd(26)}${text}`);

  console.log(`\n${subject.name}: ${title}`);
  row(subject.percent ? "caught" : "failed", countOf(failed, total));
  if (subject.percent) row("caught, right block first", countOf(named, total));
  row("passed", countOf(passed, total));
  row("inconclusive", countOf(total - failed - passed, total));
  row(
    "not in lockstep",
    countOf(
      count(({ schedule }) => schedule !== "lockstep"),
      total,
    ),
  );
  row("mean time", `${figure(seconds / total)} s`);

  let met = subject.percent ? failed / total >= subject.share : failed / total <= subject.share;
  if (subject.threaded) met = named / total >= subject.share && passed === 0;
  row("target", met ? "met" : "MISSED");
  return met;
}

console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, load ${figure(loadavg()[0])} at the start; ` +
    `${settings.neighbours} neighbours, seed ${settings.seed}, --max-time ${settings.maxTime}`,
);
const cases = chosenCases().map(prepare);
const stopNeighbours = startNeighbours(settings.neighbours, settings.seed);
try {
  for (const each of cases) {
    each.results = each.trials.map((trial, index) => runTrial(each.subject, trial, index));
  }
} finally {
  await stopNeighbours();
}
if (!cases.map(report).every(Boolean)) process.exitCode = 1;
