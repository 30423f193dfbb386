/* Ten minutes' worth of frames from a game with 2,000 blocks, recorded in a few seconds. Each frame
 * runs all 100 systems, and a rotating part of their steps. */
#include "framegate.h"

#include <stdio.h>

enum {
    FRAMES = 36000,
    SYSTEMS = 100,
    STEPS = 19,
    STEPS_A_FRAME = 3,
    HITCH_INTERVAL = 997,
};

static char system_names[SYSTEMS][16], step_names[STEPS][16];

static void work(int rounds)
{
    for (volatile int round = 0; round < rounds; round++) {
    }
}

static void run_system(int system, int frame)
{
    FG_BEGIN(system_names[system]);
    for (int i = 0; i < STEPS_A_FRAME; i++) {
        FG_BEGIN(step_names[(frame + system + i) % STEPS]);
        work(system);
        FG_END();
    }
    if (system == 0 && frame % HITCH_INTERVAL == 0) {
        FG_LOG("streaming a district");
        work(1000000);
    }
    FG_END();
}

int main(void)
{
    for (int system = 0; system < SYSTEMS; system++)
        snprintf(system_names[system], sizeof *system_names, "system %d", system);
    for (int step = 0; step < STEPS; step++)
        snprintf(step_names[step], sizeof *step_names, "step %d", step);

    for (int frame = 0; frame < FRAMES; frame++) {
        for (int system = 0; system < SYSTEMS; system++)
            run_system(system, frame);
        FG_COUNTER("draw_calls", 400 + frame % 50);
        FG_FRAME();
    }
    return 0;
}
