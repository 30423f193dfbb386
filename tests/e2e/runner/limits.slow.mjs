// Programs that pass the limits of a recording.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { builtFolder } from "../support/clocked-game.mjs";
import { execute, root } from "../support/programs.mjs";

const HEADERS =
  '#include "framegate.h"\n#include <pthread.h>\n#include <stdio.h>\n#include <unistd.h>\n';

/** With the runner that ships: under the sanitizers, these sizes take minutes. */
async function measure(
  source,
  [command, ...args] = ["run", "--runs=1", "--warmup=0", "--", "./game"],
) {
  const cwd = await builtFolder({ "game.c": HEADERS + source }, "cc -O2 game.c $PROBE -o game");
  const { stdout } = await execute(join(root, "build/framegate"), [command, "--json", ...args], {
    cwd,
  });
  return JSON.parse(stdout);
}

const blocks = (count, name) => `for (int b = 0; b < ${count}; b++) {
    char name[40]; sprintf(name, ${name}); FG_BEGIN(name); FG_END(); }`;

test("a program that never ends is stopped at the limit", async () => {
  const { error } = await measure(
    `int main(void) { for (;;) { ${blocks(200, '"b%d", b')} FG_FRAME(); } }`,
  );
  assert.match(error.message, /stopped when its recording passed the limit of 768 MiB/);
});

test("64 workers of one name are summed, and only their timeline is cut", async () => {
  const run = await measure(`static pthread_barrier_t turn;
    static void *work(void *unused) {
        FG_THREAD("worker");
        for (int f = 0; f < 3600; f++) { ${blocks(300, '"job%d", b')} pthread_barrier_wait(&turn); pthread_barrier_wait(&turn); }
    }
    int main(void) {
        pthread_t threads[64];
        pthread_barrier_init(&turn, 0, 65);
        for (int i = 0; i < 64; i++) pthread_create(&threads[i], 0, work, 0);
        for (int f = 0; f < 3600; f++) { pthread_barrier_wait(&turn); FG_FRAME(); pthread_barrier_wait(&turn); }
    }`);
  assert.deepEqual([run.frames, run.notes.map(({ code }) => code)], [3600, ["timeline_cut"]]);
  assert.deepEqual([...new Set(run.blocks.map((block) => Math.round(block.calls / 3600)))], [64]);
});

test("names made at run time overflow with a note, on any number of threads", async () => {
  const run = await measure(`static int frame;
    static void *work(void *role) { FG_THREAD(role); ${blocks(400, '"e%d-%d", frame, b')} }
    int main(void) {
        for (pthread_t thread; frame < 100; frame++) {
            work("main");
            pthread_create(&thread, 0, work, "render");
            pthread_join(thread, 0);
            FG_FRAME();
        }
    }`);
  assert.deepEqual([run.frames, run.notes.map(({ code }) => code)], [100, ["too_many_blocks"]]);
});

test("names that differ in every run still give a verdict", async () => {
  const result = await measure(
    `int main(void) { for (int f = 0; f < 100; f++) {
        ${blocks(70, '"e%d-%d-%d", getpid(), f, b')} FG_FRAME(); } }`,
    ["ab", "--pairs=10", "--base=./game", "--head=./game"],
  );
  assert.ok(result.verdict && result.caveats.some(({ code }) => code === "too_many_names"));
});
