/* The shapes that real programs have, each with nothing else in it.
 * Usage: shape NAME PERCENT [FRAMES [MICROSECONDS]]
 * PERCENT more of whatever limits the frame is done; for `slack`, of the device's work. */
#include "benchmarks/scene/base/jobs.h"
#include "benchmarks/scene/base/system.h"
#include "benchmarks/scene/device.h"
#include "framegate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STEPS_PER_US 800 /* roughly: only ratios matter */
#define POOL_JOBS 2
#define CACHE_LINE_BYTES 64

struct plan {
    int frames;
    double us, more; /* of a frame, and the factor on it */
};

static void work(double us)
{
    FG_BEGIN("work");
    unsigned long value = 1;
    for (long steps = (long)(us * STEPS_PER_US); steps > 0; steps--) {
        value = value * 6364136223846793005U + 1;
        __asm__ volatile("" : "+r"(value));
    }
    FG_END();
}

static void work_as_job(void *us, int job)
{
    (void)job;
    work(*(const double *)us);
}

static void one_thread(struct plan plan)
{
    for (int frame = 0; frame < plan.frames; frame++) {
        work(plan.us * plan.more);
        FG_FRAME();
    }
}

static void pool(struct plan plan, bool spin)
{
    struct job_pool *workers = jobs_new("worker", POOL_JOBS, spin);
    double us = plan.us * plan.more;
    for (int frame = 0; frame < plan.frames; frame++) {
        jobs_start(workers, work_as_job, &us, POOL_JOBS);
        jobs_wait(workers);
        FG_FRAME();
    }
    jobs_free(workers);
}

static void sleeping_pool(struct plan plan)
{
    pool(plan, false);
}

static void spinning_pool(struct plan plan)
{
    pool(plan, true);
}

static void render_thread(struct plan plan)
{
    struct job_pool *renderer = jobs_new("render", 1, false);
    double us = plan.us * plan.more;
    jobs_start(renderer, work_as_job, &us, 1);
    for (int frame = 0; frame < plan.frames; frame++) {
        work(plan.us / 2);
        jobs_wait(renderer);
        jobs_start(renderer, work_as_job, &us, 1);
        FG_FRAME();
    }
    jobs_wait(renderer);
    jobs_free(renderer);
}

static void with_device(struct plan plan, double cpu_share, double device_share, bool drains)
{
    struct device device = { .frame_ms = plan.us * device_share * plan.more / 1e3, .depth = 1 };
    for (int frame = 0; frame < plan.frames; frame++) {
        work(plan.us * cpu_share);
        device_submit(&device);
        if (drains && fg_in_lockstep())
            device_drain(&device);
        FG_FRAME();
    }
}

static void bare_device(struct plan plan)
{
    with_device(plan, 0.6, 1, false);
}

static void adapted_device(struct plan plan)
{
    with_device(plan, 0.6, 1, true);
}

static void device_with_slack(struct plan plan)
{
    with_device(plan, 1, 0.4, true);
}

/* Follows a chain through a table that fills three quarters of the second cache, once a frame. */
static void cache(struct plan plan)
{
    size_t stride = CACHE_LINE_BYTES / sizeof(size_t);
    long cache_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    size_t lines = (size_t)(cache_bytes > 0 ? cache_bytes : 1 << 19) * 3 / 4 / CACHE_LINE_BYTES;
    size_t *next = allocate((int)(lines * stride), sizeof *next);
    for (size_t line = 0; line < lines; line++)
        next[line * stride] = line * stride;
    for (size_t line = lines - 1; line > 0; line--) { /* Sattolo's shuffle makes one cycle */
        size_t *other = &next[(size_t)lrand48() % line * stride], kept = *other;
        *other = next[line * stride];
        next[line * stride] = kept;
    }

    volatile size_t at = 0;
    for (int frame = 0; frame < plan.frames; frame++) {
        FG_BEGIN("walk");
        for (long steps = (long)(4 * (double)lines * plan.more); steps > 0; steps--)
            at = next[at];
        FG_END();
        FG_FRAME();
    }
    free(next);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(struct plan);
    } shapes[] = {
        { "one", one_thread },          { "sleeping", sleeping_pool },
        { "spinning", spinning_pool },  { "render", render_thread },
        { "device", bare_device },      { "adapter", adapted_device },
        { "slack", device_with_slack }, { "cache", cache },
    };
    for (int i = 0; argc > 2 && i < COUNT(shapes); i++) {
        if (strcmp(argv[1], shapes[i].name) != 0)
            continue;
        shapes[i].play((struct plan){ .more = 1 + strtod(argv[2], NULL) / 100,
                                      .frames = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 200,
                                      .us = argc > 4 ? strtod(argv[4], NULL) : 1800 });
        return 0;
    }
    fputs("usage: shape NAME PERCENT [FRAMES [MICROSECONDS]]\n", stderr);
    return 2;
}
