import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";
import { assertSchedule } from "../support/schedule.mjs";
import { ab, caveat, compileGame, lines, reporter } from "./game.mjs";

const game = await compileGame();

test("a slower head fails in lockstep, and compare judges the saved pairs alike", async () => {
  const out = temporaryFolder();
  const { code, json } = await ab(game, `${game} slow`, ["--out", out]);
  assert.equal(code, 1);
  assertSchedule(json, "lockstep");
  assert.equal(json.blocks[0].path, "physics");
  assert.match(json.head.build.sha256, /^[0-9a-f]{64}$/);

  const sides = ["--base", join(out, "base"), "--head", join(out, "head")];
  const again = await framegateJson(["compare", ...sides]);
  assert.equal(again.json.schedule, "lockstep");
  assert.equal(again.json.verdict, "regression");

  const refused = await ab(game, game, ["--out", out]);
  assert.equal(refused.code, 2);
  assert.match(refused.json.error.message, /already holds runs/);
  assert.equal(readdirSync(join(out, "head")).length, json.head.runs);
});

test("it stops at the first look when the verdict is clear, and says how to repeat it", async () => {
  const sides = ["--base", reporter(10), "--head", reporter(11)];
  const { code, stdout } = await framegate(["ab", ...sides, "--out", temporaryFolder()]);
  assert.equal(code, 1);
  assert.match(stdout, /regression +interleaved, 6 pairs/);
  assert.match(stdout, /base has no probe/);
  assert.match(stdout, /reproduce: framegate ab --base '.*' --head '.*'\n/);
});

test("a time that cannot decide is refused once the length of a pair is known", async () => {
  const cwd = temporaryFolder();
  const slow = `echo run >> log; sleep 0.5; ${reporter(10)}`;
  const { code, json } = await ab(slow, slow, ["--max-time", "4"], { cwd });
  assert.equal(code, 2);
  assert.match(json.error.message, /^4 s cannot decide: .* Allow \d+ s or more/);
  assert.equal(lines(join(cwd, "log")).length, 2);
});

test("--max-time ends a run that outlasts it", async () => {
  const { code, json } = await ab("sleep 600", "sleep 600", ["--max-time=0.1", "--timeout=900"]);
  assert.equal(code, 2);
  assert.match(json.error.message, /^the time ran out/);
});

test("a checksum that differs is traced to its first frame", async () => {
  const { json } = await ab(game, `${game} other`, ["--pairs", "1"]);
  assert.match(caveat(json, "checksum_differs"), /differ from frame 7,/);
});

test("every layout runs first as often as second", async () => {
  const cwd = temporaryFolder({ b1: "1", b2: "2", h1: "3", h2: "4" });
  const sides = Object.entries({ b1: "base", b2: "base", h1: "head", h2: "head" }).flatMap(
    ([name, side]) => [
      ...[`--${side}`, `echo ${name} >> log; ${reporter(10)}`],
      ...[`--${side}-binary`, name],
    ],
  );
  const { json } = await framegateJson(["ab", ...sides, "--pairs", "4"], { cwd });
  assert.equal(json.verdict, "pass");
  assert.equal(caveat(json, "layouts_alike"), undefined);
  assert.match(
    lines(join(cwd, "log")).join(" "),
    /^(b1 h1 h1 b1|h1 b1 b1 h1) (b2 h2 h2 b2|h2 b2 b2 h2)$/,
  );
});

test("the same binary given twice is one layout, and the result says so", async () => {
  const { json } = await ab(game, game, [
    "--base",
    game,
    "--pairs",
    "1",
    "--schedule",
    "interleaved",
  ]);
  assert.match(caveat(json, "layouts_alike"), /count as one layout/);
});

test("a capture is read after each run, but never a stale one", async () => {
  const cwd = temporaryFolder();
  const options = ["--capture", "frames.csv"];
  const fresh = await ab(reporter(10, "frames.csv"), reporter(12, "frames.csv"), options, { cwd });
  assert.equal(fresh.code, 1);
  assert.ok(Math.abs(fresh.json.frame.change_pct - 20) < 1e-6);

  const stale = await ab(reporter(10, "frames.csv"), "true", options, { cwd });
  assert.equal(stale.code, 2);
  assert.match(
    stale.json.error.message,
    /^head: .*frames.csv; what is there is from before this run/,
  );
});

test("a command that records nothing cannot be measured", async () => {
  const { code, json } = await ab(game, "true");
  assert.equal(code, 2);
  assert.match(json.error.message, /^head: `true` recorded no frames/);
});

test("calibrate measures both schedules", async () => {
  const { code, json } = await framegateJson(["calibrate", "--max-time", "3", "--", game]);
  assert.equal(code, 0);
  assert.equal(json.frames, 12);
  assert.ok(json.interleaved.pairs >= 2 && json.interleaved.median_ms >= 2);
  assert.equal(json.schedule, "lockstep", json.fallback);
  assert.ok(json.lockstep.pairs >= 2);
});

test("calibrate says why lockstep is not usable", async () => {
  const { stdout } = await framegate([
    "calibrate",
    "--max-time",
    "0.2",
    "--",
    "sh",
    "-c",
    reporter(10),
  ]);
  assert.match(stdout, /frame alone +10.0+ ms\n +lockstep +not usable: .* no probe/);
});
