/* Frame marks that are slow, because writing the stream is. */
#include "tests/e2e/probe/programs/cases/cases.h"

#include <stdio.h>

static int64_t now_ns;

static int64_t read_clock(void)
{
    return now_ns;
}

static bool write_in_20_us(const void *data, size_t size, void *file)
{
    now_ns += 20000;
    return fwrite(data, 1, size, file) == size;
}

/* FILE WORK_NS PERIOD_NS: on a clock of its own, waits for a deadline if there is a period. */
CASE(slow_marks)
{
    REQUIRE(fg_start(&(fg_options){ .write = write_in_20_us,
                                    .user = fopen(arguments[0], "w"),
                                    .clock = read_clock,
                                    .ticks_per_second = 1000000000 }));
    FG_SCOPE("game");
    for (int64_t frame = 1; frame <= 20; frame++) {
        FG_BEGIN("work");
        now_ns += strtol(arguments[1], NULL, 10);
        FG_END();
        int64_t deadline_ns = frame * strtol(arguments[2], NULL, 10);
        now_ns = now_ns > deadline_ns ? now_ns : deadline_ns;
        FG_FRAME();
    }
}

static bool write_in_20_ms(const void *data, size_t size, void *file)
{
    burn_ms(20);
    return fwrite(data, 1, size, file) == size;
}

/* FILE */
CASE(costly_marks)
{
    REQUIRE(fg_start(&(fg_options){ .write = write_in_20_ms, .user = fopen(arguments[0], "w") }));
    play("tick", 20);
}
