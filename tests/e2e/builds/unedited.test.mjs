// LTO and PGO builds of projects that know nothing of either.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { withProbe } from "../support/clocked-game.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { framegateJson } from "../support/programs.mjs";

const sources = {
  "game.c": `#include "framegate.h"
    int step(int);
    volatile int sum;
    int main(int argc, char **argv)
    {
        for (int frame = 0; frame < 10; frame++) {
            for (int i = 0; i < 10000; i++)
                sum += step(i + argv[argc - 1][0]);
            FG_FRAME();
        }
    }`,
  "step.c": "int step(int i) { return i % 7 ? i : i / 3; }\n",
};
const TWO_SCENES =
  "benchmarks: { city: { command: ./game city }, storm: { command: ./game storm } }";

const makefile = async (compiler = "$(CC)") => `game: game.c libstep.a
\t${compiler} -O2 $^ ${await withProbe()} -o $@
libstep.a: step.c
\t${compiler} -O2 -c $< && $(AR) rcs $@ step.o
`;

const run = (repo, args, env) =>
  framegateJson(args, { cwd: repo.folder, env: { ...repo.env, ...env } });
const builds = async (repo, env) => (await run(repo, ["builds", "--pairs=1"], env)).json;
const facts = (table) =>
  table.variants?.map(({ name, build }) => [name, Boolean(build.lto), Boolean(build.pgo)]) ?? table;
const USUAL = [
  ["default", false, false],
  ["lto", true, false],
  ["pgo", true, true],
];

test("a Makefile with a static library gives three builds, from files that are not committed", async () => {
  const repo = await gameRepo({ "step.c": "broken" });
  repo.write({
    ...sources,
    Makefile: await makefile(),
    "framegate.yml": `build: make\nbinary: game\n${TWO_SCENES}\n`,
  });
  const table = await builds(repo);
  assert.deepEqual(facts(table), USUAL);
  const trained = table.benchmarks.map(({ variants }) => variants.at(-1).trained);
  assert.deepEqual(trained, [true, false]);
  assert.ok(!existsSync(join(repo.folder, "game")));
  assert.equal(await repo.git("stash", "list"), "");
});

test("variants that write the same files each get a tree, and their flags can be edited", async () => {
  const config = (flags) => ({
    "framegate.yml": `binary: game\n${TWO_SCENES}
variants: { a: { build: make }, b: { build: "make CC='gcc -g ${flags}'" } }\n`,
  });
  const repo = await gameRepo({ ...sources, Makefile: await makefile(), ...config("-fno-inline") });
  assert.match((await builds(repo)).variants[1].build.flags, /-fno-inline/);
  repo.write(config("-flto"));
  assert.deepEqual(facts(await builds(repo))[1], ["b", true, false]);
});

test("a build that no flag can reach is refused", async () => {
  const repo = await gameRepo({
    ...sources,
    Makefile: await makefile("/usr/bin/gcc"),
    "framegate.yml": `build: make\nbinary: game\n${TWO_SCENES}\n`,
  });
  assert.match((await builds(repo)).error.message, /"lto" failed: "with" added no flags/);

  repo.write({ Makefile: (await makefile()).replace("$(CC) -O2 -c", "/usr/bin/gcc -O2 -c") });
  assert.match((await builds(repo)).error.message, /"with" added no flags to step\.o/);
});

test("ci builds both sides of such a variant apart, each with a profile of its own", async () => {
  const repo = await gameRepo({
    ...sources,
    Makefile: await makefile(),
    "framegate.yml": `build: make CC=/usr/bin/gcc\nbinary: game\nwith: [lto, pgo]\nexplain: never
benchmarks: { city: { command: ./game city } }\n`,
  });
  await repo.git("switch", "--quiet", "--create", "topic");
  await repo.commit("Do far more", { "game.c": sources["game.c"].replace("10000", "900000") });
  const { code, json } = await run(repo, ["ci"]);
  const { base, head, report_only } = json.benchmarks[0].result;
  assert.deepEqual([code, base.build.pgo, head.build.pgo, report_only], [1, true, true, false]);
});

test("a profile that the compiler never read is refused, and so is another variant's program", async () => {
  const link = `gcc step.c ${await withProbe()}`;
  const variants = (command, second) => ({
    "framegate.yml": `binary: $FRAMEGATE_VARIANT/game\nbenchmarks: { city: { command: ${command} } }
build: mkdir -p a b && ${link} game.c -o $FRAMEGATE_VARIANT/game && sleep 0.1\nvariants:\n  a: {}\n  b: ${second}\n`,
  });
  const repo = await gameRepo({ ...sources, ...variants("a/game", "{}") });
  assert.match((await builds(repo)).error.message, /variant "b" ran .*a\/game, the program of "a"/);

  const lost = `
    instrument: mkdir -p b && ${link} -fprofile-generate=counts game.c -o first && mv first b/game
    build: ${link} -fprofile-use=counts game.c -o b/game
    trained_on: city
    profile: counts`;
  repo.write(variants("$FRAMEGATE_BINARY", lost));
  assert.match((await builds(repo)).error.message, /the profile was not used/);
});
