import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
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

/** A script that prints what each shell makes of a line and a Tab. */
const SHELLS = {
  bash: (line) => `. usr/share/bash-completion/completions/framegate
    COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _framegate; echo "\${COMPREPLY[@]}"`,
  fish: (line) =>
    `fish -N -c 'source usr/share/fish/vendor_completions.d/framegate.fish; complete -C "${line}"'`,
  zsh: (line) => `timeout 20 zsh -fc 'zmodload zsh/zpty; zpty shell zsh -f
    zpty -w shell "fpath+=($PWD/usr/share/zsh/vendor-completions); autoload compinit; compinit -uD"
    zpty -w shell "say() { print -r -- \\"<\\$BUFFER>\\"; exit }; zle -N say; bindkey ^M say; print \\$((6*7))!"
    zpty -r shell seen "*42!*"; sleep 0.3; zpty -n -w shell "${line}\t\r"
    zpty -r shell seen "*<framegate*>*"; print -r -- $seen'`,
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

  for (const [name, completions] of Object.entries(SHELLS)) {
    const complete = async (line) => (await shell(completions(line))).stdout;
    assert.match(await complete("framegate bi"), /bisect/, name);
    assert.match(await complete("framegate token rev"), /revoke/, name);
    assert.match(await complete("framegate ab --max"), /--max-time/, name);
    assert.match(await complete("framegate project set --keep-r"), /--keep-raw-days/, name);
  }
  assert.match(
    (await shell("zcat usr/share/man/man1/framegate-token-create.1.gz")).stdout,
    /scope/,
  );
  assert.match((await shell("zcat usr/share/man/man1/framegate-ab.1.gz")).stdout, /max\\-time/);
});

test("everyone can read what is installed under a strict umask", async () => {
  const top = join(temporaryFolder(), "new root");
  await succeed("sh", ["-c", `umask 077 && make install DESTDIR='${top}'`], { cwd: root });
  const paths = readdirSync(top, { recursive: true });
  for (const name of ["framegate.pc", "operating.md", "framegate-ab.1", "share/framegate/compat"])
    assert.ok(
      paths.some((path) => path.endsWith(name)),
      name,
    );
  for (const path of ["", ...paths]) {
    const entry = statSync(join(top, path));
    const expected = entry.isDirectory() || path.includes("/bin/") ? 0o755 : 0o644;
    assert.equal(entry.mode & 0o777, expected, path);
  }
});

test("a first make names the packages that are missing", async () => {
  const cwd = temporaryFolder();
  await succeed("sh", ["-c", `cp -R '${root}/Makefile' '${root}/.ci' .`], { cwd });
  const { code, stderr } = await execute("make", [], { cwd, env: { PKG_CONFIG_LIBDIR: cwd } });
  assert.equal(code, 2);
  assert.match(stderr, /Install these first.* libjansson-dev .*make packages/);
});
