import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { compileWithProbe } from "../support/compile.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";
import { assertFacts, identify } from "./builds.mjs";

const source = `#include "framegate.h"
  int main(void) { for (int i = 0; i < 30; i++) FG_FRAME(); }`;
const fast = await compileWithProbe(source, ["-O2", "-frecord-gcc-switches"]);
const unfit = await compileWithProbe(source, [
  "-frecord-gcc-switches",
  "-fsanitize=undefined",
  "--coverage",
]);

test("the program behind a launcher script is identified, and options still override", async () => {
  const cwd = temporaryFolder({ "play.sh": `#!/bin/sh\ncd / && ${fast}\n` });
  chmodSync(join(cwd, "play.sh"), 0o755);
  const run = (...options) =>
    framegateJson(["run", "--runs=2", ...options, "--", "./play.sh"], { cwd });

  const { sha256, build_id } = await identify(fast);
  assertFacts((await run()).json.build, { sha256, build_id, optimised: true, lto: false });
  const again = await run("--lto=yes");
  assertFacts(again.json.build, { sha256, lto: true });
  assert.doesNotMatch(again.stderr, /another binary/);

  const named = await run("--binary", unfit);
  assertFacts(named.json.build, { sha256: (await identify(unfit)).sha256 });
  assert.match(named.stderr, /another binary/);
});

test("a comparison says how the builds differ, and which is unfit to measure", async () => {
  const cwd = temporaryFolder({ "a.profdata": "a", "b.profdata": "b" });
  const training = ["--profile-commit=41", "--profile-benchmark=city", "--profile-age=3"];
  await framegate(["run", "--runs=2", "--out=a", "--profile=a.profdata", fast], { cwd });
  await framegate(["run", "--runs=2", "--out=b", "--profile=b.profdata", ...training, unfit], {
    cwd,
  });

  const { json } = await framegateJson(["compare", "--base=a", "--head=b"], { cwd });
  assertFacts(Object.fromEntries(json.caveats.map(({ code, message }) => [code, message])), {
    unoptimised_build: /^Head was built without optimisation/,
    instrumented_build: /^Head was built with counters/,
    sanitized_build: /^Head was built with sanitizers \(undefined\)/,
    toolchain_changed: /^The flags changed from "-O2" to ".*-fsanitize=undefined/,
    profile_changed: /from ca978112ca1b to 3e23e8160039 \(trained on city at 41\)/,
    stale_profile: /of head is 3 commits old/,
  });
});
