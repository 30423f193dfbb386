/* Times the program's shut-down. */
#ifndef PROBE_SOURCE_SHUT_DOWN_H
#define PROBE_SOURCE_SHUT_DOWN_H

#include "output.h"
#include "usage.h"

/* The time since the last frame mark, summed over the stretches in which the program had control.
 * It can go on after the stream has ended, so it goes to the runner as an event. */
static struct {
    SHARED bool timed; /* the stream is this process's, and the runner's */

    /* Under LOCK_QUEUE. */
    int64_t sum_ns;
    int64_t since;                    /* the start of this stretch */
    const struct thread_times *whose; /* of the thread that began it, if they are known */
    uint64_t delayed_ns;              /* that thread's then */
} shut_down;

static void shut_down_count_from_now(int64_t sum_ns)
{
    os_lock(LOCK_QUEUE);
    shut_down.sum_ns = sum_ns;
    shut_down.since = clock_now();
    shut_down.whose = latest_times.known ? &latest_times : NULL;
    shut_down.delayed_ns = latest_times.delayed_ns;
    os_unlock(LOCK_QUEUE);
}

static bool clock_is_the_programs(void)
{
    return probe.options.clock != os_now_ns;
}

static int64_t shut_down_so_far_ns(void)
{
    os_lock(LOCK_QUEUE);
    int64_t stretch_ns = ns_of(clock_now() - shut_down.since), sum_ns = shut_down.sum_ns;
    bool has_delay = shut_down.whose == &latest_times && !clock_is_the_programs();
    uint64_t delayed_ns = shut_down.delayed_ns;
    os_unlock(LOCK_QUEUE);

    times_read();
    if (has_delay && latest_times.known)
        stretch_ns -= (int64_t)(latest_times.delayed_ns - delayed_ns);
    return sum_ns + (stretch_ns > 0 ? stretch_ns : 0);
}

/* Each report replaces the one before, since any may be the last that the process gets to make. */
static void shut_down_report(int64_t sum_ns)
{
    tell_runner_of_time("shutdown", sum_ns);
    times_read();
    shut_down_count_from_now(sum_ns);
}

static void shut_down_update(void)
{
    if (!LOAD(shut_down.timed))
        return;
    struct os_guard guard = os_guard_begin();
    shut_down_report(shut_down_so_far_ns());
    os_guard_end(guard);
}

#endif
