#include "runner/doctor/built_in.h"

#include "core/base/text.h"
#include "framegate.h"
#include "runner/os/graphics.h"
#include "runner/os/system.h"

#include <stdlib.h>

#define CLOCK_BLOCK_S 0.001
#define EXIT_USAGE 2

static volatile uint64_t result = 1;

static void work(int64_t steps)
{
    uint64_t state = result;
    for (int64_t i = 0; i < steps; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    result = state;
}

static int play(int64_t steps)
{
    for (int frame = 0; frame < BUILT_IN_FRAMES; frame++) {
        FG_BEGIN(BUILT_IN_HEAVY_BLOCK);
        work(steps - steps / 4);
        FG_END();
        FG_BEGIN(BUILT_IN_LIGHT_BLOCK);
        work(steps / 4);
        FG_END();
        FG_FRAME();
    }
    return EXIT_SUCCESS;
}

static int watch_clock(void)
{
    for (int frame = 0; frame < BUILT_IN_FRAMES; frame++) {
        FG_BEGIN("timed");
        double start = clock_seconds(), elapsed_s = 0;
        while (elapsed_s < CLOCK_BLOCK_S)
            elapsed_s = clock_seconds() - start;
        FG_END();
        FG_COUNTER("system_ns", elapsed_s * 1e9);
        FG_FRAME();
    }
    return EXIT_SUCCESS;
}

/* The device is not released, so the driver's exit handlers are better left out. */
static _Noreturn void draw(const struct graphics_api *api)
{
    struct error err;
    if (api->draw(BUILT_IN_FRAMES, &err))
        _Exit(EXIT_SUCCESS);
    puts(err.message);
    fflush(stdout);
    _Exit(err.kind == ERR_NOT_FOUND ? BUILT_IN_NO_DEVICE : EXIT_FAILURE);
}

int built_in_main(int argc, char **argv)
{
    const char *name = argc > 0 ? argv[0] : NULL, *argument = argc > 1 ? argv[1] : "";
    int64_t steps;
    if (text_equal(name, "game") && text_to_integer(argument, &steps))
        return play(steps);
    if (text_equal(name, "clock"))
        return watch_clock();
    for (size_t i = 0; text_equal(name, "draw") && i < GRAPHICS_API_COUNT; i++)
        if (text_equal(argument, graphics_apis[i].word))
            draw(&graphics_apis[i]);
    fputs("framegate: the built-in programs are for `framegate doctor` to run\n", stderr);
    return EXIT_USAGE;
}
