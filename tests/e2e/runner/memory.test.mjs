// Peak memory, of real processes.
import assert from "node:assert/strict";
import { test } from "node:test";

import { ci } from "../ci/jobs.mjs";
import { compileWithProbe } from "../support/compile.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";

/** Holds as many MiB as its argument says, for a moment before its first frame. */
const game = await compileWithProbe(`
  #include "framegate.h"
  #include <stdlib.h>
  #include <unistd.h>
  int main(int argc, char **argv)
  {
      size_t size = (size_t)atoi(argv[argc - 1]) << 20;
      volatile char *held = malloc(size);
      for (size_t i = 0; i < size; i += 4096)
          held[i] = 1;
      free((void *)held);
      for (int frame = 0; frame < 10; frame++) {
          usleep(500);
          FG_FRAME();
      }
  }`);

test("a comparison tells of 200 MiB more, with no option", async () => {
  const cwd = temporaryFolder();
  for (const mib of ["0", "200"]) {
    await framegate(["run", "--runs", "3", "--out", mib, "--", game, mib], { cwd });
  }
  const compare = ["compare", "--base", "0", "--head", "200"];
  const { base, head } = (await framegateJson(compare, { cwd })).json;
  assert.ok(base.frame.peak_memory_mib < 10, "the runner's own memory is not counted");
  assert.ok(Math.abs(head.frame.peak_memory_mib - base.frame.peak_memory_mib - 200) < 5);
  assert.match((await framegate(compare, { cwd })).stdout, /peak memory .*→ 20\d MiB/);
});

test("a rule fails a job on it", async () => {
  const config = `threshold: 900
benchmarks:
  city:
    command: ${game} $(cat mib)
    rules: { frame: peak_memory_mib, threshold: 100% }\n`;
  const side = (mib) => temporaryFolder({ "framegate.yml": config, mib });
  const head = { folder: side("200"), env: { FRAMEGATE_LOCK: "off" } };
  const [{ result }] = (await ci(head, 1, { args: ["--base-dir", side("0")] })).benchmarks;
  assert.match(result.rules[0].message, /^peak_memory_mib rose by .*the rule allows 100%/);
});
