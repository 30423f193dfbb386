#include "core/comparison/members.h"

#include "core/comparison/disturbance.h"
#include "core/comparison/metric.h"
#include "core/stats/sample.h"

#include <math.h>

/* One value per run of each side. */
struct per_run {
    double *base, *head;
};

static struct per_run per_run_new(const struct analysis *analysis)
{
    return (struct per_run){ arena_array(analysis->arena, double, analysis->base.count),
                             arena_array(analysis->arena, double, analysis->head.count) };
}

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

static double undisturbed_mean(const struct timeline *timeline, struct frame_set undisturbed)
{
    double sum = 0;
    for (size_t frame = 0; frame < timeline->count; frame++)
        if (undisturbed.has[frame])
            sum += timeline->ms[frame];
    return sum / (double)undisturbed.count;
}

static void compare_lockstep_mean(struct analysis *analysis, bool contended,
                                  struct frame_change *frame)
{
    size_t pairs = analysis->head.count;
    struct per_run means = per_run_new(analysis);
    for (size_t pair = 0; pair < pairs; pair++) {
        means.base[pair] =
            undisturbed_mean(&analysis->base.timelines[pair], analysis->undisturbed[pair]);
        means.head[pair] =
            undisturbed_mean(&analysis->head.timelines[pair], analysis->undisturbed[pair]);
    }
    frame->base_ms = sample_median(means.base, pairs);
    frame->mean = metric_of_time(analysis, log_times(analysis->arena, means.base, pairs),
                                 log_times(analysis->arena, means.head, pairs), NULL,
                                 analysis->fail_risk * (1 - SECOND_TEST_SHARE));

    /* The frames set aside may have been the regression: stalls that fall elsewhere in every run.
     * So the plain mean takes over where it is clearly worse, and withholds a pass where it only
     * looks worse. Where most frames were set aside, it has to agree to a pass. */
    struct metric plain = mean_of_all_frames(analysis, analysis->fail_risk * SECOND_TEST_SHARE);
    bool failed = frame->mean.movement == MOVEMENT_ROSE;
    bool clearly_worse = plain.movement == MOVEMENT_ROSE &&
                         (!failed || plain.percent.low > frame->mean.percent.high);
    bool looks_worse = mean_of_all_frames(analysis, analysis->pass_risk).movement == MOVEMENT_ROSE;
    bool would_pass = !failed && frame->mean.movement != MOVEMENT_UNCLEAR;
    bool unconfirmed = contended && would_pass && plain.movement == MOVEMENT_UNCLEAR;
    if (clearly_worse || (looks_worse && !failed) || unconfirmed) {
        frame->mean = plain;
        frame->base_ms = analysis->base.gated.frame.mean_ms;
        analysis->undisturbed = NULL;
    }
}

static struct frame_change compare_lockstep(struct analysis *analysis)
{
    struct disturbance disturbance = disturbance_assess(analysis);
    const double *no_change = arena_array(analysis->arena, double, analysis->base.count);
    struct frame_change frame = {
        .typical =
            metric_of_time(analysis, no_change, disturbance.typical, NULL, analysis->fail_risk),
    };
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
    frame.undisturbed = analysis->undisturbed != NULL;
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
