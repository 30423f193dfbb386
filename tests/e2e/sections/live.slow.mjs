import assert from "node:assert/strict";
import { test } from "node:test";

import { ab } from "../ab/game.mjs";
import { compileWithProbe } from "../support/compile.mjs";
import { assertSchedule } from "../support/schedule.mjs";

// Its arguments are the least number of frames to load for, and the percentage of work in combat.
const game = await compileWithProbe(`
    #include "framegate.h"
    #include <stdlib.h>
    #include <unistd.h>

    static void play(const char *block, int frames, int percent)
    {
        static volatile unsigned state;
        while (frames--) {
            FG_BEGIN(block);
            for (int i = 0; i < 3000 * percent; i++)
                state = state * 3 + 1;
            FG_END();
            FG_FRAME();
        }
    }

    int main(int argc, char **argv)
    {
        srand(getpid());
        FG_LOADING("harbour");
        for (int left = atoi(argv[1]) + rand() % 40; left > 0; left--) {
            usleep(500);
            play("spinner", 1, 10);
        }
        FG_SECTION("flight");
        play("terrain", 500, 100);
        FG_SECTION("combat");
        play("enemies", 50, atoi(argv[2]));
    }`);

// The slowdown is 6% of the whole, and 66% of its section.
const compare = (head) =>
  ab(`${game} 5 100`, `${game} ${head}`, ["--threshold", "15", "--explain", "never"]);

test("a longer loading keeps a clean change in lockstep, and passes", async () => {
  const { code, json } = await compare("300 100");
  assertSchedule(json, "lockstep");
  assert.deepEqual([code, json.verdict], [0, "pass"], json.reason);
  assert.deepEqual([json.base.frames, json.head.frames], [550, 550]);
  assert.ok(json.loadings[0].change_pct > 100);
});

test("a slowdown in the shorter section fails by its name", async () => {
  const { code, json } = await compare("5 166");
  assertSchedule(json, "lockstep");
  assert.deepEqual([code, json.section, json.culprit.path], [1, "combat", "enemies"]);
  assert.ok(json.frame.change_pct < 15);
});
