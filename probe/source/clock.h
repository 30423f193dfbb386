/* The run's clock, which can be parked. */
#ifndef PROBE_SOURCE_CLOCK_H
#define PROBE_SOURCE_CLOCK_H

#include "state.h"

HOT int64_t clock_ticks(void)
{
    return probe.uses_tsc ? READ_TSC() : probe.options.clock();
}

/* Reads both clocks at one moment: the best of a few tries, since any one may be preempted. */
static void clock_sample(int64_t *ticks, int64_t *ns)
{
    int64_t narrowest = INT64_MAX;
    for (int i = 0; i < 8; i++) {
        int64_t before = READ_TSC();
        int64_t now_ns = os_now_ns();
        int64_t width = READ_TSC() - before;
        if (width < narrowest) {
            narrowest = width;
            *ticks = before + width / 2;
            *ns = now_ns;
        }
    }
}

/* Returns its name. */
static const char *clock_choose(void)
{
    probe.ticks_per_second = probe.options.ticks_per_second;
    if (probe.options.clock)
        return "own";
    char wanted[16];
    bool refused =
        os_variable("FRAMEGATE_CLOCK", wanted, sizeof wanted) && strcmp(wanted, "monotonic") == 0;
    probe.uses_tsc = !refused && os_trusts_tsc();
    probe.options.clock = os_now_ns;
    probe.ticks_per_second = 1000000000;
    if (!probe.uses_tsc)
        return OS_CLOCK_NAME;

    int64_t first_ticks = 0, first_ns = 0, last_ticks = 0, last_ns = 0;
    clock_sample(&first_ticks, &first_ns);
    os_sleep_ms(2);
    clock_sample(&last_ticks, &last_ns);
    double ticks_per_ns = (double)(last_ticks - first_ticks) / (double)(last_ns - first_ns);
    probe.ticks_per_second = (int64_t)(ticks_per_ns * 1e9);
    return "tsc";
}

static int64_t ticks_of(double ns)
{
    return (int64_t)(ns * (double)probe.ticks_per_second / 1e9);
}

static int64_t ns_of(int64_t ticks)
{
    return (int64_t)((double)ticks * 1e9 / (double)probe.ticks_per_second);
}

/* The run's time, which stands still for every thread while it is parked. Needs LOCK_QUEUE. */
static int64_t clock_now(void)
{
    if (probe.parked)
        return probe.parked_at;
    int64_t now = clock_ticks() - probe.origin;
    return now > 0 ? now : 0;
}

/* Needs LOCK_QUEUE. Sends every thread to that lock at its next call. A time read after this is
 * therefore later than any that a thread has used without it. */
static void epoch_advance(void)
{
    (void)SWAP(probe.epoch, probe.epoch + 1);
}

static void clock_park(void)
{
    os_lock(LOCK_QUEUE);
    epoch_advance();
    probe.parked_at = clock_now();
    probe.parked++;
    os_unlock(LOCK_QUEUE);
}

/* `counted` is how many ticks of the pause are to be in the run's time after all. */
static void clock_resume(int64_t counted)
{
    os_lock(LOCK_QUEUE);
    probe.parked_at += counted;
    probe.parked--;
    probe.origin = clock_ticks() - probe.parked_at;
    os_unlock(LOCK_QUEUE);
}

#endif
