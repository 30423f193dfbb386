import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { isAlive, startFramegate, until } from "../support/programs.mjs";
import { assertSchedule } from "../support/schedule.mjs";
import { ab, caveat, compileGame, lines } from "./game.mjs";

const game = await compileGame();
const newFile = () => join(temporaryFolder(), "file");
const survivors = (log) => lines(log).map(Number).filter(Boolean).filter(isAlive);
const sharingFile = (habit) => Array(2).fill(`${game} ${habit} ${newFile()}`);

const obstacles = [
  [
    "a run for a time",
    () => [game, `${game} timed`],
    /head played 12 frames alone and 13 in lockstep/,
  ],
  ["a stall beside the other side", () => sharingFile("exclusive"), /a turn was not over after/],
  [
    "a program that runs only once at a time",
    () => sharingFile("single"),
    /second instance could not start/,
  ],
];
for (const [name, sides, reason] of obstacles) {
  test(`${name}: lockstep is given up, or fails if it was asked for`, async () => {
    const [{ json }, forced] = await Promise.all([
      ab(...sides(), ["--pairs", "2"]),
      ab(...sides(), ["--schedule", "lockstep"]),
    ]);
    assertSchedule(json, "interleaved");
    assert.match(caveat(json, "lockstep_fallback"), reason);
    assert.equal(forced.code, 2);
    assert.match(forced.json.error.message, reason);
  });
}

test("sides that play different frames stay in lockstep, and cannot pass", async () => {
  const { json } = await ab(game, `${game} longer`, ["--pairs", "2"]);
  assertSchedule(json, "lockstep");
  assert.match(caveat(json, "frame_counts_differ"), /13 frames and base 12/);
});

/** The game, with a stall in its first `runs` runs alone and none in lockstep. */
function disturbed(runs) {
  const log = newFile();
  const isDisturbed = `echo >> ${log} && test $(wc -l < ${log}) -le ${runs}`;
  return `${game} $(test -z "$FRAMEGATE_LOCKSTEP" && ${isDisturbed} && echo stall)`;
}

test("a disturbance that some solo run escapes costs no lockstep, however few the pairs", async () => {
  for (const runs of [1, 3]) {
    const { json } = await ab(disturbed(runs), game, ["--pairs", "1"]);
    assertSchedule(json, "lockstep");
    assert.equal(json.head.runs, 1);
  }
});

test("a stall that every solo run has and lockstep hides ends lockstep", async () => {
  const { json } = await ab(game, disturbed(4), ["--pairs", "1"]);
  assertSchedule(json, "interleaved");
  assert.match(caveat(json, "lockstep_fallback"), /head waits less in lockstep than alone/);
  assert.equal(json.head.runs, 1);
});

test("a program that a freeze breaks is compared by whole runs", async () => {
  const { json } = await ab(game, `${game} spin+epoll`, ["--pairs", "2"]);
  assertSchedule(json, "interleaved");
  assert.match(caveat(json, "lockstep_fallback"), /failed when it was frozen .*SIGABRT/);
});

test("a frame limiter is seen to follow the wall clock", async () => {
  const { json } = await ab(`${game} limiter`, `${game} limiter`, ["--pairs", "1"]);
  assertSchedule(json, "interleaved");

  // Frames that catch up with a delay in a solo run are as short as lockstep's. The wait still tells.
  assert.match(caveat(json, "lockstep_fallback"), /paces itself by the wall clock|waits less/);
});

test("only a side with several threads at work is frozen", async () => {
  const options = ["--schedule", "lockstep", "--pairs", "1"];
  assert.equal((await ab(game, game, options)).json.measurement.frozen, false);
  assert.equal((await ab(game, `${game} epoll`, options)).json.measurement.frozen, false);
  assert.equal((await ab(game, `${game} spin`, options)).json.measurement.frozen, true);

  const { json } = await ab(`${game} spin`, `${game} spin`, [...options, "--freeze", "never"]);
  assert.equal(json.measurement.frozen, false);
  assert.match(caveat(json, "busy_while_parked"), /can hide a regression/);
});

for (const [habit, cause] of [
  ["crash", /^head: .*SIGABRT/],
  ["hang", /^head: .*timed out/],
]) {
  test(`a ${habit} in lockstep is an error, and leaves no process`, async () => {
    const log = newFile();
    const options = ["--freeze", "always", "--timeout", "2"];
    const { code, json } = await ab(`${game} spin ${log}`, `${game} ${habit} ${log}`, options);
    assert.equal(code, 2);
    assert.match(json.error.message, cause);
    assert.equal(lines(log).filter(Number).length, 4);
    assert.deepEqual(survivors(log), []);
  });
}

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`${signal} leaves no process, running or frozen`, async () => {
    const log = newFile();
    const sides = ["--base", `${game} spin ${log}`, "--head", `${game} hang ${log}`];
    const { child, done } = startFramegate(["ab", ...sides, "--freeze", "always"]);
    await until(() => existsSync(log) && lines(log).includes("hanging"), "head to hang");
    assert.equal(survivors(log).length, 2);

    child.kill(signal);
    assert.equal((await done).signal, signal);
    await until(() => survivors(log).length === 0, "both sides to end");
  });
}
