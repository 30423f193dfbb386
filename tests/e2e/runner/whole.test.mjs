// A recording is the game's and is whole, or the command refuses it.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";

import { builtFolder, clockedSource, librarySource } from "../support/clocked-game.mjs";
import { framegateJson } from "../support/programs.mjs";
import { assertSchedule } from "../support/schedule.mjs";

const run = (cwd, args, env) =>
  framegateJson(["run", "--runs=1", "--warmup=0", ...args], { cwd, env });
const ab = (cwd, base, head, env) =>
  framegateJson(["ab", "--pairs=2", "--base", base, "--head", head], { cwd, env });
const paths = ({ json }) => json.blocks.map(({ path }) => path).sort();
const caveats = ({ json }) => json.caveats.map(({ code }) => code);

const plugin = (body) => `#include "framegate.h"\nvoid step(void) { ${body} }\n`;
const CALL = `#include <dlfcn.h>
static void call(const char *path) {
    void *module = dlopen(path, RTLD_NOW);
    ((void (*)(void))dlsym(module, "step"))();
    dlclose(module);
}\n`;

describe("a recording", { concurrency: 2 }, () => {
  it("has the blocks of plug-ins with probes of their own, however often they are loaded", async () => {
    const cwd = await builtFolder(
      {
        "plugin.c": plugin('FG_BEGIN("physics"); FG_END();'),
        "game.c": `#include "framegate.h"\n${CALL} int main(void) { for (int i = 0; i < 9; i++) {
          FG_BEGIN("update"); call("./plugin.so"); FG_END(); FG_FRAME(); } }`,
      },
      "cc -shared -fPIC plugin.c $PROBE -o plugin.so; cc game.c $PROBE -o game",
    );
    const result = await run(cwd, ["--", "./game"]);
    assert.deepEqual([paths(result), result.json.notes], [["update", "update/physics"], []]);
  });

  it("goes on after the module that began it is closed", async () => {
    const cwd = await builtFolder(
      {
        "level.c": plugin("for (int i = 0; i < 5; i++) FG_FRAME();"),
        "game.c": `${CALL} int main(void) { call("./a.so"); call("./b.so"); call("./a.so"); }`,
      },
      "cc -shared -fPIC level.c $PROBE -o a.so; cp a.so b.so; cc game.c -o game",
    );
    assert.equal((await run(cwd, ["--", "./game"])).json.frames, 15);
  });

  it("survives a program that closes its descriptors, and stays out of that program's files", async () => {
    const cwd = await builtFolder(
      {
        "game.c": `#include "framegate.h"\n#include <fcntl.h>\n#include <unistd.h>
        int main(void) {
            for (int i = 0; i < 60; i++) {
                for (int file = 3; i % 20 == 5 && file < 64; file++) close(file);
                for (int file = 3; i % 20 == 5 && file < 9; file++)
                    open("save", O_RDWR | O_CREAT, 0644);
                usleep(200);
                FG_FRAME();
            }
        }`,
      },
      "cc game.c $PROBE -o game",
    );
    const { json } = await ab(cwd, "./game", "./game");
    assertSchedule(json, "lockstep");
    assert.equal(json.head.frames, 60);
    assert.equal(readFileSync(join(cwd, "save"), "utf8"), "");
  });

  it("is refused when a write failed", async () => {
    const cwd = await builtFolder({ "game.c": clockedSource(1000) }, "cc game.c $PROBE -o game");
    const { code, json } = await run(cwd, ["--", "sh", "-c", "ulimit -f 1; ./game"]);
    assert.equal(code, 2);
    assert.match(json.error.message, /could not write all of its recording .*File too large/);
  });

  it("is the named binary's and not a helper's, or is refused", async () => {
    const cwd = await builtFolder(
      { "splash.c": clockedSource(1000), "game.c": clockedSource(7000, 'system("./splash");') },
      "cc splash.c $PROBE -o splash; cc game.c $PROBE -o game",
    );
    assert.equal((await run(cwd, ["--binary=game", "--", "./game"])).json.frame.mean_ms, 7);
    for (const [args, cause] of [
      [["--", "./game"], /splash took the recording from .*game/],
      [["--binary=game", "--", "./splash"], /ran .*splash in place of the binary that was named/],
      [["--", "sh", "-c", "./splash; ./splash"], /more than once/],
    ])
      assert.match((await run(cwd, args)).json.error.message, cause);
  });

  it("of a rebuilt library is not mixed with earlier ones, which are kept", async () => {
    const build = (name) => `cc -shared -fPIC ${name}.c -o lib${name}.so`;
    const cwd = await builtFolder(
      { "game.c": clockedSource("cost()"), "a.c": librarySource(1000), "b.c": librarySource(3000) },
      `${build("a")}; ${build("b")}; cc game.c $PROBE -L. -la -o game`,
    );
    await run(cwd, ["--", "./game"], { LD_LIBRARY_PATH: cwd });
    await run(cwd, ["--", "./game"], { LD_LIBRARY_PATH: cwd });
    await builtFolder({}, `cp ${cwd}/libb.so ${cwd}/liba.so`);
    await run(cwd, ["--", "./game"], { LD_LIBRARY_PATH: cwd });
    const { json } = await framegateJson(["show", "framegate-runs"], { cwd });
    assert.deepEqual([json.runs.length ?? json.runs, json.frame.mean_ms, json.notes], [1, 3, []]);
    assert.equal(readdirSync(join(cwd, "framegate-runs/earlier-1")).length, 2);
  });

  it("of the other side's library is refused", async () => {
    const cwd = await builtFolder(
      {
        "game.c": clockedSource("cost()"),
        "old.c": librarySource(1000),
        "new.c": librarySource(3000),
      },
      `for side in old new; do mkdir $side
         cc -shared -fPIC $side.c -Wl,-soname,libcost.so -o $side/libcost.so.$side
         ln -s libcost.so.$side $side/libcost.so
         cc game.c $PROBE -L$side -lcost -Wl,-rpath,$PWD/$side -o $side/game
       done`,
    );
    assert.equal((await ab(cwd, "old/game", "new/game")).json.frame.head_ms, 3);
    const { json } = await ab(cwd, "old/game", "new/game", { LD_LIBRARY_PATH: `${cwd}/new` });
    assert.match(json.error.message, /base ran .*new\/libcost.so.new in place of its own/);
  });

  it("behind a launcher or a script raises no false alarm", async () => {
    const cwd = await builtFolder(
      { "game.c": clockedSource("atoi(argv[1])") },
      `cc game.c $PROBE -o old; cc -O1 game.c $PROBE -o new
       for n in 1000 2000; do echo "./old $n" >$n.sh; chmod +x $n.sh; done`,
    );
    const launched = await ab(cwd, "nice -n 1 ./old 1000", "nice -n 1 ./new 1000");
    assert.ok(!caveats(launched).includes("arguments_changed"));
    assert.ok(!caveats(await ab(cwd, "./1000.sh", "./2000.sh")).includes("identical_binaries"));
    assert.ok(caveats(await ab(cwd, "./old 1000", "./old 1000")).includes("identical_binaries"));
  });

  it("ended by --frames still writes a profile for PGO", async () => {
    const cwd = await builtFolder(
      { "game.c": clockedSource(1000) },
      "gcc -fprofile-generate game.c $PROBE -o game",
    );
    assert.equal((await run(cwd, ["--frames=5", "--", "./game"])).json.frames, 5);
    assert.ok(readdirSync(cwd).some((name) => name.endsWith(".gcda")));
  });

  it("is made by a program that finds no token, in itself or in its parents", async () => {
    const cwd = await builtFolder({ "game.c": clockedSource(1000) }, "cc game.c $PROBE -o game");
    const names = ["FRAMEGATE_TOKEN", "SYSTEM_ACCESSTOKEN", "BUILDKITE_AGENT_ACCESS_TOKEN"];
    const env = Object.fromEntries([...names, "ACTIONS_RUNTIME_TOKEN"].map((n) => [n, "made-up"]));
    const look = `runner=$(cut -d' ' -f4 /proc/$PPID/stat)
      cat /proc/$$/environ /proc/$PPID/environ /proc/$runner/environ >seen; ./game`;
    assert.equal((await run(cwd, ["--", "sh", "-c", look], env)).code, 0);
    const seen = readFileSync(join(cwd, "seen"), "latin1");
    assert.deepEqual([seen.includes("PATH="), seen.includes("made-up")], [true, false]);
  });
});
