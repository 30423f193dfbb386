#include "core/verdict/times.h"

#include "core/stats/sample.h"
#include "core/verdict/disturbance.h"

#include <math.h>

/* One value per run of each side. */
struct per_run {
    double *base, *head;
};

static struct per_run per_run_new(const struct trial *trial)
{
    return (struct per_run){ arena_array(trial->arena, double, trial->base.count),
                             arena_array(trial->arena, double, trial->head.count) };
}

static struct metric mean_of_all_frames(const struct trial *trial, double fail_risk)
{
    return metric_of_time(trial, "mean",
                          LOG_FIGURE(trial, trial->base.gated.runs, trial->base.count, mean_ms),
                          LOG_FIGURE(trial, trial->head.gated.runs, trial->head.count, mean_ms),
                          trial_history_log_means(trial), fail_risk);
}

/* A busy neighbour only ever adds time, so a run's quicker frames say most about the program.
 * History is kept as medians, and a stored baseline has to be measured as its history was. */
static double *typical_of_each_run(const struct trial *trial, const struct party *party)
{
    double share = trial->schedule == SCHEDULE_STORED ? 0.5 : 0.25;
    double *logs = arena_array(trial->arena, double, party->count);
    for (size_t i = 0; i < party->count; i++)
        logs[i] =
            log_time(sample_quantile(party->timelines[i].ms, party->timelines[i].count, share));
    return logs;
}

static struct times judge_whole_runs(const struct trial *trial)
{
    const struct comparison_input *input = trial->input;
    const double *history = LOG_FIGURE(trial, input->history, input->history_count, median_ms);
    return (struct times){
        .typical =
            metric_of_time(trial, "typical", typical_of_each_run(trial, &trial->base),
                           typical_of_each_run(trial, &trial->head), history, trial->fail_risk),
        .mean = mean_of_all_frames(trial, trial->fail_risk),
        .base_ms = trial->base.gated.frame.mean_ms,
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

static void judge_lockstep_mean(struct trial *trial, bool contended, struct times *times)
{
    size_t pairs = trial->head.count;
    struct per_run means = per_run_new(trial);
    for (size_t pair = 0; pair < pairs; pair++) {
        means.base[pair] = undisturbed_mean(&trial->base.timelines[pair], trial->undisturbed[pair]);
        means.head[pair] = undisturbed_mean(&trial->head.timelines[pair], trial->undisturbed[pair]);
    }
    times->base_ms = sample_median(means.base, pairs);
    times->mean = metric_of_time(trial, "mean", log_times(trial->arena, means.base, pairs),
                                 log_times(trial->arena, means.head, pairs), NULL,
                                 trial->fail_risk * (1 - SECOND_TEST_SHARE));

    /* The frames set aside may have been the regression: stalls that fall elsewhere in every run.
     * So the plain mean takes over where it is clearly worse, and withholds a pass where it only
     * looks worse. Where most frames were set aside, it has to agree to a pass. */
    struct metric plain = mean_of_all_frames(trial, trial->fail_risk * SECOND_TEST_SHARE);
    bool failed = times->mean.verdict == VERDICT_REGRESSION;
    bool clearly_worse = plain.verdict == VERDICT_REGRESSION &&
                         (!failed || plain.percent.low > times->mean.percent.high);
    bool looks_worse = mean_of_all_frames(trial, trial->pass_risk).verdict == VERDICT_REGRESSION;
    bool would_pass = !failed && times->mean.verdict != VERDICT_INCONCLUSIVE;
    bool unconfirmed = contended && would_pass && plain.verdict == VERDICT_INCONCLUSIVE;
    if (clearly_worse || (looks_worse && !failed) || unconfirmed) {
        times->mean = plain;
        times->base_ms = trial->base.gated.frame.mean_ms;
        trial->undisturbed = NULL;
    }
}

static bool sum_cpu(const struct trial *trial, const struct party *party, double *logs)
{
    for (size_t i = 0; i < party->count; i++) {
        const struct run *run = &party->runs[i];
        if (!run->cpu_ns)
            return false;
        double sum_ns = 0;
        for (size_t frame = trial->warmup; frame < run->frame_count; frame++)
            sum_ns += (double)run->cpu_ns[frame];
        logs[i] = log_time(sum_ns / NS_PER_MS);
    }
    return true;
}

static struct times judge_lockstep(struct trial *trial)
{
    struct disturbance disturbance = disturbance_assess(trial);
    const double *no_change = arena_array(trial->arena, double, trial->base.count);
    struct times times = {
        .typical = metric_of_time(trial, "typical", no_change, disturbance.typical, NULL,
                                  trial->fail_risk),
    };
    judge_lockstep_mean(trial, disturbance.contended, &times);

    struct per_run cpu = per_run_new(trial);
    if (!trial->policy->gate && sum_cpu(trial, &trial->base, cpu.base) &&
        sum_cpu(trial, &trial->head, cpu.head))
        times.cpu = metric_of_time(trial, "cpu", cpu.base, cpu.head, NULL, trial->pass_risk);
    return times;
}

struct times times_judge(struct trial *trial)
{
    struct times times =
        trial->schedule == SCHEDULE_LOCKSTEP ? judge_lockstep(trial) : judge_whole_runs(trial);
    times.head_ms = times.base_ms > 0 ? times.base_ms * (1 + times.mean.percent.change / 100)
                                      : trial->head.gated.frame.mean_ms;
    return times;
}
