import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegate, sanitized, startFramegate, until } from "../support/programs.mjs";
import { reporter } from "./game.mjs";

const run = (command) => ["run", "--runs", "1", "--", "sh", "-c", command];
const ab = ["ab", "--base", reporter(10), "--head", reporter(10)];

function ownLock(files) {
  const cwd = temporaryFolder(files);
  return { cwd, env: { FRAMEGATE_LOCK: join(cwd, "lock") } };
}

test("measurements take turns, and a killed holder frees the lock", async () => {
  const launch = ownLock();
  const holder = startFramegate(run("touch started; sleep 100"), launch);
  await until(() => existsSync(join(launch.cwd, "started")), "the first measurement");
  assert.equal(statSync(launch.env.FRAMEGATE_LOCK).mode & 0o777, 0o666);

  const waiter = startFramegate(ab, launch);
  const impatient = startFramegate(ab, launch);
  const notice = `waiting for framegate run (process ${holder.child.pid} of `;
  for (const { output } of [waiter, impatient]) {
    await until(() => output.stderr.includes(notice), "the notice");
  }
  impatient.child.kill("SIGINT");
  assert.equal((await impatient.done).signal, "SIGINT");
  assert.equal((await framegate([...ab, "--no-lock"], launch)).code, 0);
  assert.equal(waiter.output.stdout, "");

  holder.child.kill("SIGKILL");
  await holder.done;
  assert.match((await waiter.done).stdout, /pass/);
});

test("a framegate inside a framegate does not wait for its parent", async () => {
  const inner = `${sanitized("framegate")} run --runs 1 --out inner -- sh -c '${reporter(10)}'`;
  const { code, stderr } = await framegate(run(`${inner} && ${reporter(10)}`), ownLock());
  assert.equal(code, 0, stderr);
});

test("a file with other contents can be the lock, and keeps them", async () => {
  const launch = ownLock({ lock: "precious" });
  assert.equal((await framegate(run(reporter(10)), launch)).code, 0);
  assert.equal(readFileSync(launch.env.FRAMEGATE_LOCK, "utf8"), "precious");
});

test("a lock that cannot be made is an error", async () => {
  const env = { FRAMEGATE_LOCK: join(temporaryFolder(), "missing/lock") };
  const { code, stderr } = await framegate(ab, { env });
  assert.equal(code, 2);
  assert.match(stderr, /FRAMEGATE_LOCK: cannot lock .*missing\/lock/);
});
