// A game on a clock of its own. It loads for another number of frames in each run, and then plays a
// long section and a short one. $LOAD stands in for the machine.
export const sectionsSource = ({
  combat = 1000,
  loading = 20,
  flight = "flight",
} = {}) => `#include "framegate.h"
#include <stdlib.h>
#include <unistd.h>
static int64_t now;
static int64_t ticks(void) { return now; }
static void play(const char *block, int frames, int microseconds) {
    for (int frame = 0; frame < frames; frame++) {
        FG_BEGIN(block);
        now += microseconds * (getenv("LOAD") ? atof(getenv("LOAD")) : 1);
        FG_END();
        FG_CHECKSUM(&frame, sizeof frame);
        FG_FRAME();
    }
}
int main(int argc, char **argv) {
    fg_start(&(fg_options){ .clock = ticks, .ticks_per_second = 1000000 });
    int shown = 1 + getpid() % 20;
    FG_LOADING("harbour");
    play("spinner", shown, 100);
    now += ${loading} * 1000 - shown * 100;
    FG_SECTION(${JSON.stringify(flight)});
    play("terrain", 200, 800);
    FG_SECTION("combat");
    play("enemies", 30, argc > 1 ? atoi(argv[1]) : ${combat});
}
`;
