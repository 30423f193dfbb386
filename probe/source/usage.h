/* CPU times, and the machine's delays. */
#ifndef PROBE_SOURCE_USAGE_H
#define PROBE_SOURCE_USAGE_H

#include "os.h"

static struct {
    bool with_delays;           /* frames are to record the machine's delays */
    SHARED uint64_t own_cpu_ns; /* the probe's, while the clock was parked; it is in no frame */
} usage;

/* One thread's totals. Only the thread that marked the first frame has any. */
struct thread_times {
    bool wanted, known;
    uint64_t running_ns, delayed_ns;
};

#ifdef _WIN32
static struct thread_times latest_times; /* never known there */
#else
static THREAD_LOCAL struct thread_times latest_times;
#endif

static void times_read(void)
{
    struct thread_times *times = &latest_times;
    times->known = times->wanted && os_thread_times(&times->running_ns, &times->delayed_ns);
}

static void own_cpu_add(int64_t ns)
{
    ADD(usage.own_cpu_ns, ns > 0 ? (uint64_t)ns : 0);
}

static uint64_t without_own_cpu(uint64_t total_ns)
{
    uint64_t own_ns = LOAD(usage.own_cpu_ns);
    return total_ns > own_ns ? total_ns - own_ns : 0;
}

#endif
