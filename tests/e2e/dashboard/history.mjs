// A small game's measurements, written as plain CSV and sent by the real runner.
import assert from "node:assert/strict";

import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson } from "../support/programs.mjs";

/** A name that would show an image, and break an address, if it were ever taken for more. */
export const MARKUP = "<img src=x onerror=alert(1)> &token=50% #?";

const FRAMES = 60;
const WARMUP_FRAMES = 5;
const RUN_SPEEDS = [0.99, 1, 1.01];

const USUAL_OPTIONS = {
  benchmark: "city",
  machine: "rig",
  compiler: "gcc 13",
  flags: "-O2",
  warmup: WARMUP_FRAMES,
};

/** Jobs differ a little, as real ones do. */
const RENDER_MS = [4.01, 3.99, 4.02, 3.98, 4, 4.01, 3.99, 4.02, 3.98, 4];

/** Blocks take the same time in every frame of a run, so that tests know their figures. */
function csv(speed, { physics = 2.5, render = 4, drawCalls = 400, audio, hitchFrame }) {
  const names = ["frame", "update", "update/physics", "render", MARKUP, "streaming"];
  const header = [...names, ...(audio ? ["audio"] : [])].map((name) => `${name}_ms`);
  const rows = Array.from({ length: FRAMES }, (_, frame) => {
    const streaming = frame === hitchFrame || frame < WARMUP_FRAMES ? 30 : 0.25;
    const blocks = [physics + 1, physics, render, 0.5, streaming, ...(audio ? [audio] : [])];
    const whole = blocks.reduce((sum, ms) => sum + ms) - physics + (frame % 5) / 100;
    return [...[whole, ...blocks].map((ms) => (ms * speed).toFixed(4)), drawCalls];
  });
  return [[...header, "draw_calls"], ...rows].map((row) => `${row.join(",")}\n`).join("");
}

function asArguments(options) {
  return Object.entries(options).flatMap(([name, value]) => [`--${name}`, `${value}`]);
}

/**
 * Fills the private project `game`, and returns the results that `check` printed.
 *
 * `city` has commits 101 to 110. At 103 the compiler changes and physics goes from 2 ms to 2.5 ms;
 * only 110 has audio. Pull request 41 doubles physics and adds a hitch, and 42 is harmless.
 * Pull request 40 is far slower than 102, where history is too short to give intervals.
 * The benchmark named MARKUP has one commit, and `harbour` has only a pull request.
 */
export async function fillProject(collector) {
  const env = collector.environment("game");
  const upload = async (options, work = {}) => {
    const files = RUN_SPEEDS.map((speed, run) => [`${run}.csv`, csv(speed, work)]);
    const folder = temporaryFolder(Object.fromEntries(files));
    const args = ["upload", folder, ...asArguments({ ...USUAL_OPTIONS, ...options })];
    const { code, stdout } = await framegateJson(args, { env });
    assert.equal(code, 0, stdout);
  };
  const check = async (options) => {
    const args = ["check", ...asArguments({ benchmark: "city", base: 110, ...options })];
    const { json } = await framegateJson(args, { env });
    assert.ok(json.link, JSON.stringify(json));
    return json;
  };

  for (const [index, render] of RENDER_MS.entries()) {
    const commit = 101 + index;
    const early = commit < 103;
    await upload(
      { commit, parent: commit - 1, compiler: early ? "gcc 12" : "gcc 13" },
      { render, physics: early ? 2 : 2.5, audio: commit === 110 && 0.01 },
    );
  }
  await Promise.all([
    upload({ benchmark: MARKUP, commit: MARKUP, variant: MARKUP, branch: MARKUP }),
    upload({ benchmark: "harbour", commit: "new", "pull-request": 43 }),
    upload({ commit: "gross", parent: 102, "pull-request": 40 }, { physics: 40, audio: 0.01 }),
    upload({ commit: "same", parent: 110, "pull-request": 42 }, { render: 4.01, audio: 0.01 }),
    upload(
      { commit: "slow", parent: 110, "pull-request": 41, branch: "fog", flags: MARKUP },
      { physics: 5, drawCalls: 1200, hitchFrame: 40, audio: 0.01 },
    ),
  ]);
  return {
    noBaseline: await check({ benchmark: "harbour", commit: "new" }),
    shortHistory: await check({ commit: "gross", base: 102 }),
    pass: await check({ commit: "same" }),
    regression: await check({ commit: "slow" }),
  };
}
