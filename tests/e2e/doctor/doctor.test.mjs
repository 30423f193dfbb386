import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegate, start, until } from "../support/programs.mjs";
import { assertCheck, doctor } from "./doctor.mjs";

test("finds what works here, without a project, and leaves nothing behind", async () => {
  const checks = await doctor(["compiler", "clock", "hook", "sampler", "lines", "token"]);
  assertCheck(checks.compiler, "works", /`cc` \((gcc|clang) \d/);
  assertCheck(checks.clock, "works");
  assertCheck(checks.hook, "works", /OpenGL gave frames.* on \w.*\nVulkan gave frames/);
  assertCheck(checks.sampler, "works");
  assertCheck(checks.lines, "works");
  assertCheck(checks.token, "not_tried");
});

test("does not fail a machine for having no compiler", async () => {
  const checks = await doctor(["compiler", "lines"], { PATH: temporaryFolder() });
  assertCheck(checks.compiler, "not_tried", /No C compiler.*Install gcc or clang/);
  assertCheck(checks.lines, "not_tried");
});

test("prints a failure with its cause and what to do, and exits with 2", async () => {
  const env = { CC: "cc -include no-such-header.h" };
  const { code, stdout } = await framegate(["doctor", "collector", "compiler"], { env });
  assert.equal(code, 2);
  assert.match(
    stdout,
    /^✗ fails +compiler\n.*could not build[^]*no-such-header[^]*\n {2}! Install/,
  );
  assert.match(
    stdout,
    /- not tried +collector\n.*\n\n0 worked, 1 not tried, 1 failed: compiler\n$/,
  );
});

test("blames only the temporary folder when that cannot be written", async () => {
  const checks = await doctor([], { TMPDIR: "/proc" }); // not even by root
  for (const { name, result, advice } of Object.values(checks).slice(0, -2)) {
    assert.deepEqual(
      [result, advice],
      ["fails", "Set TMPDIR to a folder that you can write."],
      name,
    );
  }
});

test("gives every check when the lock cannot be made", async () => {
  const checks = await doctor([], { FRAMEGATE_LOCK: join(temporaryFolder(), "missing/lock") });
  assertCheck(checks.clock, "fails", /cannot lock .*missing\/lock.*Set FRAMEGATE_LOCK/);
  assertCheck(checks.collector, "not_tried", /FRAMEGATE_URL/);
});

test("waits once, and briefly, for a lock that another process keeps", async (t) => {
  const FRAMEGATE_LOCK = join(temporaryFolder({ lock: "framegate ab (process 7)" }), "lock");
  const holder = start("flock", ["--no-fork", FRAMEGATE_LOCK, "sh", "-c", "echo; exec sleep 100"]);
  t.after(() => holder.child.kill());
  await until(() => holder.output.stdout, "the lock to be taken");
  const started = Date.now();
  const { collector, token, ...measuring } = await doctor([], { FRAMEGATE_LOCK });
  assert.ok(Date.now() - started < 15_000);
  for (const check of Object.values(measuring)) {
    assertCheck(check, "not_tried", /lock, which framegate ab \(process 7\) holds.*--no-lock/);
  }
  for (const check of [collector, token]) assertCheck(check, "not_tried", /collector/);
});

test("has the checks that its help lists", async () => {
  const { stdout } = await framegate(["doctor", "--help"]);
  const listed = [...stdout.matchAll(/^ {2}([a-z]+) {2}/gm)].map(([, name]) => name);
  const { code, stderr } = await framegate(["doctor", "hok"]);
  assert.equal(code, 2);
  assert.deepEqual(/no check "hok"; there are (.*)/.exec(stderr)[1].split(/, | and /), listed);
});
