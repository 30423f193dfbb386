/* Windows has no signal on a thread's CPU time, and its own profiler needs an administrator. So at
 * steps of the wall clock we suspend a process's threads, and copy the registers and stack of each
 * that is not in a system call. A sample stands for the time since its thread was last resumed. */
#include "runner/os/windows/sampler.h"

#include "core/base/table.h"
#include "runner/os/windows/sampled.h"

#include <math.h>
#include <stdlib.h>
#include <timeapi.h>

/* The program runs at least this many times as long as it is suspended. */
#define LEAST_PAUSE_FACTOR 3

struct sampler {
    struct arena arena;
    HANDLE job, thread;
    _Atomic bool must_stop;
    const char *folder, *stream;
    double period_s;
    struct table numbers; /* of process ids */
    struct sampled **processes;
    size_t process_count;
};

/* Gives how long that took, without what is done only now and then. */
static double sample_job(struct sampler *sampler)
{
    DWORD ids[MAX_JOB_MEMBERS];
    double spent_s = 0;
    for (size_t i = 0, count = job_members(sampler->job, ids); i < count; i++) {
        size_t number = table_intern(&sampler->arena, &sampler->numbers, &ids[i], sizeof *ids);
        if (number == sampler->process_count)
            *arena_push(&sampler->arena, sampler->processes, sampler->process_count) = NULL;

        /* One that is just starting may not yet say whether it is 64-bit, so we ask again. */
        struct sampled **process = &sampler->processes[number];
        if (!*process)
            *process = sampled_open(sampler->job, ids[i], sampler->folder, sampler->stream);
        if (*process)
            spent_s += sampled_take(*process);
    }
    return spent_s;
}

/* It sleeps rather than waits for a timer. Wine's server reckons timers in whole milliseconds from
 * the last request of any program, so samples would keep step with the game's frames. */
static DWORD WINAPI sampler_run(void *context)
{
    struct sampler *sampler = context;
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_TIME_CRITICAL);
    timeBeginPeriod(1);
    while (!sampler->must_stop) {
        double pause_s = fmax(sampler->period_s, LEAST_PAUSE_FACTOR * sample_job(sampler));
        Sleep((DWORD)ceil(pause_s * 1000));
    }
    timeEndPeriod(1);
    return 0;
}

struct sampler *sampler_start(HANDLE job, const struct launch *launch)
{
    struct sampler *sampler = memory_resize(NULL, sizeof *sampler);
    *sampler = (struct sampler){
        .job = job,
        .folder = launch->scratch,
        .stream = launch->limited_file,
        .period_s = (double)launch->sample_period_ns / 1e9,
    };
    sampler->thread = CreateThread(NULL, 0, sampler_run, sampler, 0, NULL);
    return sampler;
}

void sampler_stop(struct sampler *sampler)
{
    if (!sampler)
        return;
    sampler->must_stop = true;
    if (sampler->thread)
        WaitForSingleObject(sampler->thread, INFINITE);
    for (size_t i = 0; i < sampler->process_count; i++)
        sampled_close(sampler->processes[i]);
    win32_close(&sampler->thread);
    arena_free(&sampler->arena);
    free(sampler);
}
