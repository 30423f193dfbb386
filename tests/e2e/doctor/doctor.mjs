// Running `framegate doctor`, and reading what it found.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";

import { temporaryFolder } from "../support/folders.mjs";
import { execute, sanitized } from "../support/programs.mjs";

/** The checks of a document by name. The exit code and "error" must agree with them. */
export function checksOf({ code, stdout, stderr }) {
  assert.ok(stdout, stderr);
  const { checks, error } = JSON.parse(stdout);
  const failed = checks.some(({ result }) => result === "fails");
  assert.deepEqual([code, Boolean(error)], [failed ? 2 : 0, failed], stdout);
  return Object.fromEntries(checks.map((check) => [check.name, check]));
}

/** Runs it in an empty folder, which is also its temporary one and must stay empty. */
export async function doctor(names, env, program = sanitized("framegate")) {
  const cwd = temporaryFolder();
  const ending = await execute(program, ["doctor", "--json", ...names], {
    cwd,
    env: { TMPDIR: cwd, CC: "", ...env },
  });
  assert.deepEqual(readdirSync(cwd), []);
  return checksOf(ending);
}

/** The pattern is for the message and the advice together. A failure must have advice. */
export function assertCheck(check, result, pattern = /./) {
  const text = `${check.message} ${check.advice}`;
  assert.equal(check.result, result, text);
  assert.match(text, pattern);
  assert.ok(result !== "fails" || check.advice, text);
}

/** A busy machine may leave lockstep undecided, but not every time. */
export async function assertLockstepWorks(first, again) {
  let check = first;
  for (let tries = 0; check.result === "not_tried" && tries < 5; tries++) {
    check = (await again()).lockstep;
  }
  assertCheck(check, "works", /same work passed.*twice the work failed/);
}
