/* One thread, used properly. */
#include "tests/e2e/probe/programs/cases/cases.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

CASE(nesting)
{
    for (int frame = 0; frame < 4; frame++) {
        FG_BEGIN("update");
        sleep_ms(1);
        for (int i = 0; i < 3; i++) {
            FG_SCOPE("physics");
            sleep_ms(1);
        }
        FG_END();
        if (frame == 2) {
            FG_BEGIN_WAIT("fence");
            FG_SCOPE("physics");
            FG_END();
        }
        FG_FRAME();
    }
    FG_SCOPE("after the last frame");
}

static void descend(int depth)
{
    FG_BEGIN("descend");
    if (depth > 1) {
        descend(depth - 1);
    } else {
        FG_SCOPE("leaf");
        sleep_ms(2);
    }
    FG_END();
}

static void odd(int depth);

static void even(int depth)
{
    FG_SCOPE("even");
    if (depth > 0)
        odd(depth - 1);
    else
        sleep_ms(2);
}

static void odd(int depth)
{
    FG_SCOPE("odd");
    even(depth - 1);
}

CASE(recursion)
{
    for (int frame = 0; frame < 3; frame++) {
        descend(5000);
        even(600);
        FG_FRAME();
    }
}

static void nested_loop(int depth)
{
    FG_BEGIN("dialog");
    FG_FRAME();
    if (depth > 1)
        nested_loop(depth - 1);
    FG_END();
}

CASE(recursion_over_frames)
{
    nested_loop(40);
    FG_FRAME();
}

CASE(spanning_frames)
{
    FG_FRAME();
    FG_BEGIN("level");
    FG_BEGIN("loading");
    for (int frame = 0; frame < 40; frame++)
        FG_FRAME();
    FG_END();
    play("tick", 2);
    FG_END();
    FG_FRAME();
}

static void wrapper_begin(const char *name)
{
    FG_BEGIN(name);
}

static void wrapper_end(void)
{
    FG_END();
}

CASE(names)
{
    static char long_name[5001];
    memset(long_name, 'x', sizeof long_name - 1);
    memcpy(long_name + 4095, "\xc3\xa9", sizeof "\xc3\xa9" - 1); /* NOLINT: it has an end already */
    const char *const names[] = { "a/b\\c", "caf\xe9", "", NULL, long_name };

    FG_BEGIN("outer");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        wrapper_begin(names[i]);
        wrapper_end();
    }
    char reused[16];
    for (int i = 0; i < 6; i++) {
        snprintf(reused, sizeof reused, "pass %d", i % 2);
        FG_SCOPE(reused);
    }
    FG_END();
    FG_FRAME();
}

CASE(many_spans)
{
    for (int frame = 0; frame < 2; frame++) {
        for (int i = 0; i < 100; i++) {
            FG_SCOPE("a");
            FG_SCOPE("b");
            FG_SCOPE("c");
            FG_SCOPE("d");
        }
        FG_FRAME();
    }
}

/* After the last frame, so that the test need not unpack them all. */
CASE(too_many_blocks)
{
    FG_FRAME();
    char name[16];
    for (int i = 0; i < 140000; i++) {
        snprintf(name, sizeof name, "%d", i);
        FG_SCOPE(name);
    }
}

CASE(too_many_names)
{
    static char name[5000];
    memset(name, 'x', sizeof name - 1);
    fg_begin(name);
    fg_end();
    for (int i = 0; i < 5000; i++) {
        snprintf(name, sizeof name, "%d", i);
        FG_THREAD(name);
    }
    for (int i = 0; i < 100; i++) {
        snprintf(name, sizeof name, "%d", i);
        FG_COUNTER(name, INFINITY);
    }
    FG_BEGIN("last");
    FG_END();
    FG_FRAME();
}

CASE(too_deep)
{
    char name[16];
    for (int i = 0; i < 300; i++) {
        snprintf(name, sizeof name, "%d", i);
        FG_BEGIN(name);
    }
    for (int i = 0; i < 300; i++)
        FG_END();
    for (int i = 0; i < 20000; i++)
        FG_BEGIN("pile");
    for (int i = 0; i < 20000; i++)
        FG_END();
    play("after", 1);
}

CASE(counters)
{
    FG_COUNTER("draws", 2);
    FG_COUNTER("draws", 3);
    FG_COUNTER("heat", -0.25);
    FG_FRAME();
    FG_FRAME();
    FG_COUNTER("draws", 0);
    FG_COUNTER("heat", NAN);
    FG_FRAME();
}

/* Each argument is one piece of output. */
CASE(checksum)
{
    for (; *arguments; arguments++) {
        FG_CHECKSUM(*arguments, strlen(*arguments));
        FG_FRAME();
    }
    FG_FRAME();
}
