/* The second step, for the frame's time: a table of figures, each of which turns a run or a pair of
 * runs into one number. The mean is what "slower" means. The others estimate it more sharply, or
 * put back something that it leaves out. */
#include "core/comparison/early.h"

#include "core/run/path.h"
#include "core/run/sections.h"
#include "core/stats/sample.h"

#include <math.h>

/* A thread that loses its core waits for a whole time slice, and that lands well beyond this. */
#define DISTURBED_FACTOR 1.5

/* Runs this long average out the machine's noise, so pairs of equal programs differ by little more
 * than layout can cause. A change beyond that needs the first pairs only to agree on it. */
#define LONG_RUN_MS 10000
#define GROSS_RISK 0.01

typedef double reducer(const struct selection *selection, const struct selected_side *side,
                       size_t run);

/* The logarithms of each run's figure, and of a stored one; NULL unless every run has it. */
static double *reduce(const struct selection *selection, reducer *figure_of, size_t stored_figure)
{
    const struct comparison_input *input = selection->input;
    const double *history =
        selection->history_ms
            ? selection->history_ms
            : figures_column(selection->arena, input->history, input->history_count, stored_figure);
    double *values = values_of(selection, NULL, NULL, history);
    for (size_t i = 0; i < selection->base.count + selection->head.count; i++) {
        size_t run = i;
        const struct selected_side *side = values_side(selection, &run);
        values[i] = figure_of(selection, side, run);
        if (isnan(values[i]))
            return NULL;
    }
    return values_log(selection, values);
}

static double mean_ms(const struct selection *selection, const struct selected_side *side,
                      size_t run)
{
    (void)selection;
    return side->turns_factor[run] *
           sample_mean_present(side->counted_ms[run], side->runs[run].frame_count);
}

/* A busy neighbour only ever adds time, so a run's quicker frames say most about the program.
 * History is kept as medians, and a stored baseline has to be measured as its history was. */
static double quick_frame_ms(const struct selection *selection, const struct selected_side *side,
                             size_t run)
{
    return sample_quantile(side->counted_ms[run], side->runs[run].frame_count,
                           selection->schedule == SCHEDULE_STORED ? 0.5 : 0.25);
}

/* Delays are not the machine's if head has more of them, as behind a process that it started. */
static double with_delays_ms(const struct selection *selection, const struct selected_side *side,
                             size_t run)
{
    const struct run *of = &side->runs[run];
    return selection->discounts_delays
               ? side->turns_factor[run] *
                     run_counted_mean_ms(of, of->frame_ns, side->counted_ms[run])
               : NAN;
}

static double frames_after_warmup(const struct selection *selection, const struct run *run)
{
    return (double)run_measured_frames(run, selection->range);
}

/* Frames that were cut automatically are still frames that players see, all but that of
 * the start-up. Sections judge their own. */
static double with_warmup_ms(const struct selection *selection, const struct selected_side *side,
                             size_t run)
{
    size_t cut = selection->range.warmup, first = selection->startup_frames;
    if (selection->policy->warmup != WARMUP_AUTO || cut <= first || selection->range.sections)
        return NAN;
    double frames = frames_after_warmup(selection, &side->runs[run]), early = (double)(cut - first);
    return (frames * mean_ms(selection, side, run) +
            early * sample_mean(side->ms[run] + first, cut - first)) /
           (frames + early);
}

/* Work that is queued and never waited for shows nowhere else. */
static double with_shutdown_ms(const struct selection *selection, const struct selected_side *side,
                               size_t run)
{
    double shutdown_ms = selection->policy->gate ? NAN : side->summary.runs[run].shutdown_ms;
    return mean_ms(selection, side, run) +
           shutdown_ms / frames_after_warmup(selection, &side->runs[run]);
}

/* ---- Frame against frame, in pairs ----------------------------------------------------------- */

static size_t shared_frames(const struct selection *selection)
{
    return MIN(selection->range.end, selection->head.runs->frame_count);
}

/* log(head / base); NaN for a frame that does not count. */
static double log_ratio(const struct selection *selection, size_t pair, size_t frame)
{
    return log_time(selection->head.counted_ms[pair][frame]) -
           log_time(selection->base.counted_ms[pair][frame]);
}

static double *typical_ratios(const struct selection *selection)
{
    size_t pairs = selection->head.count, frames = shared_frames(selection);
    double *logs = values_new(selection), *ratios = arena_array(selection->arena, double, frames);
    for (size_t pair = 0; pair < pairs; pair++) {
        for (size_t frame = 0; frame < frames; frame++)
            ratios[frame] = log_ratio(selection, pair, frame);
        logs[pairs + pair] = sample_median(ratios, frames);
    }
    return logs;
}

static double **copy_counted(struct arena *arena, const struct selected_side *side)
{
    double **copy = arena_array(arena, double *, side->count);
    for (size_t run = 0; run < side->count; run++)
        copy[run] =
            arena_copy(arena, side->counted_ms[run], side->runs[run].frame_count * sizeof **copy);
    return copy;
}

/* What two thirds of the pairs show, give or take half of a disturbance; otherwise no change. */
static double agreed_ratio(const double *ratios, size_t pairs)
{
    double median = sample_median(ratios, pairs), votes = 0;
    for (size_t pair = 0; pair < pairs; pair++)
        if (!isnan(ratios[pair]))
            votes += fabs(ratios[pair] - median) < log(DISTURBED_FACTOR) / 2 ? 1 : -2;
    return votes >= 0 ? median : 0;
}

/* When the system preempts one side, that frame's ratio lands far from its pair's typical one,
 * and from what the other pairs show for it. A change that most pairs agree on is kept, however
 * large, and so is every frame of a pair that would be left with none. */
struct selection figures_filter(const struct selection *selection)
{
    struct selection filtered = *selection;
    filtered.is_filtered = true;
    double **base = filtered.base.counted_ms = copy_counted(selection->arena, &selection->base);
    double **head = filtered.head.counted_ms = copy_counted(selection->arena, &selection->head);

    size_t pairs = selection->head.count, frames = shared_frames(selection);
    const double *typical = typical_ratios(selection) + pairs;
    double *ratios = values_new(selection);
    for (size_t frame = 0; frame < frames; frame++) {
        for (size_t pair = 0; pair < pairs; pair++)
            ratios[pair] = log_ratio(selection, pair, frame) - typical[pair];
        double agreed = agreed_ratio(ratios, pairs);
        for (size_t pair = 0; pair < pairs; pair++)
            if (fabs(ratios[pair] - agreed) >= log(DISTURBED_FACTOR))
                base[pair][frame] = head[pair][frame] = NAN;
    }
    for (size_t pair = 0; pair < pairs; pair++) {
        if (isnan(sample_mean_present(base[pair], frames) +
                  sample_mean_present(head[pair], frames))) {
            base[pair] = selection->base.counted_ms[pair];
            head[pair] = selection->head.counted_ms[pair];
        }
    }
    return filtered;
}

/* ---- The table ------------------------------------------------------------------------------- */

double compare_run_ms(const struct run *run)
{
    double sum_ms = 0;
    for (size_t frame = 1; frame < run->frame_count; frame++)
        sum_ms += (double)run->frame_ns[frame] / NS_PER_MS;
    for (const struct run_section *one = run->sections; one < run->sections + run->section_count;
         one++)
        if (one->first_frame > 0 && one->first_frame < run->frame_count)
            sum_ms -= (double)one->ns / NS_PER_MS;
    return sum_ms;
}

bool compare_look_is_due(const struct comparison_input *input)
{
    size_t pairs = input->head.run_count;
    if (pairs == 0 || pairs % 2)
        return false;
    if (!early_is_now(input))
        return compare_next_look(pairs - 1) == pairs;
    return early_looks_apply(input) || (input->schedule == SCHEDULE_LOCKSTEP &&
                                        compare_run_ms(input->base.runs) >= LONG_RUN_MS);
}

static void fail_gross_rise_early(const struct selection *selection, const double *logs,
                                  struct metric *typical)
{
    if (!early_is_now(selection->input) || compare_run_ms(selection->base.runs) < LONG_RUN_MS)
        return;
    struct metric gross =
        metric_of(selection, logs, selection->threshold_pct, GROSS_RISK / selection->risk_parts);
    if (gross.movement == MOVEMENT_ROSE &&
        gross.percent.change >= selection->threshold_pct + LAYOUT_REACH_PCT)
        *typical = gross;
}

/* -1, 0 or 1, as one figure's change looks smaller than the other's, like it, or larger. */
static int compare_changes(const struct selection *selection, const double *logs,
                           const double *other)
{
    struct estimate excess = values_change(selection, values_add(selection, logs, -1, other));
    double least = fmax(estimate_margin(excess, SUSPICION_RISK), selection->threshold_pct / 1000);
    return (excess.value > least) - (excess.value < -least);
}

void figures_of_frames(const struct selection *selection, const struct selection *filtered,
                       struct metric metrics[METRIC_COUNT])
{
    bool in_lockstep = filtered && selection->schedule == SCHEDULE_LOCKSTEP;
    const size_t mean = FIGURE(mean_ms);
    const struct {
        const double *logs;
        enum risk_share risk;
    } rows[METRIC_COUNT] = {
        [METRIC_MEAN] = { reduce(selection, mean_ms, mean), RISK_MEAN },
        [METRIC_TYPICAL] = { in_lockstep ? typical_ratios(selection)
                                         : reduce(selection, quick_frame_ms, FIGURE(median_ms)),
                             RISK_TYPICAL },
        [METRIC_FILTERED] = { filtered ? reduce(filtered, mean_ms, mean) : NULL, RISK_FILTERED },
        [METRIC_WITH_DELAYS] = { reduce(selection, with_delays_ms, mean), RISK_WITH_DELAYS },
        [METRIC_WITH_WARMUP] = { reduce(selection, with_warmup_ms, mean), RISK_WITHHOLD },
        [METRIC_WITH_SHUTDOWN] = { reduce(selection, with_shutdown_ms, mean), RISK_WITHHOLD },
    };
    for (enum metric_name name = 0; name < METRIC_COUNT; name++) {
        if (!rows[name].logs)
            continue;
        metrics[name] =
            metric_with_expected(selection, rows[name].logs, early_expected(selection, name),
                                 selection->threshold_pct, metric_risk(selection, rows[name].risk));
        if (name == METRIC_TYPICAL && in_lockstep)
            fail_gross_rise_early(selection, rows[name].logs, &metrics[name]);
        metrics[name].against_mean =
            compare_changes(selection, rows[name].logs, rows[METRIC_MEAN].logs);
    }
}

double figures_mean_ms(const struct selection *selection, const struct selected_side *side)
{
    double *means = values_new(selection);
    for (size_t run = 0; run < side->count; run++)
        means[run] = mean_ms(selection, side, run);
    return sample_median(means, side->count);
}

struct metric figures_change(const struct selection *selection, size_t figure, double threshold_pct,
                             double fail_risk)
{
    const double *values = values_of_figure(selection, figure);
    return values ? metric_of(selection, values_log(selection, values), threshold_pct, fail_risk)
                  : (struct metric){ 0 };
}

double *figures_of_loading(const struct selection *selection, const char *name)
{
    const struct loading_summary *base = summary_find_loading(&selection->base.whole, name);
    const struct loading_summary *head = summary_find_loading(&selection->head.whole, name);
    if (!base || !head ||
        isnan(sample_mean(base->ms, selection->base.count) +
              sample_mean(head->ms, selection->head.count)))
        return NULL;
    const struct block_history *stored = selection_block_history(
        selection, (struct block_name){ LOADING_ROLE, path_join(selection->arena, NULL, name) });
    return values_of(selection, base->ms, head->ms, stored ? stored->self_ms : NULL);
}

struct loading_changes loading_changes_of(const struct selection *selection, bool compared)
{
    const struct summary *head = &selection->head.whole;
    struct loading_changes changes = { 0 };
    for (size_t i = 0; i < head->loading_count; i++) {
        struct loading_change change = { head->loadings[i].name, NAN,
                                         .head_ms =
                                             sample_median(head->loadings[i].ms, head->run_count) };
        const double *values = compared ? figures_of_loading(selection, change.name) : NULL;
        if (values) {
            change.metric =
                metric_of(selection, values_log(selection, values), selection->threshold_pct,
                          metric_risk(selection, RISK_WITHHOLD) / (double)head->loading_count);
            change.base_ms = values_base(selection, values);
            change.head_ms = change.base_ms * (1 + change.metric.percent.change / 100);
        } else {
            change.metric =
                (struct metric){ .percent = { NAN, NAN, NAN }, .movement = MOVEMENT_UNCLEAR };
        }
        *arena_push(selection->arena, changes.items, changes.count) = change;
    }
    return changes;
}
