import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { execute, root } from "../support/programs.mjs";

test("the collector's benchmark gives every figure, and a cell takes under 3 bytes", async () => {
  const benchmark = join(root, "benchmarks/collector/main.mjs");
  const { stdout, stderr } = await execute(process.execPath, [benchmark], { env: { QUICK: "1" } });
  assert.equal(stderr, "");
  assert.equal(stdout.match(/^(ok|OVER) .* \d+\.\d .*limit/gm).length, 19, stdout);
  assert.match(stdout, /^ok +its size/m);
});
