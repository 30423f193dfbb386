// Programs to archive, as a release build leaves them.
import { readFileSync } from "node:fs";
import { createHash } from "node:crypto";

import { temporaryFolder } from "../support/folders.mjs";
import { framegateJson, succeed } from "../support/programs.mjs";

/** The function `crash` is on the given line. */
async function build(line, script) {
  const source = `${"\n".repeat(line - 1)}int crash(int n) { return n * ${line}; }
    int main(int argc, char **argv) { (void)argv; return crash(argc); }\n`;
  const cwd = temporaryFolder({ "game.c": source });
  await succeed("sh", ["-ec", script], { cwd });
  return cwd;
}

/** A folder with a stripped `game` and its `game.debug`. */
export const elfRelease = (line) =>
  build(
    line,
    `gcc -O2 -g -frecord-gcc-switches -Wl,--build-id game.c -o game
     objcopy --only-keep-debug game game.debug
     strip game`,
  );

/** A folder with `Game.exe` and `Game.pdb`. */
export const windowsRelease = (line) =>
  build(
    line,
    `clang --target=x86_64-windows-msvc -O2 -g -gcodeview -c game.c -o game.obj
     lld-link /entry:main /subsystem:console /debug game.obj /out:Game.exe`,
  );

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
export const sha256Of = (path) => sha256(readFileSync(path));

export const symbols = (cwd, env, ...args) => framegateJson(["symbols", ...args], { cwd, env });
