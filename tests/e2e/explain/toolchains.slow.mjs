// Functions and lines from other compilers, kinds of debug information and clocks.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { withProbe } from "../support/clocked-game.mjs";
import { startCollector } from "../support/collector.mjs";
import { temporaryFolder } from "../support/folders.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { execute, framegateJson, root, sanitized, succeed } from "../support/programs.mjs";
import { SIDES, builtSides, compareSides, firstOf, gameSource, guiltyLine } from "./game.mjs";

const PLACE = `new/game.c:${guiltyLine("inlined")}`;
const cc = (command) => `${command} game.c -x none $PROBE -o game`;
const SPLIT = `${cc("cc -O2 -g")}; objcopy --only-keep-debug game game.debug; strip game`;

for (const [build, name = "collide"] of [
  [cc("g++ -O2 -g -x c++"), "engine::collide"],
  [cc("clang++ -O2 -g -x c++"), "engine::collide"],
  [cc("gcc -O3 -g -flto")],
  [cc("gcc -O2 -gdwarf-4 -no-pie")],
  [cc("gcc -O2 -g -gsplit-dwarf")],
  [cc("clang -O2 -g -flto=thin -fuse-ld=lld")],
  [`${SPLIT}; objcopy --add-gnu-debuglink=game.debug game`],
  [`${cc("cc -O2 -g -shared -fPIC")}; mv game libgame.so; cc $PWD/libgame.so -o game`],
]) {
  test(`an inlined function's line is found after: ${build}`, async () => {
    const { json } = await compareSides(await builtSides("inlined", build));
    assert.equal(firstOf(json), `${name} ${PLACE}`, json.reason);
  });
}

test("without debug information, the function is named and the note says how to get lines", async () => {
  const { json } = await compareSides(await builtSides("library", cc("cc -O2")));
  assert.deepEqual(json.suspect, { function: "upload", file: null, line: 0 });
  assert.match(json.sampling.note, /build with -g/);
});

test("a stripped program's debug information comes from the collector's archive", async (t) => {
  const collector = await startCollector();
  t.after(() => collector.stop());
  const [cwd, env] = [await builtSides("inlined", SPLIT), collector.environment("game")];
  for (const side of ["old", "new"]) {
    const archive = [
      "symbols",
      `${side}/game`,
      "--symbols",
      `${side}/game.debug`,
      "--commit",
      side,
    ];
    await succeed(sanitized("framegate"), archive, { cwd, env });
    rmSync(join(cwd, side, "game.debug"));
  }
  assert.equal(firstOf((await compareSides(cwd, [], env)).json), `collide ${PLACE}`);
});

test("where perf_event_open is refused, timers find the line", async () => {
  const command = [sanitized("framegate"), "ab", "--json", ...SIDES];
  const cwd = await builtSides("inlined");
  const json = JSON.parse(
    (await execute(join(root, "build/without-perf"), command, { cwd })).stdout,
  );
  assert.deepEqual([json.sampling.clock, firstOf(json)], ["timer", `collide ${PLACE}`]);
});

test("bisect ends at the line", async () => {
  const build = `cc -O2 -g game.c ${await withProbe()} -o game`;
  const repo = await gameRepo({ "game.c": gameSource(), "build.sh": build });
  await repo.commit("Add a story", { "story.txt": "" });
  await repo.commit("Collide more", { "game.c": gameSource("inlined") });
  const { json } = await framegateJson(["bisect", repo.first, "HEAD"], {
    cwd: repo.folder,
    env: repo.env,
  });
  assert.deepEqual(json.closest.suspect, {
    function: "collide",
    file: "game.c",
    line: guiltyLine("inlined"),
  });
});

test("a table of builds shows the functions that a variant helps", async () => {
  const probe = await withProbe();
  const variant = (name, flags) =>
    `  ${name}: { build: cc -g ${flags} game.c ${probe} -o ${name}, binary: ${name} }`;
  const cwd = temporaryFolder({
    "game.c": gameSource("inlined").replace("1500000", "STEPS"),
    "framegate.yml": `benchmarks:\n  city: { command: $FRAMEGATE_BINARY }\nvariants:
${variant("slow", "-O2 -DSTEPS=1500000")}\n${variant("fast", "-O2 -DSTEPS=1")}\n`,
  });
  const { stdout } = await succeed(
    sanitized("framegate"),
    ["builds", "--pairs=4", "--explain=always"],
    { cwd },
  );
  assert.match(stdout, /functions in fast[^]*\n +main +game.c\S* +-\d.* includes collide/);
});
