import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { gameConfig } from "../support/game-repo.mjs";
import { isAlive, startFramegate, until } from "../support/programs.mjs";
import { branchOf, ci, codes } from "./jobs.mjs";

/** Each command notes its first letter in the log before it does the rest. */
async function project({ setup = "true", command = "./game", teardown = "true" }, more = "") {
  const LOG = join(temporaryFolder({ log: "" }), "log");
  const noted = (letter, rest) => JSON.stringify(`printf ${letter} >>"$LOG"; ${rest}`);
  const file =
    gameConfig.replace("./game", () => noted("c", command)) +
    `setup: ${noted("s", setup)}\nteardown: ${noted("t", teardown)}\nexplain: never\n${more}`;
  const repo = await branchOf({ "framegate.yml": file });
  return { ...repo, env: { ...repo.env, LOG }, log: () => readFileSync(LOG, "utf8") };
}

it("runs them around each run and outside its time, one side at a time", async () => {
  const repo = await project({ setup: "sleep 0.2" });
  const [{ result }] = (await ci(repo, 0)).benchmarks;
  assert.match(repo.log(), /^(sct){4,}$/);
  assert.equal(result.schedule, "interleaved");
  assert.ok(codes(result).includes("lockstep_fallback"));
  assert.ok(result.head.frame.startup_ms < 200);
});

it("keeps a server from setup until teardown is over, and no longer", async () => {
  const alive = 'kill -0 "$(cat "$LOG.pid")"';
  const repo = await project({
    setup: 'sleep 100 & echo $! >"$LOG.pid"',
    command: `${alive} && ./game`,
    teardown: alive,
  });
  await ci(repo, 0);
  assert.ok(!isAlive(Number(readFileSync(`${repo.env.LOG}.pid`))));
});

for (const [commands, log, message] of [
  [{ setup: "echo no device; exit 4" }, "st", /the setup .* exited with code 4[^]*no device/],
  [{ setup: "sleep 100" }, "st", /the setup .* timed out after 1 s/],
  [{ command: "exit 5", teardown: "exit 6" }, "sct", /exited with code 5/],
  [{ command: "sleep 100" }, "sct", /timed out after 1 s/],
  [{ teardown: "exit 6" }, "sct", /the teardown .* exited with code 6/],
]) {
  it(`tears down once, and fails, with ${JSON.stringify(commands)}`, async () => {
    const repo = await project(commands, "timeout: 1\n");
    assert.match((await ci(repo, 2)).error.message, message);
    assert.equal(repo.log(), log);
  });
}

for (const [key, sofar] of Object.entries({ setup: "s", command: "sc" })) {
  it(`finishes the teardown after an interrupt in the ${key}`, async () => {
    const repo = await project({ [key]: "sleep 100", teardown: 'sleep 0.3; printf e >>"$LOG"' });
    const options = { cwd: repo.folder, env: repo.env, detached: true };
    const { child, done } = startFramegate(["ci"], options);
    await until(() => repo.log() === sofar, key);
    process.kill(-child.pid, "SIGINT");
    assert.deepEqual([(await done).signal, repo.log()], ["SIGINT", `${sofar}te`]);
  });
}
