/* Run-time names, contexts, late GPU times and the platform's own functions. The clock is the
 * test's, so every time is exact. */
#include "tests/e2e/probe/programs/cases/cases.h"

#include <stdatomic.h>
#include <stdio.h>

static _Atomic int64_t now_ms;
static atomic_int allocations;

static int64_t read_clock(void)
{
    return now_ms;
}

static void start_clock(void)
{
    REQUIRE(fg_start(&(fg_options){ .clock = read_clock, .ticks_per_second = 1000 }));
}

CASE(script)
{
    start_clock();
    const fg_name *outer = fg_intern("outer"), *inner = fg_intern("inner");
    FG_BEGIN("host");
    size_t depth = fg_push(outer);
    now_ms += 1;
    size_t skipped = fg_push(inner);
    now_ms += 2;
    fg_unwind(depth);
    fg_unwind(skipped);
    FG_BEGIN("after");
    fg_unwind(depth); /* stale, and not a block of its own */
    now_ms += 4;
    FG_END();
    FG_END();
    FG_FRAME();
}

static void job(bool first_half)
{
    if (first_half)
        FG_BEGIN("job");
    now_ms += first_half ? 1 : 2;
    if (!first_half)
        FG_END();
}

static void *finish_job(void *context)
{
    FG_THREAD("worker");
    FG_BEGIN("steal");
    fg_resume(context);
    job(false);
    fg_suspend(context);
    FG_END();
    return NULL;
}

CASE(fiber)
{
    start_clock();
    fg_context *context = fg_context_new();
    FG_BEGIN("schedule");
    fg_resume(context);
    job(true);
    fg_suspend(context);
    now_ms += 10;
    FG_END();
    FG_FRAME();
    pthread_join(thread_start(finish_job, context), NULL);
    FG_FRAME();
    fg_context_free(context);
}

CASE(late_gpu)
{
    start_clock();
    now_ms += 1;
    fg_moment issued = fg_now();
    for (int frame = 0; frame < 3; frame++) {
        now_ms += 10;
        FG_FRAME();
    }
    const fg_gpu_block blocks[] = {
        { "scene", 100000000, 107000000, 0 },
        { "shadows", 101000000, 103000000, 1 },
        { "orphan", 0, 1000000, 3 },
        { "post", 107000000, 108000000, 0 },
    };
    fg_gpu_submit(issued, blocks, 4);
}

static void *allocate(size_t size, void *user)
{
    (void)user;
    allocations++;
    char *memory = malloc(size + 16); /* so that the system's free would be caught */
    return memory ? memory + 16 : NULL;
}

static void release(void *memory, void *user)
{
    (void)user;
    free((char *)memory - 16);
}

static bool send_home(const void *data, size_t size, void *file)
{
    return fwrite(data, 1, size, file) == size && fflush(file) == 0;
}

static void *play_elsewhere(void *unused)
{
    FG_SCOPE("stream");
    return unused;
}

/* Writes its stream to standard output. */
CASE(devkit)
{
    REQUIRE(fg_start(&(fg_options){ .write = send_home,
                                    .user = stdout,
                                    .machine = "devkit 2",
                                    .allocate = allocate,
                                    .release = release,
                                    .clock = read_clock,
                                    .ticks_per_second = 1000 }));
    pthread_join(thread_start(play_elsewhere, NULL), NULL);
    now_ms += 16;
    FG_COUNTER("peak_bytes", fg_peak_memory());
    FG_FRAME();
    fg_stop();
    REQUIRE(allocations > 0);
}
