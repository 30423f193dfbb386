// What goes on by the clock, during the other side's turn or after the last frame. Sleeps stand for
// work and for the disk, so a busy machine changes little.
import assert from "node:assert/strict";
import { before, test } from "node:test";

import { compileWithProbe } from "../support/compile.mjs";
import { ab, caveat } from "./game.mjs";

let game;

before(async () => {
  game = await compileWithProbe(`
    #include "framegate.h"
    #include <pthread.h>
    #include <semaphore.h>
    #include <stdlib.h>
    #include <unistd.h>

    static sem_t wanted, ready;

    static void *load(void *ms)
    {
        for (;;) {
            sem_wait(&wanted);
            usleep(1000 * atoi(ms));
            sem_post(&ready);
        }
    }

    /* game MS_TO_LOAD_A_CHUNK MS_OF_QUEUED_WORK */
    int main(int argc, char **argv)
    {
        pthread_t loader;
        sem_init(&wanted, 0, 0);
        sem_init(&ready, 0, 1);
        pthread_create(&loader, NULL, load, argv[1]);
        for (int frame = 0; frame < 50; frame++) {
            if (frame % 24 == 0) {
                FG_BEGIN_WAIT("chunk");
                sem_wait(&ready);
                FG_END();
                sem_post(&wanted);
            }
            usleep(2000);
            FG_FRAME();
        }
        usleep(1000 * atoi(argv[2]));
    }`);
});

const options = ["--threshold", "15", "--explain", "never", "--max-time", "60"];

test("a loader that is late only without the other side's turns fails", async () => {
  const { code, json } = await ab(`${game} 1 0`, `${game} 95 0`, options);
  assert.equal(code, 1, json.reason);
});

test("lockstep that is forced on such a loader never passes it", async () => {
  const forced = [...options, "--schedule", "lockstep", "--frames-per-turn", "11"];
  const { code, json } = await ab(`${game} 1 0`, `${game} 85 0`, forced);
  assert.notEqual(code, 0, json.reason);
});

test("work that is waited for only after the last frame never passes", async () => {
  const { code, json } = await ab(`${game} 1 0`, `${game} 1 200`, options);
  assert.equal(code, 3, json.reason);
  assert.match(caveat(json, "slower_shutdown"), /where queued work ends up/);
});
