// `framegate ci` records a history whose true times are known, while the load changes from commit to
// commit. Every block does the same arithmetic, so its time is in proportion to its number of steps.
import { availableParallelism } from "node:os";
import { join } from "node:path";

import { projectOf } from "../../tests/e2e/collector/fixtures.mjs";
import { range, settledFindings } from "../../tests/e2e/collector/histories.mjs";
import { withProbe } from "../../tests/e2e/support/clocked-game.mjs";
import { startCollector } from "../../tests/e2e/support/collector.mjs";
import { gameRepo } from "../../tests/e2e/support/game-repo.mjs";
import { root, succeed } from "../../tests/e2e/support/programs.mjs";
import { seededRandom } from "../live/random.mjs";
import { startNeighbours } from "../shapes/neighbours.mjs";

const COMMITS = 40;
const NEIGHBOURS_PER_CORE = [0, 1, 2, 4, 6];
const MOST_ERROR_PCT = 1.5;
const HOUR_MS = 3_600_000;

/** At these commits, the frame changes by so many percent, in that block. */
const STEPS = {
  5: ["physics", 4],
  11: ["render", -4],
  12: ["audio", 4],
  19: ["ai", 4],
  26: ["physics", -4],
  33: ["render", 4],
  39: ["ai", 4],
};

const total = (steps) => Object.values(steps).reduce((sum, each) => sum + each);

const source = (steps) => `#include "framegate.h"

__attribute__((noinline, aligned(64))) static void work(long steps)
{
    for (unsigned long value = 1; steps > 0; steps--) {
        value = value * 6364136223846793005U + 1;
        __asm__ volatile("" : "+r"(value));
    }
}

int main(void)
{
    for (int frame = 0; frame < 150; frame++) {
${Object.entries(steps)
  .map(([name, count]) => `        FG_BEGIN("${name}"); work(${Math.round(count)}); FG_END();`)
  .join("\n")}
        FG_FRAME();
    }
}
`;

async function record(collector) {
  const random = seededRandom(process.env.HISTORY_SEED ?? "1");
  const steps = { physics: 500_000, render: 600_000, ai: 200_000, audio: 50_000 };
  const build = `cc -O2 game.c ${await withProbe()} -o game`;
  const repo = await gameRepo({
    "framegate.yml": `build: ${build}\nbinary: game\nruns: 3\nbenchmarks:\n  city: { command: ./game }\n`,
  });
  const truth = [];
  for (const place of range(0, COMMITS)) {
    const [block, percent] = STEPS[place] ?? ["ai", 0];
    steps[block] += (total(steps) * percent) / 100;
    truth.push(total(steps));
    await repo.commit(`Change ${place}`, { "game.c": source(steps) });

    const neighbours = place && random.pick(NEIGHBOURS_PER_CORE) * availableParallelism();
    const [stop, started] = [startNeighbours(neighbours), Date.now()];
    const env = { ...repo.env, ...collector.environment("history") };
    await succeed(join(root, "build/framegate"), ["ci", "--history"], {
      cwd: repo.folder,
      env,
      timeout: HOUR_MS,
    }).finally(stop);
    console.log(
      `commit ${place}: ${neighbours} neighbours, ${((Date.now() - started) / 1000).toFixed(0)} s`,
    );
  }
  return truth;
}

/** The largest error in percent, with both series taken from their first points. */
const worstError = (values, truth) =>
  Math.max(
    ...truth.map(
      (steps, place) => 100 * Math.abs(values[place] / values[0] / (steps / truth[0]) - 1),
    ),
  );

const collector = await startCollector({
  program: join(root, "build/framegate-collector"),
  data: process.env.KEEP,
  timeout: HOUR_MS,
});
try {
  const truth = await record(collector);
  const project = projectOf(collector, "history");
  const { commit, value } = await project.trend("metric=adjusted_mean_ms");
  const findings = await settledFindings(project);
  const isTrue = (finding) => {
    const place = commit.indexOf(finding.commit);
    const [block, percent] = STEPS[place] ?? [];
    return (
      finding.base_commit === commit[place - 1] &&
      finding.culprit?.path === block &&
      finding.direction === (percent > 0 ? "slower" : "faster") &&
      place in STEPS
    );
  };
  const [error, found, planted] = [
    worstError(value, truth),
    findings.filter(isTrue).length,
    Object.keys(STEPS).length,
  ];
  console.log(
    `The worst solo point is off by ${worstError((await project.trend()).value, truth).toFixed(1)}%`,
  );
  console.log(
    `The worst adjusted point is off by ${error.toFixed(2)}%; the target is ${MOST_ERROR_PCT}%`,
  );
  console.log(`Steps found at their commit, with their block: ${found} of ${planted}`);
  console.log(`Other findings: ${findings.length - found}`);
  if (error > MOST_ERROR_PCT || found < planted || findings.length > found) process.exitCode = 1;
} finally {
  await collector.stop();
}
