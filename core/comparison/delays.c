/* Time in which the frame's thread was ready to run and had no core. In a program with other
 * threads at work it may be their doing, and counts in full. In one without, it is the machine's.
 * Then it is taken off the frames, unless they wait for something: a wait shrinks by as much as the
 * thread was delayed, and so does any change in it. */
#include "core/comparison/members.h"

#include "core/stats/sample.h"

/* Of a frame's time. Below it, waiting and other threads' work count as none. */
#define NEGLIGIBLE_SHARE 0.01

/* Of a run's time. Delays beyond it reach most frames. */
#define HEAVY_DELAY_SHARE 0.2

static double total_ns(const struct run *run, const int64_t *times_ns)
{
    double sum = 0;
    for (size_t frame = 1; frame < run->frame_count; frame++)
        sum += (double)times_ns[frame];
    return sum;
}

static bool works_on_one_thread(const struct run *run)
{
    return run->cpu_ns && run->main_cpu_ns && run->delay_ns &&
           total_ns(run, run->cpu_ns) <= (1 + NEGLIGIBLE_SHARE) * total_ns(run, run->main_cpu_ns);
}

static bool delays_are_the_machines(const struct analysis *analysis)
{
    const struct side *base = &analysis->input->base, *head = &analysis->input->head;
    for (size_t pair = 0; analysis->schedule == SCHEDULE_LOCKSTEP && pair < base->run_count; pair++)
        if (!works_on_one_thread(&base->runs[pair]) || !works_on_one_thread(&head->runs[pair]))
            return false;
    return analysis->schedule == SCHEDULE_LOCKSTEP && base->run_count > 0;
}

static double delay_share(const struct run *run)
{
    return total_ns(run, run->delay_ns) / total_ns(run, run->frame_ns);
}

static double median_share(struct arena *arena, const struct side *side,
                           double (*share_of)(const struct run *))
{
    double *shares = arena_array(arena, double, side->run_count);
    for (size_t i = 0; i < side->run_count; i++)
        shares[i] = share_of(&side->runs[i]);
    return sample_median(shares, side->run_count);
}

static bool waits(struct arena *arena, const struct side *side)
{
    return median_share(arena, side, run_waiting_share) > NEGLIGIBLE_SHARE;
}

/* Under heavy delays a GPU has mostly finished by the time that it is asked. The typical frame then
 * shows no wait, but the run as a whole still does. */
static double total_waiting_share(const struct run *run)
{
    double undelayed_ns = total_ns(run, run->frame_ns) - total_ns(run, run->delay_ns);
    return 1 - total_ns(run, run->main_cpu_ns) / undelayed_ns;
}

/* What only head waits for stays in its frames, and can fail it. */
bool analysis_can_discount_delays(const struct analysis *analysis)
{
    return delays_are_the_machines(analysis) && !analysis->policy->gate &&
           !waits(analysis->arena, &analysis->input->base);
}

void caveats_of_delays(const struct analysis *analysis)
{
    const struct side *head = &analysis->input->head;
    if (!delays_are_the_machines(analysis) ||
        (!waits(analysis->arena, head) &&
         median_share(analysis->arena, head, total_waiting_share) <= NEGLIGIBLE_SHARE))
        return;
    double share = median_share(analysis->arena, head, delay_share);
    if (share > HEAVY_DELAY_SHARE)
        caveats_add(analysis->arena, analysis->caveats, CAVEAT_DELAYS_HIDE_WAITS,
                    "The program had no core for %.0f%% of its time, which can hide a change in "
                    "what it waits for, such as a GPU.",
                    100 * share);
}
