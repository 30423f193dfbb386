import { join } from "node:path";

import { temporaryFolder } from "../support/folders.mjs";
import { root, succeed } from "../support/programs.mjs";

/** Compiles a file of programs/ with the probe, against these pkg-config packages. */
export async function build(source, packages, flags = []) {
  const { stdout } = await succeed("pkg-config", ["--cflags", "--libs", ...packages]);
  const program = join(temporaryFolder(), "program");
  const sources = [`tests/e2e/adapters/programs/${source}`, "probe/framegate.c"];
  const strict = ["-Wall", "-Wextra", "-Werror", "-Iprobe", "-pthread", ...flags];
  await succeed("cc", [...strict, ...sources, ...stdout.trim().split(/\s+/), "-o", program], {
    cwd: root,
  });
  return program;
}
