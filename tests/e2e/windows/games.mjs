// Builds and runs the programs that play scripts with Direct3D. Their sources explain the words.
import assert from "node:assert/strict";
import { before } from "node:test";

import { programs, useWine } from "./wine.mjs";

/** Call it inside `describe`. `game11` and `game12` have no probe; `marked11` and `marked12` do. */
export function useGames() {
  const wine = useWine();
  let runCount = 0;

  before(async () => {
    await wine.compile("-c", "probe/framegate.c");
    for (const version of [11, 12]) {
      const game = [`${programs}/game${version}.c`, "-static", "-ld3d11", "-ldxgi", "-lpthread"];
      await wine.compile("-DFRAMEGATE_DISABLE", ...game, "-o", `game${version}.exe`);
      await wine.compile("framegate.o", ...game, "-o", `marked${version}.exe`);
    }
  });

  async function attempt(command, ...options) {
    const warmup = options.some((it) => it.startsWith("--warmup")) ? [] : ["--warmup=1"];
    const own = ["--runs=1", ...warmup, `--out=run${runCount++}`];
    return (await wine.framegate(["run", ...own, ...options, "--", ...command])).json;
  }

  /** The document of one run, with `block` holding its blocks by "thread:path". */
  async function measure(command, ...options) {
    const json = await attempt(command, ...options);
    assert.equal(json.error, undefined, json.error?.message);
    const block = Object.fromEntries(json.blocks.map((it) => [`${it.thread}:${it.path}`, it]));
    return { ...json, block };
  }

  const play = (name, frames, setUp, frame, ...options) =>
    measure([name, `${frames}`, setUp, frame], ...options);
  return { ...wine, attempt, measure, play };
}
