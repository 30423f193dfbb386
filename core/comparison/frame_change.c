#include "core/comparison/members.h"

#include "core/comparison/disturbance.h"
#include "core/comparison/metric.h"
#include "core/stats/sample.h"

#include <math.h>

/* Runs this long average out the machine's noise, so pairs of equal programs differ by little more
 * than layout can cause. A change beyond that needs the first pairs only to agree on it. */
#define LONG_RUN_MS 10000
#define GROSS_RISK 0.01

/* One value per run of each side. */
struct per_run {
    double *base, *head;
};

static struct metric mean_of_all_frames(const struct analysis *analysis, double fail_risk)
{
    return metric_of_time(analysis,
                          log_figures(analysis->arena, analysis->base.gated.runs,
                                      analysis->base.count, FIGURE(mean_ms)),
                          log_figures(analysis->arena, analysis->head.gated.runs,
                                      analysis->head.count, FIGURE(mean_ms)),
                          analysis_history_log_means(analysis), fail_risk);
}

/* A busy neighbour only ever adds time, so a run's quicker frames say most about the program.
 * History is kept as medians, and a stored baseline has to be measured as its history was. */
static double *typical_of_each_run(const struct analysis *analysis,
                                   const struct analysed_side *side)
{
    double share = analysis->schedule == SCHEDULE_STORED ? 0.5 : 0.25;
    double *logs = arena_array(analysis->arena, double, side->count);
    for (size_t i = 0; i < side->count; i++)
        logs[i] = log_time(sample_quantile(side->timelines[i].ms, side->timelines[i].count, share));
    return logs;
}

static struct frame_change compare_whole_runs(const struct analysis *analysis)
{
    const double *history =
        log_figures(analysis->arena, analysis->history, analysis->history_count, FIGURE(median_ms));
    return (struct frame_change){
        .typical = metric_of_time(analysis, typical_of_each_run(analysis, &analysis->base),
                                  typical_of_each_run(analysis, &analysis->head), history,
                                  analysis->fail_risk),
        .mean = mean_of_all_frames(analysis, analysis->fail_risk),
        .base_ms = analysis->base.gated.frame.mean_ms,
    };
}

/* Each run's mean over some of its frames, from the timelines or else as the frames were. */
static double *means_over(const struct analysis *analysis, const struct analysed_side *side,
                          const struct frame_set *sets, bool with_delays)
{
    double *means = arena_array(analysis->arena, double, side->count);
    for (size_t run = 0; run < side->count; run++) {
        const double *ms =
            with_delays ? side->all_ms[run] + analysis->warmup : side->timelines[run].ms;
        for (size_t frame = 0; frame < side->timelines[run].count; frame++)
            means[run] += sets[run].has[frame] ? ms[frame] : 0;
        means[run] /= (double)sets[run].count;
    }
    return means;
}

static struct metric compare_means(const struct analysis *analysis, struct per_run means,
                                   double fail_risk)
{
    size_t pairs = analysis->head.count;
    return metric_of_time(analysis, log_times(analysis->arena, means.base, pairs),
                          log_times(analysis->arena, means.head, pairs), NULL, fail_risk);
}

static void compare_lockstep_mean(struct analysis *analysis, bool contended,
                                  struct frame_change *frame)
{
    size_t pairs = analysis->head.count;
    struct per_run means = { means_over(analysis, &analysis->base, analysis->undisturbed, false),
                             means_over(analysis, &analysis->head, analysis->undisturbed, false) };
    struct per_run all = { means_over(analysis, &analysis->base, analysis->measured, true),
                           means_over(analysis, &analysis->head, analysis->measured, true) };
    frame->base_ms = sample_median(means.base, pairs);
    frame->mean = compare_means(analysis, means, analysis->fail_risk * (1 - SECOND_TEST_SHARE));

    /* What was set aside may have been the regression: stalls that fall elsewhere in every run, or
     * delays that head causes itself. So the plain mean takes over where it is clearly worse, and
     * withholds a pass where it only looks worse. Where most frames were set aside, it has to agree
     * to a pass. */
    struct metric plain = compare_means(analysis, all, analysis->fail_risk * SECOND_TEST_SHARE);
    bool failed = frame->mean.movement == MOVEMENT_ROSE;
    bool clearly_worse = plain.movement == MOVEMENT_ROSE &&
                         (!failed || plain.percent.low > frame->mean.percent.high);
    bool looks_worse = compare_means(analysis, all, analysis->pass_risk).movement == MOVEMENT_ROSE;
    bool would_pass = !failed && frame->mean.movement != MOVEMENT_UNCLEAR;
    bool unconfirmed = contended && would_pass && plain.movement == MOVEMENT_UNCLEAR;
    if (clearly_worse || (looks_worse && !failed) || unconfirmed) {
        frame->mean = plain;
        frame->base_ms = sample_median(all.base, pairs);
        analysis->undisturbed = analysis->measured;
        analysis->base.removals = analysis->head.removals = NULL;
    }
}

bool compare_runs_are_long(const struct run *run)
{
    double sum_ms = 0;
    for (size_t frame = 1; frame < run->frame_count; frame++)
        sum_ms += (double)run->frame_ns[frame] / NS_PER_MS;
    return sum_ms >= LONG_RUN_MS;
}

static struct metric compare_typical(const struct analysis *analysis, const double *log_ratios)
{
    const double *no_change = arena_array(analysis->arena, double, analysis->base.count);
    if (analysis->input->sequential && analysis->head.count < compare_next_look(0) &&
        compare_runs_are_long(analysis->base.runs)) {
        struct metric gross = metric_of_time(analysis, no_change, log_ratios, NULL, GROSS_RISK);
        if (gross.movement == MOVEMENT_ROSE &&
            gross.percent.change >= analysis->threshold_pct + LAYOUT_REACH_PCT)
            return gross;
    }
    return metric_of_time(analysis, no_change, log_ratios, NULL, analysis->fail_risk);
}

static struct frame_change compare_lockstep(struct analysis *analysis)
{
    analysis_leave_out_turn_ends(analysis);
    struct disturbance disturbance = disturbance_assess(analysis);
    struct frame_change frame = { .typical = compare_typical(analysis, disturbance.typical) };
    compare_lockstep_mean(analysis, disturbance.contended, &frame);
    if (!analysis->policy->gate)
        frame.cpu = metric_of_figure(analysis, FIGURE(cpu_ms), analysis->pass_risk);
    return frame;
}

struct frame_change frame_change_of(struct analysis *analysis)
{
    struct frame_change frame = analysis->schedule == SCHEDULE_LOCKSTEP
                                    ? compare_lockstep(analysis)
                                    : compare_whole_runs(analysis);
    frame.head_ms = frame.base_ms > 0 ? frame.base_ms * (1 + frame.mean.percent.change / 100)
                                      : analysis->head.gated.frame.mean_ms;
    frame.undisturbed = analysis->undisturbed != analysis->measured;
    frame.detectable_pct = fmin(frame.typical.detectable_pct, frame.mean.detectable_pct);

    bool from_zero = frame.base_ms == 0 && frame.mean.percent.change != 0;
    frame.percent = from_zero ? (struct interval){ NAN, NAN, NAN } : frame.mean.percent;
    return frame;
}

struct memory_change memory_change_of(const struct analysis *analysis)
{
    struct metric metric = metric_of_figure(analysis, FIGURE(peak_memory_mib), analysis->fail_risk);
    double base_mib = analysis->base.summary.frame.peak_memory_mib;
    double head_mib = analysis->head.summary.frame.peak_memory_mib;
    metric.percent.change = (head_mib / base_mib - 1) * 100;
    return (struct memory_change){ metric.measured, base_mib, head_mib, metric.percent };
}
