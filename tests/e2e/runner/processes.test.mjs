import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegate, isAlive, startFramegate, until } from "../support/programs.mjs";

// A plain child, one in a session of its own, an orphan, and one that is stopped.
const family = `
    trap '' TERM INT HUP
    sleep 100 & echo $! >>growing
    setsid sleep 100 & echo $! >>growing
    (setsid sh -c 'sleep 100 & echo $! >>growing' ; true)
    sleep 100 & kill -STOP $!; echo $! >>growing
    echo $$ >>growing
    mv growing pids`;

async function startFamily(options, ending) {
  const cwd = temporaryFolder();
  const scratch = temporaryFolder();
  const args = ["run", ...options, "--", "sh", "-c", `${family}; ${ending}`];
  const runner = startFramegate(args, { cwd, env: { TMPDIR: scratch }, detached: true });

  await until(() => existsSync(join(cwd, "pids")), "the family to start");
  const pids = readFileSync(join(cwd, "pids"), "utf8").trim().split("\n").map(Number);
  assert.equal(pids.length, 5);
  return { runner, pids, leftovers: () => [...pids.filter(isAlive), ...readdirSync(scratch)] };
}

test("a time-out ends the whole tree", async () => {
  const { runner, leftovers } = await startFamily(["--timeout", "2"], "wait");
  const { code, stderr } = await runner.done;
  assert.equal(code, 2);
  assert.match(stderr, /timed out after 2 s/);
  assert.deepEqual(leftovers(), []);
});

test("a normal exit leaves no stragglers", async () => {
  const { runner, leftovers } = await startFamily([], "exit");
  assert.match((await runner.done).stderr, /left 4 processes running/);
  assert.deepEqual(leftovers(), []);
});

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  test(`${signal} ends the tree before the runner`, async () => {
    const { runner, pids, leftovers } = await startFamily([], "wait");
    assert.ok(pids.every(isAlive));
    runner.child.kill(signal);
    const result = await runner.done;
    assert.equal(result.signal, signal);
    assert.match(result.stderr, /interrupted/);
    assert.deepEqual(leftovers(), []);
  });
}

test("SIGKILL to the runner's whole group leaves nothing either", async () => {
  const { runner, leftovers } = await startFamily([], "wait");
  process.kill(-runner.child.pid, "SIGKILL");
  assert.equal((await runner.done).signal, "SIGKILL");
  await until(() => leftovers().length === 0, "the family to end");
});

test("a chatty child is cut to a harmless tail", async () => {
  const script = String.raw`head -c 50000000 /dev/zero; printf '\n\033[2J\n::error::x\n' >&2; false`;
  const { stdout, stderr } = await framegate(["run", "sh", "-c", script], {
    cwd: temporaryFolder(),
  });
  assert.equal(stdout, "");
  assert.ok(stderr.length < 2000);
  assert.ok(stderr.endsWith("  | \\x1b[2J\n  | ::error::x\n"), stderr);
});

test("a child inherits no token and no input", async () => {
  const cwd = temporaryFolder();
  const tokens = ["FRAMEGATE_TOKEN", "FRAMEGATE_ADMIN_TOKEN", "GITHUB_TOKEN", "GITLAB_TOKEN"];
  const env = { QUALITY: "high", ...Object.fromEntries(tokens.map((name) => [name, "hush"])) };
  await framegate(["run", "sh", "-c", "(env; cat) >seen"], { cwd, env, input: "hush" });
  const seen = readFileSync(join(cwd, "seen"), "utf8");
  assert.match(seen, /^QUALITY=high$/m);
  assert.doesNotMatch(seen, /hush/);
});
