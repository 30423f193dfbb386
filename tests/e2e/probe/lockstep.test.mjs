import assert from "node:assert/strict";
import { closeSync, existsSync, openSync, readdirSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { execute, isAlive, start, succeed, until } from "../support/programs.mjs";
import { assertFills, cases, driver, median, MS, newStream, read } from "./recording.mjs";

const game = (words) => `'${cases}' ${words}`;

/** Starts a pair in a new folder, which is also where its temporary files go. */
function startPair(base, head, options = {}) {
  const cwd = temporaryFolder();
  const args = ["pair", base, head, JSON.stringify(options)];
  const { child, done } = start(driver, args, { cwd, env: { TMPDIR: cwd } });
  const text = (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), "utf8") : "");
  return { child, done, cwd, text };
}

async function runPair(...args) {
  const { done, text } = startPair(...args);
  return { ...JSON.parse((await done).stdout), text };
}

const logging = (letter, frames) => game(`spells ${letter} ${frames} log`);

for (const [options, order] of [
  [{}, "ab abab abab"],
  [{ head_starts_first: true }, "ba abab abab"],
  [{ head_goes_first: true, freeze: true }, "ab baba baba"],
  [{ frames_per_turn: 3 }, "ab aaabbb ab"],
]) {
  test(`turns go ${order} with ${JSON.stringify(options)}`, async () => {
    const pair = await runPair(logging("a", 5), logging("b", 5), options);
    assert.equal(pair.text("log"), order.replaceAll(" ", ""));
    for (const side of ["base", "head"]) {
      const run = pair[side];
      assert.deepEqual([run.schedule, run.side, run.notes], ["lockstep", side, []]);
      assert.deepEqual([run.frames.length, run.cpu.length], [5, 5]);
      assert.ok(run.peak_memory > 1 << 20);
    }
  });
}

test("the longer side finishes alone", async () => {
  const pair = await runPair(logging("a", 2), logging("b", 5), { freeze: true });
  assert.equal(pair.text("log"), "ababbbb");
});

test("a thousand instant frames lose no turn to a race with freezing", async () => {
  const behindLauncher = (command) => `setsid -w sh -c "${command}; true"; true`;
  const pair = await runPair(logging("a", 1000), behindLauncher(logging("b", 1000)), {
    freeze: true,
  });
  assert.equal(pair.text("log"), "ab".repeat(1000));
});

test("placing frozen threads leaves none of them tied to a CPU", async () => {
  const command = game("helper_counts_cpus");
  const pair = await runPair(command, command, { freeze: true, timeout_s: 30 });
  assert.equal(pair.error, undefined);
});

for (const [helper, freeze] of [
  ["idle", false],
  ["spin", false],
  ["spin", true],
]) {
  test(`waiting is in no thread's time: helper ${helper}, freeze ${freeze}`, async () => {
    const slow = game("paced 6 100 idle");
    const { base, head } = await runPair(game(`paced 6 1 ${helper}`), slow, { freeze });
    assert.ok(median(base.frames) >= MS && median(base.frames) < 70 * MS);
    assert.ok(median(head.frames) >= 100 * MS);
    assertFills(base, "main:game", 1, 5);
    assertFills(base, "helper:life", 1, 5);

    const busy = helper === "spin" && !freeze;
    assert.equal(base.parked_cpu_share > 0.03, busy, `share ${base.parked_cpu_share}`);
  });
}

for (const freeze of [false, true]) {
  test(`waiting is in neither start-up nor shut-down: freeze ${freeze}`, async () => {
    const { base, head } = await runPair(logging("a", 2), game("paced 2 600 idle"), { freeze });
    assert.ok(base.startup > 0 && base.startup < 500 * MS && head.startup >= 600 * MS);
    for (const { shutdown } of [base, head]) assert.ok(shutdown > 0 && shutdown < 500 * MS);
  });
}

const AS_PID_1 = "unshare --user --map-root-user --pid --fork";
const canUnshare = (await execute("sh", ["-c", `${AS_PID_1} true`])).code === 0;

test("PID 1 of a namespace is frozen too", { skip: !canUnshare && "needs unshare" }, async () => {
  // The leak checker cannot inspect a process from inside its namespace.
  const command = (words) => `ASAN_OPTIONS=detect_leaks=0 ${AS_PID_1} ${game(words)}`;
  const options = { freeze: true, timeout_s: 20 };
  const pair = await runPair(command("paced 6 1 spin"), command("paced 6 100 idle"), options);
  assert.equal(pair.error, undefined);
  assert.ok(median(pair.base.frames) < 70 * MS && pair.base.parked_cpu_share < 0.3);
});

test(
  "another user's PID 1 is an obstacle",
  { skip: (!canUnshare || process.getuid() !== 0) && "needs root" },
  async () => {
    const command = `unshare --pid --fork --kill-child setpriv --reuid=1 --inh-caps=+dac_override \
      --ambient-caps=+dac_override ${game("plain tick 5")}`;
    const options = JSON.stringify({ freeze: true, timeout_s: 20 });
    const args = ["--bounding-set=-kill", driver, "pair", command, command, options];
    const pair = JSON.parse((await succeed("setpriv", args)).stdout);
    assert.equal(pair.obstacle, "no_freeze");
    assert.match(pair.error.message, /as PID 1 of its namespace.*--init/);
  },
);

test("a side's time-out does not run while it is parked", async () => {
  const slow = game("paced 10 120 idle");
  const pair = await runPair(slow, slow, { timeout_s: 2.3 });
  assert.equal(pair.error, undefined);
});

test("a side that takes no turns is an obstacle", async () => {
  const unaware = `env -u FRAMEGATE_LOCKSTEP ${logging("b", 3)}`;
  for (const [base, head, side, message] of [
    ["true", logging("b", 3), "base", /^base: `true` recorded no frames/],
    [logging("a", 3), unaware, "head", /took no turns; let it see/],
  ]) {
    const pair = await runPair(base, head);
    assert.deepEqual([pair.obstacle, pair.failed_side], ["no_turns", side]);
    assert.match(pair.error.message, message);
  }
});

test("a second instance that refuses to start, or waits, is an obstacle", async () => {
  for (const [manner, options, message] of [
    ["refuse", {}, /exited with code 1[^]*already running/],
    ["wait", { longest_turn_s: 0.2 }, /perhaps only one copy can run/],
  ]) {
    const command = game(`exclusive lock ${manner}`);
    const pair = await runPair(command, command, options);
    assert.deepEqual([pair.obstacle, pair.failed_side], ["second_instance", "head"]);
    assert.match(pair.error.message, message);
  }
});

test("a first side that cannot start is just a failure", async () => {
  const pair = await runPair("exit 3", logging("b", 3));
  assert.deepEqual([pair.obstacle, pair.failed_side], [null, "base"]);
});

const announcing = (side, manner) => `${game(`announces ${side} ${manner}`)}; exit $?`;

async function processIds(pair) {
  const announced = (side) => until(() => Number(pair.text(side)), `the ${side}'s id`);
  return [await announced("base"), await announced("head")];
}

async function assertNothingLeft(pair, ids) {
  await until(() => !ids.some(isAlive), "both sides to end");
  await until(() => readdirSync(pair.cwd).length === 2, "temporary files to go");
}

for (const [manner, timeout_s, message] of [
  ["crash", 60, /^head: .*SIGKILL.*3 frames[^]*last words/],
  ["hang", 1.5, /^head: .*timed out after 1.5 s[^]*last words/],
]) {
  test(`a ${manner} ends the frozen side too`, async () => {
    const options = { freeze: true, timeout_s };
    const pair = startPair(announcing("base", "play"), announcing("head", manner), options);
    const ids = await processIds(pair);
    const result = JSON.parse((await pair.done).stdout);
    assert.match(result.error.message, message);
    assert.equal(result.obstacle, null);
    await assertNothingLeft(pair, ids);
  });
}

async function startEndlessPair() {
  const commands = [announcing("base", "play"), announcing("head", "play")];
  const pair = startPair(...commands, { freeze: true });
  return [pair, await processIds(pair)];
}

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`${signal} of the runner leaves no process, running or frozen`, async () => {
    const [pair, ids] = await startEndlessPair();
    pair.child.kill(signal);
    await pair.done;
    await assertNothingLeft(pair, ids);
  });
}

test("a side that is killed from outside fails the pair", async () => {
  const [pair, ids] = await startEndlessPair();
  process.kill(ids[0], "SIGKILL");
  assert.equal(JSON.parse((await pair.done).stdout).failed_side, "base");
  await assertNothingLeft(pair, ids);
});

test("a frozen probe that outlives its runner thaws and runs on alone", async () => {
  const folder = temporaryFolder();
  await succeed("mkfifo", ["turn-orders", "turn-reports"], { cwd: folder });
  const orders = openSync(join(folder, "turn-orders"), "r+");
  writeSync(orders, new BigUint64Array([1n, 1n, 0n, 0n, 0n, 0n, 0n, 0n]));

  const stream = newStream();
  const env = { FRAMEGATE_STREAM: stream, FRAMEGATE_LOCKSTEP: folder };
  const { child, done } = start(cases, ["plain", "tick", "7"], { env });
  const isStopped = () => readFileSync(`/proc/${child.pid}/stat`, "utf8").includes(") T ");
  await until(isStopped, "the probe to freeze");
  closeSync(orders);
  assert.equal((await done).code, 0);
  assert.equal((await read(stream)).frames.length, 7);
});
