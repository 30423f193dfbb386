#include "core/comparison/selection.h"

#include "core/base/text.h"
#include "core/comparison/block_times.h"
#include "core/run/gpu.h"
#include "core/run/path.h"
#include "core/run/sections.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Whether the gate, written `path` or `thread:path`, means the block after that many renames. */
static bool is_gate(const struct policy *policy, size_t renames, struct block_name block)
{
    struct arena scratch = { 0 };
    const char *prefix = arena_printf(&scratch, "%s:", block.thread);
    const char *gate = policy->gate;
    if (text_starts_with(gate, prefix) && !text_equal(gate, block.path))
        gate += strlen(prefix);
    bool same = text_equal(renames_apply(&scratch, policy->renames, renames, gate),
                           renames_apply(&scratch, policy->renames, renames, block.path));
    arena_free(&scratch);
    return same;
}

struct gated_block {
    struct block_name name; /* NULL if there is none */
    size_t index;
};

/* The first block of the gate's name or, if there is none, of a name that it was renamed from or
 * to. An outline has no blocks, so its side's summary is searched. */
static struct gated_block find_gate(const struct side *side, const struct run *run,
                                    const struct policy *policy)
{
    const struct summary *summary = run->block_count ? NULL : side->summary;
    const size_t renames[] = { 0, policy->rename_count };
    for (size_t pass = 0; pass < COUNT(renames); pass++) {
        for (size_t i = 0; i < (summary ? summary->block_count : run->block_count); i++) {
            struct block_name name =
                summary ? (struct block_name){ summary->blocks[i].thread, summary->blocks[i].path }
                        : (struct block_name){ run->blocks[i].thread, run->blocks[i].path };
            if (is_gate(policy, renames[pass], name))
                return (struct gated_block){ name, i };
        }
    }
    return (struct gated_block){ 0 };
}

bool side_has_gate(const struct side *side, const struct policy *policy)
{
    for (size_t i = 0; policy->gate && i < side->run_count; i++)
        if (find_gate(side, &side->runs[i], policy).name.path)
            return true;
    return !policy->gate;
}

const char *gate_role(const struct side *side, size_t run, const struct policy *policy)
{
    return find_gate(side, &side->runs[run], policy).name.thread;
}

/* A frame in which the GPU could not be timed gets the time of the latest in which it could, or
 * else of the first. */
static void fill_untimed(int64_t *times_ns, const bool *timed, size_t count)
{
    size_t known = 0;
    while (timed && known + 1 < count && !timed[known])
        known++;
    for (size_t frame = 0; timed && frame < count; frame++) {
        known = timed[frame] ? frame : known;
        times_ns[frame] = times_ns[known];
    }
}

/* In an outline, every frame gets the block's mean over the run. */
static const int64_t *gated_times(const struct selection *selection, const struct side *side,
                                  size_t number)
{
    const struct run *run = &side->runs[number];
    int64_t *times_ns = arena_array(selection->arena, int64_t, run->frame_count);
    struct gated_block gate = find_gate(side, run, selection->policy);
    size_t count = 0;
    if (gate.name.path && run->block_count == 0) {
        double ms = fmax(side->summary->blocks[gate.index].values[BLOCK_TOTAL_MS][number], 0);
        for (size_t frame = 0; frame < run->frame_count; frame++)
            times_ns[frame] = llround(ms * NS_PER_MS);
    } else if (gate.name.path) {
        struct arena scratch = { 0 };
        const struct cell *cells = block_cells(&scratch, &run->blocks[gate.index], &count);
        for (size_t i = 0; i < count; i++)
            times_ns[cells[i].frame] = cells[i].total_ns;
        fill_untimed(times_ns, run_timed_frames(&scratch, run, gate.name.thread), run->frame_count);
        arena_free(&scratch);
    }
    return times_ns;
}

static struct run *gated_runs(const struct selection *selection, const struct side *side)
{
    const char *gate = selection->policy->gate;
    struct run *runs = arena_array(selection->arena, struct run, side->run_count);
    for (size_t i = 0; i < side->run_count; i++) {
        const struct run *run = &side->runs[i];
        runs[i] = run_outline(run);
        if (gate)
            runs[i].frame_ns = gated_times(selection, side, i);
    }
    return runs;
}

static size_t shortest_run(const struct side *side)
{
    size_t shortest = SIZE_MAX;
    for (size_t i = 0; i < side->run_count; i++)
        shortest = MIN(shortest, side->runs[i].frame_count);
    return shortest;
}

/* Base alone says how long the warmup is, or head could have its slow frames cut. A frame of the
 * start-up is cut too; and one that holds a loading even where a number is given. */
static size_t choose_warmup(const struct selection *selection)
{
    const struct comparison_input *input = selection->input;
    const struct selected_side *side = input->base.run_count ? &selection->base : &selection->head;
    if (input->policy.warmup != WARMUP_AUTO)
        return MAX(input->policy.warmup, (size_t)(run_frame_loads(side->runs, 0) ||
                                                  run_frame_loads(input->head.runs, 0)));
    size_t warmup = side->given->summary && !input->policy.gate
                        ? side->given->summary->warmup_frames
                        : summary_detect_warmup(side->gated, side->count);
    size_t last = MIN(shortest_run(&input->base), shortest_run(&input->head)) - 1;
    return MIN(MAX(warmup, selection->startup_frames), last - MIN(input->policy.cooldown, last));
}

/* Outlines have lost their blocks, but the stored summary has what they came to. */
static void borrow_blocks(struct summary *summary, const struct summary *stored)
{
    summary->blocks = stored->blocks;
    summary->block_count = stored->block_count;
    summary->counters = stored->counters;
    summary->counter_count = stored->counter_count;
}

static bool summarise_side(const struct selection *selection, struct selected_side *side,
                           struct error *err)
{
    struct arena *arena = selection->arena;
    struct frame_range range = selection->range, whole = frame_range_whole(arena, range);
    if (!summary_of_range(arena, side->runs, side->count, whole, &side->whole, err))
        return false;
    side->summary = side->whole;
    if (frame_range_is_cut(range) &&
        !summary_of_range(arena, side->runs, side->count, range, &side->summary, err))
        return false;

    const struct summary *stored = side->given->summary;
    side->block_frames = side->summary.runs;
    if (stored && side->summary.block_count + side->summary.counter_count == 0) {
        borrow_blocks(&side->whole, stored);
        borrow_blocks(&side->summary, stored);
        side->block_frames = stored->runs;
    }
    return true;
}

/* Noise only adds time, so a frame's quickest run says most about it. NaN if too few runs count it
 * to trust that. */
static double quickest_ms(const struct selected_side *side, size_t frame)
{
    double ms = NAN;
    size_t runs = 0;
    for (size_t run = 0; run < side->count; run++) {
        ms = fmin(ms, side->counted_ms[run][frame]);
        runs += !isnan(side->counted_ms[run][frame]);
    }
    return runs < 3 ? NAN : ms;
}

static void weigh_turns(const struct selection *selection, struct selected_side *side)
{
    bool has_turns = selection->schedule == SCHEDULE_LOCKSTEP && selection->aligned;
    size_t frames = has_turns ? MIN(selection->range.end, shortest_run(side->given)) : 0;
    double *all = arena_array(selection->arena, double, frames);
    double *own = arena_array(selection->arena, double, frames);
    for (size_t frame = 0; frame < frames; frame++)
        all[frame] = quickest_ms(side, frame);
    side->turns_factor = arena_array(selection->arena, double, side->count);
    for (size_t run = 0; run < side->count; run++) {
        for (size_t frame = 0; frame < frames; frame++)
            own[frame] = isnan(side->counted_ms[run][frame]) ? NAN : all[frame];
        double factor = sample_mean_present(all, frames) / sample_mean_present(own, frames);
        side->turns_factor[run] = isfinite(factor) ? factor : 1;
    }
}

static void fill_times(const struct selection *selection, struct selected_side *side)
{
    struct arena *arena = selection->arena;
    side->ms = arena_array(arena, double *, side->count);
    side->counted_ms = arena_array(arena, double *, side->count);
    for (size_t i = 0; i < side->count; i++) {
        double *ms = side->ms[i] = run_frames_ms(arena, &side->gated[i]);
        double *counted = side->counted_ms[i] =
            run_counted_ms(arena, &side->gated[i], selection->range);
        for (size_t f = 0; selection->discounts_delays && f < side->runs[i].frame_count; f++) {
            ms[f] = run_undelayed_ms(&side->runs[i], f);
            counted[f] = isnan(counted[f]) ? NAN : ms[f];
        }
    }
    weigh_turns(selection, side);
    block_times_find_timed(arena, side);
    if (selection->discounts_delays)
        block_times_plan_removals(arena, side);
}

int block_history_compare(const void *first, const void *second)
{
    const struct block_history *a = first, *b = second;
    return block_order(a->thread, a->path, b->thread, b->path);
}

const struct block_history *selection_block_history(const struct selection *selection,
                                                    struct block_name name)
{
    const struct comparison_input *input = selection->input;
    const struct block_history *found = NULL;
    for (size_t i = 0; i < 2 && !found && name.path && input->block_history_count; i++) {
        const char *path = renames_apply(selection->arena, input->policy.renames,
                                         i * input->policy.rename_count, name.path);
        found = bsearch(&(struct block_history){ .thread = name.thread, .path = path },
                        input->block_histories, input->block_history_count, sizeof *found,
                        block_history_compare);
    }
    return found;
}

/* A block varies from job to job in its own way. */
static const double *history_of_gate(const struct selection *selection)
{
    const struct comparison_input *input = selection->input;
    const struct side *side = input->base.run_count ? &input->base : &input->head;
    const struct block_history *block =
        selection_block_history(selection, find_gate(side, side->runs, &input->policy).name);
    double *ms = arena_array(selection->arena, double, input->history_count);
    for (size_t job = 0; job < input->history_count; job++)
        ms[job] = block && isgreater(block->total_ms[job], 0) ? block->total_ms[job] : NAN;
    return ms;
}

static bool check_sides(const struct comparison_input *input, struct error *err)
{
    const struct side *base = &input->base, *head = &input->head;
    if (head->run_count == 0)
        return fail(err, ERR_INPUT, "head has no runs");
    if (schedule_is_paired(input->schedule) && base->run_count &&
        base->run_count != head->run_count)
        return fail(err, ERR_INPUT, "paired runs must match, but base has %zu and head has %zu",
                    base->run_count, head->run_count);
    return side_has_gate(base, &input->policy) || side_has_gate(head, &input->policy) ||
           fail(err, ERR_INPUT, "there is no block \"%.200s\" to gate; `framegate show` lists them",
                input->policy.gate);
}

struct selection selection_begin(struct arena *arena, const struct comparison_input *input,
                                 struct caveats *caveats)
{
    const struct side *base = &input->base, *head = &input->head;
    return (struct selection){
        .arena = arena,
        .input = input,
        .policy = &input->policy,
        .caveats = caveats,
        .base = { base, base->runs, .count = base->run_count },
        .head = { head, head->runs, .count = head->run_count },
        .schedule = input->schedule,
        .range = { .end = SIZE_MAX, .cooldown = input->policy.cooldown },
        .threshold_pct = fmax(input->policy.threshold_pct, input->policy.accepted.up_to_pct),
        .risk_parts = 1,
    };
}

/* A loading that only head has keeps it from passing in any case. */
static bool begins_with_startup(const struct selection *selection)
{
    const struct run *chooser = selection->base.count ? selection->base.runs : selection->head.runs;
    return chooser->first_frame == 0 || run_frame_loads(chooser, 0) ||
           run_frame_loads(selection->head.runs, 0);
}

static void choose_range(struct selection *selection)
{
    const struct side *base = &selection->input->base, *head = &selection->input->head;
    struct frame_range *range = &selection->range;
    selection->startup_frames = begins_with_startup(selection);
    range->warmup = range->sections ? range->sections->warmup : choose_warmup(selection);

    /* A switch may disturb head for longer than base. That hides none of its frames, since the ends
     * of turns fall on other frames in each pair. */
    range->refill = MAX(turns_refill_frames(base->runs, base->run_count),
                        turns_refill_frames(head->runs, head->run_count));
    if (base->run_count && !selection->shares_no_section)
        select_lengths(selection);
}

bool selection_finish(struct selection *selection, struct error *err)
{
    const struct comparison_input *input = selection->input;
    const struct side *base = &input->base, *head = &input->head;
    selection->base.gated = gated_runs(selection, base);
    selection->head.gated = gated_runs(selection, head);
    selection->history_ms = input->policy.gate ? history_of_gate(selection) : NULL;
    choose_range(selection);
    if (base->run_count) {
        if (!summarise_side(selection, &selection->base, err))
            return fail_within(err, "base");
        selection->discounts_delays = select_delays(selection);
        fill_times(selection, &selection->base);
    }
    if (!summarise_side(selection, &selection->head, err))
        return fail_within(err, "head");
    fill_times(selection, &selection->head);
    return true;
}

bool selection_make(struct selection *selection, struct arena *arena,
                    const struct comparison_input *input, struct caveats *caveats,
                    struct error *err)
{
    if (!check_sides(input, err))
        return false;
    *selection = selection_begin(arena, select_marks(arena, input, caveats), caveats);
    return select_sections(selection, err) && selection_finish(selection, err);
}

const char *side_checksum(const struct selected_side *side)
{
    for (size_t i = 1; i < side->count; i++)
        if (!text_equal(side->runs[i].checksum, side->runs[0].checksum))
            return NULL;
    return side->runs[0].checksum;
}
