// Runs the programs that play scripts. Each one's source says what its words mean.
import assert from "node:assert/strict";
import { join } from "node:path";

import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson, root } from "../support/programs.mjs";

const built = join(root, "build/gpu-tests");
export const program = (name) => join(built, name);

export const STAND_INS = {
  VK_ICD_FILENAMES: join(built, "vulkan.json"),
  STAND_IN_GPU: "Stand-in",
  LD_LIBRARY_PATH: built,
};
export const MESA = { LIBGL_ALWAYS_SOFTWARE: "1", VK_LOADER_DRIVERS_SELECT: "*lvp*" };

/** A command line for a shell. */
export const script = (name, frames, setUp, frame) =>
  `${program(name)} ${frames} '${setUp}' '${frame}'`;

/** The document of one run, with `block` holding its blocks by "thread:path". */
export async function measure(command, env, ...options) {
  const out = temporaryFolder();
  const isGiven = (option) => options.some((it) => it.split("=")[0] === option.split("=")[0]);
  const defaults = ["--runs=1", "--warmup=1"].filter((option) => !isGiven(option));
  const { json } = await framegateJson(
    ["run", ...defaults, "--out", out, ...options, "--", ...command],
    { env },
  );
  assert.equal(json.error, undefined, json.error?.message);
  const block = Object.fromEntries(json.blocks.map((it) => [`${it.thread}:${it.path}`, it]));
  return { ...json, block, out };
}

export const play = (name, frames, setUp, frame, env, ...options) =>
  measure([program(name), `${frames}`, setUp, frame], env, ...options);

export const namesOn = (run, prefix) =>
  Object.keys(run.block)
    .filter((name) => name.startsWith(prefix))
    .sort();

export async function compare(base, head, env, ...options) {
  const { code, json } = await framegateJson(
    ["ab", "--explain=never", "--max-time=40", "--base", base, "--head", head, ...options],
    { env },
  );
  assert.equal(json.error, undefined, json.error?.message);
  return { ...json, code };
}

export function assertNear(actual, expected, tolerance, what = "") {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what}: ${actual} is not ${expected}`);
}
