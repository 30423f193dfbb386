#include "core/comparison/compare.h"

#include "core/comparison/members.h"

#include <math.h>

static double over_budget_pct(const struct analysis *analysis, const struct analysed_side *side)
{
    if (analysis->policy->budget_ms == 0)
        return NAN;
    double over = 0;
    double all = 0;
    for (const struct run *run = side->runs; run < side->runs + side->count; run++) {
        for (size_t frame = analysis->warmup; frame < run->frame_count; frame++)
            over += (double)run->frame_ns[frame] / NS_PER_MS > analysis->policy->budget_ms;
        all += (double)(run->frame_count - analysis->warmup);
    }
    return 100 * over / all;
}

static struct side_figures side_figures_of(const struct analysis *analysis,
                                           const struct analysed_side *side)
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
        .over_budget_pct = over_budget_pct(analysis, side),
    };
}

static void compare_sides(struct analysis *analysis, struct comparison *comparison)
{
    const struct frame_change *frame = &comparison->frame;
    comparison->frame = frame_change_of(analysis);
    comparison->hitches = hitch_changes_of(analysis);
    caveats_of_runs(analysis);
    caveats_of_delays(analysis);

    /* If head hitches more, the frames that were set aside may be the program's own doing. */
    if (comparison->hitches.rate.movement == MOVEMENT_ROSE)
        analysis->undisturbed = NULL;
    else if (frame->typical.movement == MOVEMENT_ROSE || frame->mean.movement == MOVEMENT_ROSE)
        caveats_of_layout(analysis,
                          fmax(frame->mean.percent.change, frame->typical.percent.change));

    comparison->cap = cap_change_of(analysis, &comparison->frame.cpu);
    comparison->memory = memory_change_of(analysis);
    comparison->warmup = warmup_change_of(analysis);
    comparison->blocks = block_changes_of(analysis);
    comparison->counters = counter_changes_of(analysis);
}

bool comparison_make(struct arena *arena, const struct comparison_input *input,
                     struct comparison *comparison, struct error *err)
{
    struct analysis analysis;
    struct caveats caveats = { 0 };
    if (!analysis_open(&analysis, arena, input, &caveats, err))
        return false;

    const struct policy *policy = &input->policy;
    struct mismatch mismatch =
        analysis.base.count ? sides_mismatch(&analysis) : (struct mismatch){ 0 };
    *comparison = (struct comparison){
        .engine = COMPARISON_ENGINE,
        .benchmark = input->benchmark,
        .variant = input->variant,
        .schedule = analysis.schedule,
        .threshold_pct = analysis.threshold_pct,
        .budget_ms = policy->budget_ms > 0 ? policy->budget_ms : NAN,
        .gate = policy->gate,
        .explanation = input->explanation,
        .warmup_frames = analysis.warmup,
        .shared_frames = analysis.end == SIZE_MAX ? 0 : analysis.end,
        .base = side_figures_of(&analysis, &analysis.base),
        .head = side_figures_of(&analysis, &analysis.head),
        .compared = analysis.base.count && !mismatch.reason,
        .frame = { .base_ms = NAN,
                   .head_ms = NAN,
                   .percent = { NAN, NAN, NAN },
                   .detectable_pct = NAN },
    };
    caveats_append(arena, &caveats, input->caveats.items, input->caveats.count);
    caveats_of_notes(&analysis);
    comparison->profile_is_stale = caveats_of_builds(&analysis);
    if (comparison->compared)
        compare_sides(&analysis, comparison);
    else
        comparison->largest_blocks = largest_blocks_of(&analysis);
    comparison->rules = rule_results_of(&analysis, comparison->compared);
    comparison->caveats = caveats;
    decide(arena, comparison, input, mismatch);
    return true;
}
