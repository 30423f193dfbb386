#include "core/verdict/times.h"

#include "core/stats/frames.h"
#include "core/stats/sample.h"

#include <math.h>
#include <string.h>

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
    const struct contest *contest = trial->contest;
    const double *history = LOG_FIGURE(trial, contest->history, contest->history_count, median_ms);
    return (struct times){
        .typical =
            metric_of_time(trial, "typical", typical_of_each_run(trial, &trial->base),
                           typical_of_each_run(trial, &trial->head), history, trial->fail_risk),
        .mean = mean_of_all_frames(trial, trial->fail_risk),
        .base_ms = trial->base.gated.frame.mean_ms,
    };
}

/* log(head / base) for each pair and frame. */
static double **log_ratios(const struct trial *trial)
{
    double **ratios = arena_array(trial->arena, double *, trial->head.count);
    for (size_t pair = 0; pair < trial->head.count; pair++) {
        const struct timeline *base = &trial->base.timelines[pair];
        const struct timeline *head = &trial->head.timelines[pair];
        ratios[pair] = arena_array(trial->arena, double, head->count);
        for (size_t frame = 0; frame < head->count; frame++)
            ratios[pair][frame] = log_time(head->ms[frame]) - log_time(base->ms[frame]);
    }
    return ratios;
}

/* A pair whose frames scatter more than the median pair's counts for less. Scatter favours neither
 * side, and quieter pairs get no extra say, so one lucky pair cannot decide. */
static double *weigh_pairs(const struct trial *trial, double *const *ratios)
{
    size_t pairs = trial->head.count;
    double *weights = arena_array(trial->arena, double, pairs);
    for (size_t pair = 0; pair < pairs; pair++)
        weights[pair] = sample_spread(ratios[pair], trial->head.timelines[0].count);

    double usual = sample_median(weights, pairs);
    for (size_t pair = 0; pair < pairs; pair++)
        weights[pair] = usual > 0 && weights[pair] > usual ? usual / weights[pair] : 1;
    return weights;
}

/* What each frame's ratio should be: the overall change, unless three quarters of the pairs agree
 * on something else. Then it is the program's doing, however large. */
static double *expected_ratios(const struct trial *trial, double *const *ratios, double overall)
{
    size_t pairs = trial->head.count;
    size_t frames = trial->head.timelines[0].count;
    double *expected = arena_array(trial->arena, double, frames);
    double *across = arena_array(trial->arena, double, pairs);
    for (size_t frame = 0; frame < frames; frame++) {
        for (size_t pair = 0; pair < pairs; pair++)
            across[pair] = ratios[pair][frame];
        sample_sort(across, pairs);
        double at_least = sorted_quantile(across, pairs, 0.25);
        double at_most = sorted_quantile(across, pairs, 0.75);
        expected[frame] = fmin(fmax(overall, at_least), at_most);
    }
    return expected;
}

/* When the system preempts one side, that frame's ratio lands far from what was expected. */
static struct frame_set find_undisturbed(struct arena *arena, const double *ratios,
                                         const double *expected, size_t frames)
{
    struct frame_set set = { .has = arena_array(arena, bool, frames) };
    for (size_t frame = 0; frame < frames; frame++) {
        set.has[frame] = fabs(ratios[frame] - expected[frame]) < log(HITCH_FACTOR);
        set.count += set.has[frame];
    }

    /* A pair that disagrees nearly throughout is evidence, not a disturbance. */
    if (set.count * 4 < frames)
        set = (struct frame_set){ memset(set.has, true, frames), frames };
    return set;
}

static double undisturbed_mean(const struct timeline *timeline, struct frame_set undisturbed)
{
    double sum = 0;
    for (size_t frame = 0; frame < timeline->count; frame++)
        if (undisturbed.has[frame])
            sum += timeline->ms[frame];
    return sum / (double)undisturbed.count;
}

static void judge_lockstep_mean(struct trial *trial, struct times *times)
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
     * looks worse. */
    struct metric plain = mean_of_all_frames(trial, trial->fail_risk * SECOND_TEST_SHARE);
    bool failed = times->mean.verdict == VERDICT_REGRESSION;
    bool clearly_worse = plain.verdict == VERDICT_REGRESSION &&
                         (!failed || plain.percent.low > times->mean.percent.high);
    bool looks_worse = mean_of_all_frames(trial, trial->pass_risk).verdict == VERDICT_REGRESSION;
    if (clearly_worse || (looks_worse && !failed)) {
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
    size_t pairs = trial->head.count;
    size_t frames = trial->head.timelines[0].count;
    double **ratios = log_ratios(trial);
    struct per_run typical = per_run_new(trial); /* as a change from zero */
    for (size_t pair = 0; pair < pairs; pair++)
        typical.head[pair] = sample_median(ratios[pair], frames);
    trial->weights = weigh_pairs(trial, ratios);

    const double *expected = expected_ratios(trial, ratios, sample_median(typical.head, pairs));
    struct frame_set *undisturbed = arena_array(trial->arena, struct frame_set, pairs);
    for (size_t pair = 0; pair < pairs; pair++)
        undisturbed[pair] = find_undisturbed(trial->arena, ratios[pair], expected, frames);
    trial->undisturbed = undisturbed;

    struct times times = {
        .typical =
            metric_of_time(trial, "typical", typical.base, typical.head, NULL, trial->fail_risk),
    };
    judge_lockstep_mean(trial, &times);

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
