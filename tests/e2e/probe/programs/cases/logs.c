#include "tests/e2e/probe/programs/cases/cases.h"

static void *load(void *unused)
{
    FG_THREAD("loader");
    FG_LOG("loaded");
    return unused;
}

CASE(logs)
{
    /* Two-byte characters from byte 1 on, so that the limit falls inside one. */
    char long_text[2002] = "x";
    for (size_t at = 1; at < sizeof long_text - 1; at += 2) {
        long_text[at] = '\xc3';
        long_text[at + 1] = '\xa9';
    }

    FG_LOG("first");
    FG_FRAME();
    pthread_join(thread_start(load, NULL), NULL);
    FG_FRAME();
    FG_LOG(long_text);
    FG_FRAME();
    FG_LOG(NULL);
    FG_FRAME();
    FG_LOG("in a frame that never ends");
}

CASE(log_flood)
{
    for (int frame = 0; frame < 4; frame++) {
        for (int i = 0; i < 4000; i++)
            FG_LOG("again");
        FG_FRAME();
    }
}
