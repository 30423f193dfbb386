import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";
import { compileGame } from "./game.mjs";

const game = await compileGame();
const sha256 = (path) => createHash("sha256").update(readFileSync(path)).digest("hex");

test("run saves ten runs by default, and show reads them", async () => {
  const cwd = temporaryFolder();
  const run = await framegate(["run", "--", game], { cwd });
  assert.equal(run.code, 0, run.stderr);
  assert.equal(run.stderr, "");
  assert.match(run.stdout, /10 runs × 30 frames/);
  assert.doesNotMatch(run.stdout, /last words/);
  assert.equal(readdirSync(join(cwd, "framegate-runs")).length, 10);

  const { json } = await framegateJson(["show", "framegate-runs", "--warmup", "5"], { cwd });
  assert.equal(json.frames, 30);
  assert.deepEqual(
    json.blocks.map(({ path, thread, calls }) => [path, thread, calls]),
    [
      ["update", "main", 25],
      ["update/physics", "main", 25],
    ],
  );
  assert.ok(json.blocks[1].self_ms >= 0.1);
  assert.deepEqual(json.counters, [{ name: "draws", mean: 7 }]);
  assert.equal(json.build.sha256, sha256(game));
  assert.ok(json.machine.name.includes(`-${json.machine.cores}c-`));
});

test("options describe the build and the machine", async () => {
  const cwd = temporaryFolder({ "a/x.gcda": "1", "b/x.gcda": "1", "c/x.gcda": "2" });
  const identify = async (profile) => {
    const build = ["--compiler", "gcc 12", "--flags", "-O2 -g", "--lto=no", "--profile", profile];
    const args = ["run", "--runs=1", "--machine", "rig", ...build, "--", "env", game];
    return (await framegateJson(args, { cwd })).json;
  };
  const { build, machine } = await identify("a");
  assert.deepEqual(
    [build.compiler, build.flags, build.lto, build.pgo, machine.name],
    ["gcc 12", "-O2 -g", false, true, "rig"],
  );
  assert.equal(build.sha256, sha256(game), "a launcher is not the binary");
  assert.equal((await identify("b")).build.profile_sha256, build.profile_sha256);
  assert.notEqual((await identify("c")).build.profile_sha256, build.profile_sha256);
  assert.equal((await identify("a/x.gcda")).build.profile_sha256, sha256(`${cwd}/a/x.gcda`));
});

test("runners that share a folder overwrite nothing", async () => {
  const out = temporaryFolder({ "run-009.fgrun": "precious" });
  const args = ["run", "--runs", "3", "--out", out, "--", game];
  await Promise.all([framegate(args), framegate(args)]);
  const numbers = readdirSync(out).map((name) => Number(name.match(/^run-(\d+)\.fgrun$/)[1]));
  assert.deepEqual(numbers, [9, 10, 11, 12, 13, 14, 15]);
  assert.equal(readFileSync(join(out, "run-009.fgrun"), "utf8"), "precious");
});

test("runs of another binary are set aside, and a folder that mixes them is pointed out", async () => {
  const out = temporaryFolder();
  const binary = join(temporaryFolder({ game: "before" }), "game");
  const args = ["run", "--runs", "1", "--out", out, "--binary", binary, "--", game];
  await framegate(args);
  assert.equal((await framegate(args)).stderr, "");
  writeFileSync(binary, "after");
  assert.match((await framegate(args)).stderr, /held runs of another binary/);
  assert.deepEqual((await framegateJson(["show", out])).json.notes, []);
  renameSync(join(out, "earlier-1/run-002.fgrun"), join(out, "run-002.fgrun"));
  assert.equal((await framegateJson(["show", out])).json.notes[0].code, "mixed_runs");
});

for (const [ending, cause, options = []] of [
  ["crash", /was killed by SIGABRT/],
  ["exit", /exited with code 3/],
  ["frameless", /no frame.*FG_FRAME/],
  ["hang", /timed out after 2 s/, ["--timeout", "2"]],
]) {
  test(`${ending} is exit 2, with the cause and the end of the output`, async () => {
    const cwd = temporaryFolder();
    const { code, json } = await framegateJson(["run", ...options, game, ending], { cwd });
    assert.equal(code, 2);
    assert.equal(json.error.code, "measurement_failed");
    assert.match(json.error.message, cause);
    assert.match(json.error.message, /\| the game's last words/);
    assert.deepEqual(readdirSync(join(cwd, "framegate-runs")), []);
  });
}

test("what cannot be measured is explained", async () => {
  const cwd = temporaryFolder({ here: "", taken: "" });
  for (const [args, message] of [
    [["no-such-game"], /cannot start no-such-game: command not found/],
    [["here"], /write \.\/here/],
    [["./here"], /Permission denied/],
    [["true"], /recorded no frames; build it with the probe/],
    [["--out", "taken", game], /taken is a file, not a folder/],
    [["--binary", "gone", game], /cannot read gone/],
    [["--warmup", "30", game], /leaves none[^]*Kept 1 completed run /],
  ]) {
    const { code, stdout, stderr } = await framegate(["run", ...args], { cwd });
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
  }
});

test("another exit code can be accepted", async () => {
  const args = ["run", "--runs", "1", "--accept-exit", "3", "--", game, "exit"];
  assert.equal((await framegate(args, { cwd: temporaryFolder() })).code, 0);
});

test("runs that completed before a failure are kept", async () => {
  const cwd = temporaryFolder();
  const script = 'test ! -e runs/run-002.fgrun && exec "$0"';
  const result = await framegate(["run", "--out", "runs", "sh", "-c", script, game], { cwd });
  assert.equal(result.code, 2);
  assert.match(result.stderr, /run 3 of 10: [^]*Kept 2 completed runs in runs/);
  assert.equal((await framegateJson(["show", "runs"], { cwd })).json.runs.length, 2);
});

test("a capture's name may be a pattern, which must fit one new file", async () => {
  const cwd = temporaryFolder({ "log-old.csv": "frame_ms\n99\n" });
  const run = async (script) =>
    (
      await framegateJson(
        [
          "run",
          "--runs=2",
          "--warmup=0",
          "--capture",
          "log-*.csv",
          "--out",
          temporaryFolder(),
          "--",
          "sh",
          "-c",
          script,
        ],
        { cwd },
      )
    ).json;
  const write = (name) => `printf 'frame_ms\\n5\\n' >log-$$${name}.csv`;
  assert.equal((await run(`${write("")}; ${write("_summary")}`)).frame.mean_ms, 5);
  assert.match(
    (await run("true")).error.message,
    /wrote nothing to the capture log-\*\.csv; what is there/,
  );
  assert.match(
    (await run(`${write("a")}; ${write("b")}`)).error.message,
    /make the pattern fit only one/,
  );
});
