// Small C programs with the probe in them.
import { join } from "node:path";

import { temporaryFolder } from "./folders.mjs";
import { root, succeed } from "./programs.mjs";

const compiler = process.env.CC ?? "cc";
let probe;

async function compileProbe() {
  const object = join(temporaryFolder(), "framegate.o");
  await succeed(compiler, ["-c", join(root, "probe/framegate.c"), "-o", object]);
  return object;
}

/** Compiles C source text and returns the program's path. The probe is compiled once a suite. */
export async function compileWithProbe(source, flags = []) {
  probe ??= compileProbe();
  const folder = temporaryFolder({ "game.c": source });
  const program = join(folder, "game");
  const inputs = [join(folder, "game.c"), await probe];
  await succeed(compiler, [...inputs, `-I${root}/probe`, "-pthread", ...flags, "-o", program]);
  return program;
}
