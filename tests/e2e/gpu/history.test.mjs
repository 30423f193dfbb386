import assert from "node:assert/strict";
import { test } from "node:test";

import { ci } from "../ci/jobs.mjs";
import { projectOf } from "../collector/fixtures.mjs";
import { startCollector } from "../support/collector.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { program, STAND_INS } from "./scripts.mjs";

const config = (more) => `build: "true"
runs: 2
adjusted: false
benchmarks:
  city:
    command: ${program("vulkan-marked")} 9 'B0 (sky w100 ) e a12' '+0 S W F'
    ${more}
`;

test("the start of observing and another GPU are marks on one track, which has its memory", async (t) => {
  const collector = await startCollector();
  t.after(() => collector.stop());
  const repo = await gameRepo({ "framegate.yml": config("hook: none") });
  const record = (STAND_IN_GPU) =>
    ci(repo, 0, {
      args: ["--history"],
      env: { ...repo.env, ...collector.environment("gpu"), ...STAND_INS, STAND_IN_GPU },
    });
  await record("Old");
  for (const gpu of ["Old", "Old", "New"]) {
    await repo.commit("Go on", { "framegate.yml": config("") });
    await record(gpu);
  }

  const trend = await projectOf(collector, "gpu").trend("metric=gpu_memory_mib");
  assert.deepEqual(trend.value, [null, 16, 16, 16]);
  assert.deepEqual(
    trend.marks.map(({ index, changed }) => [index, changed]),
    [
      [1, ["driver", "machine"]],
      [3, ["machine"]],
    ],
  );
});
