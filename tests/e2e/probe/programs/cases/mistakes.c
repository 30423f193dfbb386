/* Begins and ends that do not match. Tests find the line to be blamed by its comment. */
#include "tests/e2e/probe/programs/cases/cases.h"

#include <setjmp.h>

static void returns_early(bool early)
{
    FG_BEGIN("load"); /* early return */
    if (early)
        return;
    FG_END();
}

CASE(left_open_inside_a_block)
{
    for (int frame = 0; frame < 100; frame++) {
        FG_BEGIN("update");
        returns_early(frame % 10 == 3);
        FG_END();
        FG_BEGIN("render");
        FG_END();
        FG_FRAME();
    }
}

CASE(left_open_inside_a_scope)
{
    for (int frame = 0; frame < 100; frame++) {
        {
            FG_SCOPE("update");
            returns_early(true);
        }
        FG_FRAME();
    }
}

/* More in all than a thread can hold open. */
CASE(left_open_every_frame)
{
    for (int frame = 0; frame < 2000; frame++) {
        FG_BEGIN("input");
        FG_END();
        for (int i = 0; i < 10; i++)
            returns_early(true);
        FG_FRAME();
    }
}

CASE(left_open_once)
{
    returns_early(true);
    play("tick", 3);
}

static void *leak(void *unused)
{
    returns_early(true);
    return unused;
}

CASE(left_open_by_a_thread)
{
    pthread_join(thread_start(leak, NULL), NULL);
    FG_FRAME();
}

static void ends_too_much(void)
{
    FG_END(); /* stray end */
}

static void update(void)
{
    FG_BEGIN("update");
    ends_too_much();
    FG_END();
}

CASE(end_without_begin)
{
    for (int frame = 0; frame < 5; frame++) {
        ends_too_much();
        FG_BEGIN("frame");
        update();
        FG_END();
        FG_FRAME();
    }
}

static jmp_buf recovery;

static void panic(void)
{
    FG_SCOPE("script");
    longjmp(recovery, 1);
}

CASE(jump_out_of_a_scope)
{
    FG_BEGIN("call");
    if (setjmp(recovery) == 0)
        panic();
    FG_END();
    play("tick", 1);
}
