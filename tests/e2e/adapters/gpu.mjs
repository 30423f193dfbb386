import assert from "node:assert/strict";

import { column, median } from "../probe/recording.mjs";

/** Every frame has "scene", which holds "light" and a "heavy" of forty times the work. */
export function assertGpuBlocks(run) {
  assert.deepEqual([run.ending.code, run.notes], [0, []]);
  const blocks = ["gpu:scene", "gpu:scene/light", "gpu:scene/heavy"];
  for (const block of blocks) assert.deepEqual(column(run, block, "frame"), [...run.frames.keys()]);
  const [scene, light, heavy] = blocks.map((block) => median(column(run, block, "total")));
  assert.ok(scene >= heavy && heavy > 2 * light, `${[scene, light, heavy]}`);
  assert.equal(run.blocks["main:gpu wait"], undefined);
}
