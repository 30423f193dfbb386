// Whether the presents that the hook takes for frames are the game's.
import assert from "node:assert/strict";
import { test } from "node:test";

import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson } from "../support/programs.mjs";
import { compare, measure, MESA, play, program, script } from "./scripts.mjs";

async function refusal(command, ...options) {
  const args = ["run", "--runs=1", "--out", temporaryFolder(), ...options, "--", "sh", "-c"];
  const { code, json } = await framegateJson([...args, command], { env: MESA });
  assert.equal(code, 2);
  return json.error.message;
}

test("a launcher's splash screen is not taken for the game", async () => {
  const splash = script("gl-marked", 3, "", "d1 S");
  const game = script("gl-unmarked", 1e9, "", "c5000 d1 S");
  const both = `${splash}; ${game}`;
  assert.match(await refusal(both, "--frames=6"), /before it did in .*gl-unmarked.*--binary/);

  const named = ["--frames=6", `--binary=${program("gl-unmarked")}`];
  const run = await measure(["sh", "-c", both], MESA, ...named);
  assert.ok(run.frames === 6 && run.frame.median_ms >= 5);
  const twice = `${script("gl-unmarked", 3, "", "S")}; ${game}`;
  assert.match(await refusal(twice, ...named), /gl-unmarked more than once/);
});

test("a launcher that drops the environment is named as a cause", async () => {
  const game = `env -u FRAMEGATE_STREAM -u LD_PRELOAD ${script("gl-unmarked", 3, "", "S")}`;
  assert.match(await refusal(game), /launcher must pass its environment on/);
});

test("a loading screen is not taken for the game, and can be skipped", async () => {
  const frame = "S ~200 c20000";
  const game = script("gl-unmarked", 1e9, "", `c200 ${frame}`);
  assert.match(await refusal(game, "--frames=60"), /only a loading screen.*--loading-under \d/);

  for (const option of ["--loading-time=0.3", "--loading-under=19"]) {
    const run = await measure(["sh", "-c", game], MESA, "--frames=5", option);
    assert.ok(run.frames === 5 && run.frame.median_ms >= 20, option);
  }
  const brief = script("gl-unmarked", 30, "", "S");
  assert.match(await refusal(brief, "--loading-under=1000"), /loading screen was not over/);
  assert.match(await refusal(script("gl-marked", 5, "", "S F"), "--loading-time=1"), /FG_LOADING/);
});

test("quick frames that stay quick are the game's", async () => {
  assert.equal((await play("gl-unmarked", 1e9, "", "c200 S", MESA, "--frames=20")).frames, 20);
});

test("a head that presents more often is not called faster", async () => {
  const side = (frame) => script("gl-unmarked", 1e9, "", `c5000 d1 ${frame}`);
  for (const head of ["S S", "S s s"]) {
    // The first frame holds the loading. The other twelve are whole rounds, wherever they begin.
    const options = ["--frames=13", "--pairs=2", "--schedule=interleaved", "--loading-time=0.001"];
    const { caveats } = await compare(side("S"), side(head), MESA, ...options);
    assert.ok(
      caveats.some(({ code }) => code === "frames_made_differently"),
      head,
    );
  }
});
