// What a regression is blamed on, when the nearest line is not its cause.
import assert from "node:assert/strict";
import { test } from "node:test";

import { builtFolder, withProbe } from "../support/clocked-game.mjs";
import { gameRepo } from "../support/game-repo.mjs";
import { framegate, framegateJson } from "../support/programs.mjs";
import { compareSides } from "./game.mjs";

const WORK = `#define WORK(n) for (unsigned long x = 1, k = (n); k--;) { x = x * 6364136223846793005u + 1; __asm__ volatile("" : "+r"(x)); }\n`;
const frames = (body) => `for (int f = 0; f < 40; f++) { ${body}; FG_FRAME(); }`;

const SYSTEMS = `#include "framegate.h"
#include "tuning.h"
#include <functional>
int main() {
  std::function<void()> audio = [] {
    WORK(300000);
    // That was teh audio.
  }, physics = [] {
    WORK(STEPS * 200000);
  };
  ${frames("audio(); physics()")}
}`;

/** The result of a pull request that makes these changes to a repository. */
async function gate(files, changes) {
  const repo = await gameRepo(files);
  await repo.git("switch", "-qc", "slow");
  await repo.commit("Change", changes);
  const { json } = await framegateJson(["ci"], { cwd: repo.folder, env: repo.env });
  const [{ result }] = json.benchmarks;
  assert.equal(result.verdict, "regression");
  return result;
}

for (const compiler of [
  "g++ -ffile-prefix-map=$PWD=/elsewhere",
  "clang++ -ffile-prefix-map=$PWD/src=. -fdebug-compilation-dir=.",
]) {
  test(`the lambda that rose is named at its path, and a comment is not: ${compiler}`, async () => {
    const result = await gate(
      {
        "src/game.cpp": SYSTEMS,
        "src/tuning.h": `${WORK}#define STEPS 1`,
        "build.sh": `${compiler} -O2 -g $PWD/src/game.cpp ${await withProbe()} -o game`,
      },
      {
        "src/game.cpp": SYSTEMS.replace("teh audio.", "the audio,\n// and nothing else."),
        "src/tuning.h": `${WORK}#define STEPS 8`,
      },
    );
    assert.deepEqual(result.suspect, {
      function: "lambda at line 9",
      file: "src/game.cpp",
      line: 10,
    });
    assert.match(result.sampling.note, /Head edits src\/game.cpp and src\/tuning.h\./);
  });
}

for (const [flags, cause] of [
  ["-DSTEPS=8", /\. No compiled source was edited, only build.sh\.$/],
  [
    "-DSTEPS=8 -fno-inline",
    /flags or tools changed\. Only head was built with -fno-inline\. No compiled source/,
  ],
]) {
  test(`a change of flags is the headline, and no line is blamed: ${flags}`, async () => {
    const probe = await withProbe();
    const build = (more) => `g++ -O2 -g ${more} game.cpp ${probe} -o game`;
    const result = await gate(
      { "game.cpp": SYSTEMS, "tuning.h": WORK, "build.sh": build("-DSTEPS=1") },
      { "build.sh": build(flags) },
    );
    assert.match(result.reason, cause);
    assert.equal(result.suspect, null);
  });
}

const sides = (source, [few, many]) =>
  builtFolder(
    { "game.c": `#include "framegate.h"\n${WORK}${source}` },
    `mkdir old new; cc -O2 -g -DN=${few} game.c $PROBE -o old/game; cc -O2 -g -DN=${many} game.c $PROBE -o new/game`,
  );

test("C11 threads are sampled, even if each lives for less than a period", async () => {
  const source = `#include <threads.h>
    static int decode(void *unused) { WORK(N); return 0; }
    int main(void) { thrd_t t; ${frames("for (int i = 0; i < 16; i++) thrd_create(&t, decode, 0), thrd_join(t, 0)")} }`;
  const { json } = await compareSides(await sides(source, [1000, 100000]));
  assert.equal(json.suspect?.function, "decode", json.reason);
});

test("a rise that no function holds comes with the memory and the time not sampled", async () => {
  const source = `#include <sys/mman.h>
    enum { FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE };
    int main(void) { ${frames("WORK(500000); munmap(mmap(0, N, PROT_WRITE, FLAGS, -1, 0), N)")} }`;
  const { json } = await framegateJson(
    ["ab", "--base=old/game", "--head=new/game", "--max-time=12", "--warmup=2"],
    { cwd: await sides(source, [4096, 16 << 20]) },
  );
  const [, base, head, unsampled] =
    /Peak memory is (\d+) MiB in base and (\d+) MiB in head.* (\d+)% of head's was not sampled/.exec(
      json.sampling.note,
    );
  assert.ok(head - base > 10 && unsampled > 50, json.sampling.note);
});

test("a program with a small signal stack is sampled, and the probe is not listed", async () => {
  const source = `#include <signal.h>
    #include <sys/mman.h>
    int main(void) {
      char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      stack_t small = { .ss_sp = pages + 4096, .ss_size = 2048 }, seen;
      mprotect(pages, 4096, PROT_NONE);
      if (sigaltstack(&small, &seen) || seen.ss_flags != SS_DISABLE) return 8;
      if (sigaltstack(0, &seen) || seen.ss_sp != small.ss_sp) return 9;
      ${frames('for (int i = 0; i < N; i++) { FG_BEGIN("empty"); FG_END(); }')}
    }`;
  const { code, stdout } = await framegate(["run", "--sample", "--runs=1", "--", "new/game"], {
    cwd: await sides(source, [1, 50000]),
  });
  assert.equal(code, 0);
  const listed = stdout.split(/CPU a frame\n/)[1].split("\n\n")[0];
  assert.deepEqual(listed.match(/^ +[a-z_]+\b/gm), ["  main"]);
});
