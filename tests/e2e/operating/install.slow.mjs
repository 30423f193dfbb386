import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { execute, root, succeed } from "../support/programs.mjs";

const GAME = {
  "game.c": `#include "framegate.h"
    #include <stdlib.h>
    int main(int argc, char **argv) {
      for (int frame = 0; frame < 50; frame++) {
        FG_BEGIN("physics");
        for (volatile long i = atol(argv[argc - 1]); i > 0; i--) {}
        FG_END();
        FG_FRAME();
      }
    }`,
  "CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
    project(game C)
    if(PROBE)
      add_subdirectory(\${PROBE} probe)
    else()
      find_package(framegate REQUIRED)
    endif()
    add_library(engine STATIC game.c)
    target_link_libraries(engine PRIVATE framegate::probe)
    install(TARGETS engine EXPORT engine)
    install(EXPORT engine DESTINATION lib/cmake/engine)
    export(EXPORT engine)
    add_executable(game game.c)
    target_link_libraries(game PRIVATE framegate::probe)`,
};

test("the package, unpacked elsewhere, does the main job", async (t) => {
  await succeed("make", ["deb"], { cwd: root });
  const deb = readdirSync(join(root, "build")).find((name) => name.endsWith(".deb"));
  const cwd = temporaryFolder(GAME);
  await succeed("dpkg-deb", ["--extract", join(root, "build", deb), cwd]);
  const usr = join(cwd, "usr");
  const collector = await startCollector({ program: join(usr, "bin/framegate-collector") });
  t.after(() => collector.stop());
  const env = {
    ...collector.environment("game"),
    PATH: `${usr}/bin:${process.env.PATH}`,
    PKG_CONFIG_PATH: `${usr}/lib/pkgconfig`,
  };
  const shell = (script, run = succeed) => run("bash", ["-ec", script], { cwd, env });

  await shell(`cc game.c $(pkg-config --cflags --libs framegate) -o game
    cmake -B installed -DCMAKE_PREFIX_PATH=usr && cmake --build installed
    cmake -B source -DPROBE='${root}/probe' && cmake --build source
    framegate run --runs 2 --out old -- ./game 10000 && framegate upload old --benchmark b --commit 1
    framegate run --runs 2 --out new -- source/game 500000 && framegate upload new --benchmark b --commit 2
    framegate run --runs 1 --out other -- installed/game 1`);
  const check = await shell("framegate check --benchmark b --commit 2 --base 1", execute);
  assert.deepEqual([check.code, check.stdout.includes("physics")], [1, true]);
  assert.match(
    (await shell("framegate run --hook gl -- true", execute)).stderr,
    /recorded no frames/,
  );

  const complete = async (...words) =>
    (
      await shell(`. usr/share/bash-completion/completions/framegate
      COMP_WORDS=(framegate ${words.join(" ")}) COMP_CWORD=${words.length}; _framegate; echo "\${COMPREPLY[@]}"`)
    ).stdout;
  assert.deepEqual(
    [await complete("bi"), await complete("ab", "--max")],
    ["bisect\n", "--max-time\n"],
  );
  assert.match((await shell("zcat usr/share/man/man1/framegate-ab.1.gz")).stdout, /max\\-time/);
});
