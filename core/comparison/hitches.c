/* Does head hitch more? Either at the same frames in most runs, or more often wherever they fall.
 */
#include "core/comparison/members.h"

#include "core/comparison/metric.h"
#include "core/stats/distribution.h"
#include "core/stats/frames.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>

#define MAX_EXAMPLES 10

/* One side's hitches that the other side does not have at the same frame. */
struct tally {
    const struct analysed_side *side;
    double *limits; /* per frame: the excess that counts as a new hitch */
    size_t *runs;   /* per frame: how many runs passed it */
    size_t frames;
};

static size_t common_frames(const struct analysis *analysis)
{
    size_t frames = SIZE_MAX;
    for (size_t i = 0; i < analysis->base.count; i++)
        frames = MIN(frames, analysis->base.timelines[i].count);
    for (size_t i = 0; i < analysis->head.count; i++)
        frames = MIN(frames, analysis->head.timelines[i].count);
    return frames;
}

static bool hitched(const struct tally *tally, size_t run, size_t frame)
{
    return tally->side->timelines[run].excess[frame] > tally->limits[frame];
}

static struct tally count_new_hitches(const struct analysis *analysis,
                                      const struct analysed_side *side,
                                      const struct analysed_side *other)
{
    size_t frames = common_frames(analysis);
    struct tally tally = {
        .side = side,
        .limits = arena_array(analysis->arena, double, frames),
        .runs = arena_array(analysis->arena, size_t, frames),
        .frames = frames,
    };
    double *across = arena_array(analysis->arena, double, other->count);
    for (size_t frame = 0; frame < frames; frame++) {
        for (size_t run = 0; run < other->count; run++)
            across[run] = other->timelines[run].excess[frame];
        tally.limits[frame] = HITCH_FACTOR * fmax(sample_median(across, other->count), 1);
        for (size_t run = 0; run < side->count; run++)
            tally.runs[frame] += hitched(&tally, run, frame);
    }
    return tally;
}

/* The fewest runs that must hitch at one frame before chance cannot explain it, given how often
 * this side hitches elsewhere and that every frame had its chance. Always a majority. */
static size_t runs_beyond_chance(const struct tally *tally, double risk)
{
    size_t runs = tally->side->count;
    size_t majority = runs / 2 + 1;
    double scattered = 1; /* none seen does not mean none possible */
    for (size_t frame = 0; frame < tally->frames; frame++)
        if (tally->runs[frame] < majority)
            scattered += (double)tally->runs[frame];

    double chance = fmin(scattered / (double)(runs * tally->frames), 1);
    size_t needed = majority;
    while (needed <= runs && binomial_tail(needed, runs, chance) * (double)tally->frames > risk)
        needed++;
    return needed;
}

static size_t frames_reaching(const struct tally *tally, size_t runs)
{
    size_t count = 0;
    for (size_t frame = 0; frame < tally->frames; frame++)
        count += tally->runs[frame] >= runs;
    return count;
}

/* A hitch that only moved to another frame is not a new one. */
static size_t count_recurring(const struct analysis *analysis, const struct tally *in_head)
{
    struct tally in_base = count_new_hitches(analysis, &analysis->base, &analysis->head);
    size_t needed = runs_beyond_chance(in_head, analysis->fail_risk * SECOND_TEST_SHARE);
    size_t appeared = frames_reaching(in_head, needed);
    size_t vanished = frames_reaching(&in_base, analysis->base.count / 2 + 1);
    return appeared - MIN(appeared, vanished);
}

/* Counts vary about as their square root, so pairs with more hitches than usual count for less. */
static double *weigh_pairs(const struct analysis *analysis, const double *base, const double *head,
                           double one_hitch_pct)
{
    size_t pairs = analysis->head.count;
    double *weights = arena_array(analysis->arena, double, pairs);
    for (size_t pair = 0; pair < pairs; pair++)
        weights[pair] = sqrt(base[pair] + head[pair] + one_hitch_pct);
    double usual = sample_median(weights, pairs);
    for (size_t pair = 0; pair < pairs; pair++)
        weights[pair] = fmin(usual / weights[pair], 1);
    return weights;
}

/* A busy neighbour makes hitches in bursts, which look just like steps. So here, unlike in a
 * history of times, the largest jump is what noise can do. */
static double largest_jump(const double *history, size_t count)
{
    double largest = 0;
    for (size_t i = 1; i < count; i++)
        largest = fmax(largest, fabs(history[i] - history[i - 1]));
    return largest;
}

static double *hitch_shares_pct(struct arena *arena, const struct analysed_side *side)
{
    double *shares = arena_array(arena, double, side->count);
    for (size_t run = 0; run < side->count; run++) {
        const struct timeline *timeline = &side->timelines[run];
        for (size_t frame = 0; frame < timeline->count; frame++)
            shares[run] += timeline->excess[frame] > HITCH_FACTOR;
        shares[run] = 100 * shares[run] / (double)timeline->count;
    }
    return shares;
}

static struct metric compare_rate(const struct analysis *analysis, size_t frames)
{
    struct arena *arena = analysis->arena;
    const double *base = hitch_shares_pct(arena, &analysis->base);
    const double *head = hitch_shares_pct(arena, &analysis->head);
    const double *history =
        figures_column(arena, analysis->history, analysis->history_count, FIGURE(hitch_pct));
    double one_hitch_pct = 100.0 / (double)frames;

    struct analysis weighted = *analysis;
    if (schedule_is_paired(analysis->schedule))
        weighted.weights = weigh_pairs(analysis, base, head, one_hitch_pct);
    struct estimate estimate =
        analysis_across_jobs(analysis, analysis_difference(&weighted, base, head), history);

    /* Equal counts in every run do not prove that the next would be equal too. */
    double least_error = one_hitch_pct / (double)MAX(analysis->head.count, 2);
    if (analysis->schedule == SCHEDULE_STORED)
        least_error = fmax(least_error, largest_jump(history, analysis->history_count));
    if (estimate.error < least_error)
        estimate.error = least_error;

    /* Twice as many hitches fail, but at least one more a run. A hitch wastes a frame or more, so a
     * share of frames that reaches the frame-time threshold fails too. */
    double threshold_pct =
        fmin(sample_mean(base, analysis->base.count), analysis->policy->threshold_pct);
    struct metric metric = {
        .measured = true,
        .percent =
            analysis_interval(analysis, estimate, analysis->fail_risk * (1 - SECOND_TEST_SHARE)),
        .threshold_pct = fmax(threshold_pct, one_hitch_pct),
    };
    metric.movement = movement_of(metric.percent, metric.threshold_pct);
    return metric;
}

static int most_regular_first(const void *a, const void *b)
{
    const struct hitch *first = a;
    const struct hitch *second = b;
    if (first->runs != second->runs)
        return first->runs > second->runs ? -1 : 1;
    if (first->head_ms != second->head_ms)
        return first->head_ms > second->head_ms ? -1 : 1;
    return first->frame < second->frame ? -1 : 1;
}

static struct hitch describe(const struct analysis *analysis, const struct tally *tally,
                             size_t frame)
{
    double *times =
        arena_array(analysis->arena, double, MAX(analysis->base.count, analysis->head.count));
    struct hitch example = { .frame = frame };
    for (size_t run = 0; run < analysis->head.count; run++)
        if (hitched(tally, run, frame))
            times[example.runs++] = analysis->head.timelines[run].ms[frame];
    example.head_ms = sample_median(times, example.runs);

    for (size_t run = 0; run < analysis->base.count; run++)
        times[run] = analysis->base.timelines[run].ms[frame];
    example.base_ms = sample_median(times, analysis->base.count);
    return example;
}

/* The self time that a block took beyond its mean in each example's frame, over the runs that
 * hitched there. */
static void add_up_excess(const struct analysis *analysis, const struct tally *tally,
                          const struct block_summary *block, const struct hitch *examples,
                          size_t count, double *excess_ms)
{
    for (size_t run = 0; run < analysis->head.count; run++) {
        const struct block *raw =
            run_find_block(&analysis->head.runs[run], block->thread, block->path);
        struct arena scratch = { 0 };
        size_t cell_count = 0;
        const struct cell *cells = raw ? block_cells(&scratch, raw, &cell_count) : NULL;
        for (size_t c = 0; c < cell_count; c++)
            for (size_t i = 0; i < count; i++)
                if (cells[c].frame == examples[i].frame + analysis->warmup &&
                    hitched(tally, run, examples[i].frame))
                    excess_ms[i] +=
                        (double)cells[c].self_ns / NS_PER_MS - block->values[BLOCK_SELF_MS][run];
        arena_free(&scratch);
    }
}

/* A block is named if it took at least half of what the hitch added. Waiting is often a symptom, so
 * a wait block comes after any other that did. */
static void find_culprits(const struct analysis *analysis, const struct tally *tally,
                          struct hitch *examples, size_t count)
{
    double most_ms[MAX_EXAMPLES] = { 0 };
    for (size_t b = 0; b < analysis->head.summary.block_count; b++) {
        const struct block_summary *block = &analysis->head.summary.blocks[b];
        double excess_ms[MAX_EXAMPLES] = { 0 };
        add_up_excess(analysis, tally, block, examples, count, excess_ms);
        for (size_t i = 0; i < count; i++) {
            double added_ms =
                (examples[i].head_ms - examples[i].base_ms) * (double)examples[i].runs;
            double blame_ms = block->wait ? added_ms / 4 : excess_ms[i];
            if (excess_ms[i] >= added_ms / 2 && blame_ms > most_ms[i]) {
                most_ms[i] = blame_ms;
                examples[i].block = (struct block_name){ block->thread, block->path };
            }
        }
    }
}

static void list_examples(const struct analysis *analysis, const struct tally *tally,
                          size_t min_runs, struct hitch_changes *hitches)
{
    struct hitch *examples =
        arena_array(analysis->arena, struct hitch, frames_reaching(tally, min_runs));
    size_t count = 0;
    for (size_t frame = 0; frame < tally->frames; frame++)
        if (tally->runs[frame] >= min_runs)
            examples[count++] = describe(analysis, tally, frame);
    qsort(examples, count, sizeof *examples, most_regular_first);
    hitches->frame_count = count;
    count = MIN(count, MAX_EXAMPLES);

    find_culprits(analysis, tally, examples, count);
    for (size_t i = 0; i < count; i++)
        examples[i].frame += analysis->warmup;
    hitches->examples = examples;
    hitches->example_count = count;
}

struct hitch_changes hitch_changes_of(const struct analysis *analysis)
{
    struct tally tally = count_new_hitches(analysis, &analysis->head, &analysis->base);
    struct hitch_changes hitches = { .rate = compare_rate(analysis, tally.frames) };

    bool noise_is_known = !isnan(hitches.rate.percent.low);
    hitches.recurring = noise_is_known ? count_recurring(analysis, &tally) : 0;
    if (hitches.recurring && hitches.rate.movement != MOVEMENT_ROSE) {
        /* These are counted and not estimated, and one is enough. */
        double one_hitch_pct = 100.0 / (double)tally.frames;
        double share_pct = (double)hitches.recurring * one_hitch_pct;
        hitches.rate.percent = (struct interval){ share_pct, share_pct, share_pct };
        hitches.rate.threshold_pct = one_hitch_pct;
        hitches.rate.movement = MOVEMENT_ROSE;
    }

    size_t min_runs = hitches.recurring ? analysis->head.count / 2 + 1 : 1;
    if (hitches.rate.movement == MOVEMENT_ROSE)
        list_examples(analysis, &tally, min_runs, &hitches);
    return hitches;
}
