// Games on a clock of their own, whose times are exact and take no time to play.
import { join } from "node:path";

import { temporaryFolder } from "./folders.mjs";
import { root, succeed } from "./programs.mjs";

let probe;

/** The arguments that link the probe into a program or a library. */
export async function withProbe() {
  const object = join(temporaryFolder(), "framegate.o");
  probe ??= succeed("cc", ["-fPIC", "-c", join(root, "probe/framegate.c"), "-o", object]).then(
    () => `${object} -I${root}/probe -pthread`,
  );
  return probe;
}

/** C source that plays 30 frames of `microseconds`, an expression, after the statement `first`. */
export const clockedSource = (microseconds, first = "") => `#include "framegate.h"
#include <stdlib.h>
int cost(void);
static int64_t now;
static int64_t ticks(void) { return now; }
int main(int argc, char **argv) {
    fg_start(&(fg_options){ .clock = ticks, .ticks_per_second = 1000000 });
    ${first}
    for (int frame = 0; frame < 30; frame++) {
        FG_BEGIN("update");
        now += ${microseconds};
        FG_END();
        FG_FRAME();
    }
}
`;

export const librarySource = (microseconds) => `int cost(void) { return ${microseconds}; }\n`;

/** Runs a shell script in a new folder of these files, and gives the folder. $PROBE links the probe. */
export async function builtFolder(files, script) {
  const cwd = temporaryFolder(files);
  await succeed("sh", ["-ec", script], { cwd, env: { PROBE: await withProbe() } });
  return cwd;
}
