// One run of 36,000 frames and 2,000 blocks, which the probe records from ../long_run.c.
import assert from "node:assert/strict";
import { join } from "node:path";

import { projectOf } from "../../../tests/e2e/collector/fixtures.mjs";
import { temporaryFolder } from "../../../tests/e2e/support/folders.mjs";
import { root, succeed } from "../../../tests/e2e/support/programs.mjs";

export async function prepare(collector) {
  const project = projectOf(collector, "run");
  await project.must("PUT", "", { body: { public: true } });
  const options = { cwd: temporaryFolder(), env: collector.environment("run"), timeout: 600_000 };
  const framegate = (...args) => succeed(join(root, "build/framegate"), args, options);
  await framegate("run", "--runs", "1", "--out", "runs", "--", join(root, "build/long-run"));
  await framegate("upload", "runs", "--benchmark", "long", "--commit", "1");

  const [{ id }] = (await project.get("/submissions")).submissions;
  const { runs, blocks } = await project.get(`/submissions/${id}`);
  assert.deepEqual([runs[0].frames, blocks.length], [36_000, 2000]);

  const address = `/p/run/submissions/${id}`;
  const drawn = "main:has(.frame-chart canvas) .bar";
  return [
    { name: "a run of 36,000 frames and 2,000 blocks", address, drawn },
    { name: "one of its frames", address: `${address}?frame=17946`, drawn, limit: Infinity },
  ];
}
