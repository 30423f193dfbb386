/* Time in which the frame's thread was ready to run and had no core. In a program with other
 * threads at work it may be their doing, and counts in full. In one without, it is the machine's.
 * Then it is taken off the frames, unless they wait for something: a wait shrinks by as much as the
 * thread was delayed, and so does any change in it. */
#include "core/comparison/selection.h"

#include "core/stats/sample.h"

/* Of a run's time. Delays beyond it reach most frames. */
#define OVERLOADED_SHARE 0.2

/* The clocks of a frame are not read at one instant, so some frames seem to sleep a little. A
 * thread that has lost its core reads them with cold caches, and so further apart. */
#define LEAST_SLEEP_MS 0.01
#define LEAST_SLEEP_AFTER_DELAY_MS 0.05
#define LEAST_SLEEPING_FRAMES 0.05

/* The shares of a side's median run. */
struct usage {
    double delayed;  /* of its time */
    double others;   /* other threads' CPU time, over that of the frame's thread */
    double sleeping; /* of its frames */
};

static double sleeping_share(const struct run *run, const double *counted_ms)
{
    double sleeping = 0, count = 0;
    for (size_t frame = 0; frame < run->frame_count; frame++) {
        double ms = run_undelayed_ms(run, frame);
        double slept_ms = ms - (double)run->main_cpu_ns[frame] / NS_PER_MS;
        bool was_delayed = (double)run->delay_ns[frame] / NS_PER_MS > LEAST_SLEEP_AFTER_DELAY_MS;
        double least_ms = was_delayed ? LEAST_SLEEP_AFTER_DELAY_MS : LEAST_SLEEP_MS;
        count += counted_ms[frame] >= 0;
        sleeping += counted_ms[frame] >= 0 && slept_ms > MAX(NEGLIGIBLE_SHARE * ms, least_ms);
    }
    return sleeping / count;
}

/* False unless every run has recorded what that takes. */
static bool measure_usage(const struct selection *selection, const struct selected_side *side,
                          struct usage *usage)
{
    double delayed[SUBMISSION_MAX_RUNS], others[SUBMISSION_MAX_RUNS], sleeping[SUBMISSION_MAX_RUNS];
    size_t count = MIN(side->count, SUBMISSION_MAX_RUNS);
    for (size_t i = 0; i < count; i++) {
        const struct run *run = &side->runs[i];
        if (!run->cpu_ns || !run->main_cpu_ns || !run->delay_ns)
            return false;
        struct arena scratch = { 0 };
        const double *counted = run_counted_ms(&scratch, run, selection->range);
        delayed[i] = run_counted_mean_ms(run, run->delay_ns, counted) /
                     run_counted_mean_ms(run, run->frame_ns, counted);
        others[i] = run_counted_mean_ms(run, run->cpu_ns, counted) /
                        run_counted_mean_ms(run, run->main_cpu_ns, counted) -
                    1;
        sleeping[i] = sleeping_share(run, counted);
        arena_free(&scratch);
    }
    *usage = (struct usage){ sample_median(delayed, count), sample_median(others, count),
                             sample_median(sleeping, count) };
    return true;
}

bool select_delays(const struct selection *selection)
{
    struct usage base, head;
    if (selection->schedule == SCHEDULE_STORED || /* whose history keeps them in */
        !measure_usage(selection, &selection->base, &base) ||
        !measure_usage(selection, &selection->head, &head))
        return false;

    bool has_threads = MAX(base.others, head.others) > NEGLIGIBLE_SHARE;
    bool waits = MAX(base.sleeping, head.sleeping) > LEAST_SLEEPING_FRAMES;
    double delayed_pct = 100 * MIN(head.delayed, 1);
    if (head.delayed > OVERLOADED_SHARE && has_threads)
        caveats_add(selection->arena, selection->caveats, CAVEAT_CONTENDED,
                    "The machine is overloaded: the frame's thread had no core for %.0f%% of its "
                    "time, which makes small changes hard to see.",
                    delayed_pct);
    else if (head.delayed > OVERLOADED_SHARE && waits)
        caveats_add(selection->arena, selection->caveats, CAVEAT_DELAYS_HIDE_WAITS,
                    "The program had no core for %.0f%% of its time, which can hide a change in "
                    "what it waits for, such as a GPU.",
                    delayed_pct);

    /* What only head waits for stays in its frames, and can fail it. */
    return !has_threads && !selection->policy->gate && base.sleeping <= LEAST_SLEEPING_FRAMES;
}
