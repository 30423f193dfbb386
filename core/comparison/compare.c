#include "core/comparison/compare.h"

#include "core/comparison/early.h"

#include <math.h>

static double over_budget_pct(const struct selection *selection, const struct selected_side *side)
{
    double over = 0, all = 0;
    struct frame_range whole = frame_range_whole(selection->arena, selection->range);
    for (size_t i = 0; selection->policy->budget_ms > 0 && i < side->count; i++) {
        const double *ms = run_counted_ms(selection->arena, &side->runs[i], whole);
        for (size_t frame = 0; frame < side->runs[i].frame_count; frame++) {
            over += ms[frame] > selection->policy->budget_ms;
            all += !isnan(ms[frame]);
        }
    }
    return all > 0 ? 100 * over / all : NAN;
}

static struct side_figures side_figures_of(const struct selection *selection,
                                           const struct selected_side *side)
{
    if (side->count == 0)
        return (struct side_figures){ 0 };
    return (struct side_figures){
        .commit = side->given->commit,
        .runs = side->count,
        .frames = side->runs->frame_count,
        .checksum = side->runs->checksum,
        .checksum_steady = side_checksum(side) != NULL,
        .build = side->runs->build,
        .machine = side->runs->machine,
        .frame = side->whole.frame,
        .over_budget_pct = over_budget_pct(selection, side),
    };
}

/* A filter never passes a change, so its sharper estimate is shown only for a rise or where no
 * pass is asked for, and only if the mean agrees with it. */
static bool shows_filtered(const struct selection *selection, const struct metric *metrics)
{
    bool rose = metrics[METRIC_FILTERED].movement == MOVEMENT_ROSE ||
                metrics[METRIC_TYPICAL].movement == MOVEMENT_ROSE;
    return metrics[METRIC_FILTERED].measured && metrics[METRIC_FILTERED].against_mean == 0 &&
           (rose || selection->input->two_sided);
}

static struct frame_change frame_change_of(const struct selection *shown,
                                           const struct metric *metrics)
{
    struct frame_change frame = {
        .base_ms = figures_mean_ms(shown, &shown->base),
        .percent = metrics[shown->is_filtered ? METRIC_FILTERED : METRIC_MEAN].percent,
        .undisturbed = shown->is_filtered,
        .detectable_pct =
            fmin(metrics[METRIC_TYPICAL].detectable_pct, metrics[METRIC_MEAN].detectable_pct),
    };
    frame.head_ms = frame.base_ms > 0 ? frame.base_ms * (1 + frame.percent.change / 100)
                                      : figures_mean_ms(shown, &shown->head);
    if (frame.base_ms == 0 && frame.percent.change != 0)
        frame.percent = (struct interval){ NAN, NAN, NAN };
    return frame;
}

/* Stored summaries have the blocks of whole runs, so only the whole can judge outlines' work. */
static bool shows_its_work(const struct selection *selection)
{
    return !selection->section || selection->schedule != SCHEDULE_STORED ||
           selection->base.runs->block_count > 0;
}

static void compare_sides(const struct selection *selection, struct comparison *comparison)
{
    struct metric *metrics = comparison->metrics;
    bool can_filter = schedule_is_paired(selection->schedule) && selection->aligned;
    const struct selection filtered = can_filter ? figures_filter(selection) : *selection;
    double **times_ms = arena_array(selection->arena, double *, values_count(selection));
    for (size_t i = 0, run = 0; i < selection->base.count + selection->head.count; run = ++i) {
        const struct selected_side *side = values_side(selection, &run);
        times_ms[i] = side->ms[run];
    }

    figures_of_frames(selection, can_filter ? &filtered : NULL, metrics);
    metrics[METRIC_STALLS] = stalls_of(selection, times_ms, 0, 0.75, &comparison->stalls);
    if (shows_its_work(selection))
        work_of(selection, comparison);
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
        comparison->figures[figure] = figures_change(selection, figure, selection->threshold_pct,
                                                     metric_risk(selection, RISK_WITHHOLD));
    metrics[METRIC_CPU] = comparison->figures[FIGURE(cpu_ms)];
    comparison->spread = early_spread_of(selection, comparison);
    decide_metrics(selection, metrics);

    const struct selection *shown = shows_filtered(selection, metrics) ? &filtered : selection;
    comparison->frame = frame_change_of(shown, metrics);
    comparison->warmup = warmup_change_of(selection, comparison->figures[FIGURE(warmup_ms)]);
    comparison->counters = counter_changes_of(selection);
    block_changes_of(shown, &comparison->blocks);
    stalls_find_blocks(selection, &comparison->stalls, &comparison->blocks);
    for (size_t i = 0; i < comparison->stalls.example_count; i++)
        comparison->stalls.examples[i].frame += comparison->first_frame;
    caveats_of_evidence(selection);
    if (!selection->section)
        caveats_of_runs(selection);
    caveats_of_inferred_frames(selection, &comparison->counters);
    if (metrics[METRIC_STALLS].movement != MOVEMENT_ROSE &&
        (metrics[METRIC_TYPICAL].movement == MOVEMENT_ROSE ||
         metrics[METRIC_MEAN].movement == MOVEMENT_ROSE))
        caveats_of_layout(selection, fmax(comparison->frame.percent.change,
                                          metrics[METRIC_TYPICAL].percent.change));
}

static size_t shared_frames_of(const struct selection *selection)
{
    if (!frame_range_is_cut(selection->range))
        return 0;
    size_t frames = selection->range.end;
    for (size_t i = 0; i < selection->base.count + selection->head.count; i++)
        frames = MIN(frames, values_run(selection, i)->frame_count);
    return frames;
}

/* The whole, or one section. `mismatch` is the whole's, which holds for its sections too. */
static void compare_selected(const struct selection *selected, const struct comparison *alone,
                             struct mismatch mismatch, struct comparison *comparison)
{
    const struct selection informed = early_select(selected, alone), *selection = &informed;
    const struct comparison_input *input = selection->input;
    const struct policy *policy = &input->policy;
    if (selection->section && !mismatch.reason)
        mismatch = gates_mismatch(selection);
    *comparison = (struct comparison){
        .engine = COMPARISON_ENGINE,
        .benchmark = input->benchmark,
        .variant = input->variant,
        .schedule = selection->schedule,
        .threshold_pct = selection->threshold_pct,
        .budget_ms = policy->budget_ms > 0 ? policy->budget_ms : NAN,
        .gate = policy->gate,
        .section = selection->section,
        .first_frame = selection->head.runs->first_frame,
        .warmup_frames = selection->range.warmup,
        .measured_frames = run_measured_frames(selection->head.runs, selection->range),
        .shared_frames = shared_frames_of(selection),
        .base = side_figures_of(selection, &selection->base),
        .head = side_figures_of(selection, &selection->head),
        .remembered_pairs = input->early ? input->early->remembered_pairs : 0,
        .compared = selection->base.count && !mismatch.reason,
        .frame = { NAN, NAN, { NAN, NAN, NAN }, .detectable_pct = NAN },
    };
    if (!selection->section) {
        caveats_append(selection->arena, selection->caveats, input->caveats.items,
                       input->caveats.count);
        caveats_of_notes(selection);
        comparison->profile_is_stale = caveats_of_builds(selection);
        comparison->loadings = loading_changes_of(selection, comparison->compared);
    }
    if (comparison->compared)
        compare_sides(selection, comparison);
    else
        comparison->largest_blocks = largest_blocks_of(selection);
    comparison->rules = rule_results_of(selection, comparison->compared);
    comparison->caveats = *selection->caveats;
    decide(selection, comparison, mismatch);
}

bool comparison_make(struct arena *arena, const struct comparison_input *input,
                     struct comparison *comparison, struct error *err)
{
    struct selection selection;
    struct caveats caveats = { 0 };
    const struct comparison *alone;
    if (!selection_make(&selection, arena, input, &caveats, err) ||
        !early_compare_solo_runs(arena, input, &alone, err))
        return false;

    struct mismatch mismatch = sides_mismatch(&selection);
    compare_selected(&selection, alone, mismatch, comparison);
    for (size_t i = 0; i < selection.section_count; i++)
        compare_selected(&selection.sections[i], alone, mismatch,
                         arena_push(arena, comparison->sections, comparison->section_count));
    if (comparison->section_count)
        decide_sections(arena, comparison);
    if (comparison->profile_is_stale)
        decide_stale_profile(arena, &comparison->decision);
    comparison_explain(comparison, input->explanation);
    return true;
}
