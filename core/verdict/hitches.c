#include "core/verdict/hitches.h"

#include "core/base/json.h"
#include "core/stats/distribution.h"
#include "core/stats/frames.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>

#define MAX_EXAMPLES 10

/* One side's hitches that the other side does not have at the same frame. */
struct tally {
    const struct party *party;
    double *limits; /* per frame: the excess that counts as a new hitch */
    size_t *runs;   /* per frame: how many runs passed it */
    size_t frames;
};

struct example {
    size_t frame, runs;
    double base_ms, head_ms;
};

static size_t common_frames(const struct trial *trial)
{
    size_t frames = SIZE_MAX;
    for (size_t i = 0; i < trial->base.count; i++)
        frames = MIN(frames, trial->base.timelines[i].count);
    for (size_t i = 0; i < trial->head.count; i++)
        frames = MIN(frames, trial->head.timelines[i].count);
    return frames;
}

static bool hitched(const struct tally *tally, size_t run, size_t frame)
{
    return tally->party->timelines[run].excess[frame] > tally->limits[frame];
}

static struct tally count_new_hitches(const struct trial *trial, const struct party *party,
                                      const struct party *other)
{
    size_t frames = common_frames(trial);
    struct tally tally = {
        .party = party,
        .limits = arena_array(trial->arena, double, frames),
        .runs = arena_array(trial->arena, size_t, frames),
        .frames = frames,
    };
    double *across = arena_array(trial->arena, double, other->count);
    for (size_t frame = 0; frame < frames; frame++) {
        for (size_t run = 0; run < other->count; run++)
            across[run] = other->timelines[run].excess[frame];
        tally.limits[frame] = HITCH_FACTOR * fmax(sample_median(across, other->count), 1);
        for (size_t run = 0; run < party->count; run++)
            tally.runs[frame] += hitched(&tally, run, frame);
    }
    return tally;
}

/* The fewest runs that must hitch at one frame before chance cannot explain it, given how often
 * this side hitches elsewhere and that every frame had its chance. Always a majority. */
static size_t runs_beyond_chance(const struct tally *tally, double risk)
{
    size_t runs = tally->party->count;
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
static size_t count_recurring(const struct trial *trial, const struct tally *in_head)
{
    struct tally in_base = count_new_hitches(trial, &trial->base, &trial->head);
    size_t needed = runs_beyond_chance(in_head, trial->fail_risk * SECOND_TEST_SHARE);
    size_t appeared = frames_reaching(in_head, needed);
    size_t vanished = frames_reaching(&in_base, trial->base.count / 2 + 1);
    return appeared - MIN(appeared, vanished);
}

/* Counts vary about as their square root, so pairs with more hitches than usual count for less. */
static double *weigh_pairs(const struct trial *trial, const double *base, const double *head,
                           double one_hitch_pct)
{
    size_t pairs = trial->head.count;
    double *weights = arena_array(trial->arena, double, pairs);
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

static struct metric judge_rate(const struct trial *trial, size_t frames)
{
    struct arena *arena = trial->arena;
    const struct comparison_input *input = trial->input;
    const double *base =
        FIGURES_COLUMN(arena, trial->base.gated.runs, trial->base.count, hitch_pct);
    const double *head =
        FIGURES_COLUMN(arena, trial->head.gated.runs, trial->head.count, hitch_pct);
    const double *history = FIGURES_COLUMN(arena, input->history, input->history_count, hitch_pct);
    double one_hitch_pct = 100.0 / (double)frames;

    struct trial weighted = *trial;
    if (trial_is_paired(trial))
        weighted.weights = weigh_pairs(trial, base, head, one_hitch_pct);
    struct estimate estimate =
        trial_across_jobs(trial, trial_difference(&weighted, base, head), history);

    /* Equal counts in every run do not prove that the next would be equal too. */
    double least_error = one_hitch_pct / (double)MAX(trial->head.count, 2);
    if (trial->schedule == SCHEDULE_STORED)
        least_error = fmax(least_error, largest_jump(history, input->history_count));
    if (estimate.error < least_error)
        estimate.error = least_error;

    /* Twice as many hitches fail, but at least one more a run. A hitch wastes a frame or more, so a
     * share of frames that reaches the frame-time threshold fails too. */
    double threshold_pct = fmin(sample_mean(base, trial->base.count), trial->policy->threshold_pct);
    struct metric metric = {
        .name = "hitches",
        .percent = trial_interval(trial, estimate, trial->fail_risk * (1 - SECOND_TEST_SHARE)),
        .threshold_pct = fmax(threshold_pct, one_hitch_pct),
    };
    metric.verdict = metric_decide(metric.percent, metric.threshold_pct);
    return metric;
}

static int most_regular_first(const void *a, const void *b)
{
    const struct example *first = a;
    const struct example *second = b;
    if (first->runs != second->runs)
        return first->runs > second->runs ? -1 : 1;
    if (first->head_ms != second->head_ms)
        return first->head_ms > second->head_ms ? -1 : 1;
    return first->frame < second->frame ? -1 : 1;
}

static struct example describe(const struct trial *trial, const struct tally *tally, size_t frame)
{
    double *times = arena_array(trial->arena, double, MAX(trial->base.count, trial->head.count));
    struct example example = { .frame = frame };
    for (size_t run = 0; run < trial->head.count; run++)
        if (hitched(tally, run, frame))
            times[example.runs++] = trial->head.timelines[run].ms[frame];
    example.head_ms = sample_median(times, example.runs);

    for (size_t run = 0; run < trial->base.count; run++)
        times[run] = trial->base.timelines[run].ms[frame];
    example.base_ms = sample_median(times, trial->base.count);
    return example;
}

/* The self time that a block took beyond its mean in each example's frame, over the runs that
 * hitched there. */
static void add_up_excess(const struct trial *trial, const struct tally *tally,
                          const struct block_summary *block, const struct example *examples,
                          size_t count, double *excess_ms)
{
    for (size_t run = 0; run < trial->head.count; run++) {
        const struct block *raw =
            run_find_block(&trial->head.runs[run], block->thread, block->path);
        struct arena scratch = { 0 };
        size_t cell_count = 0;
        const struct cell *cells = raw ? block_cells(&scratch, raw, &cell_count) : NULL;
        for (size_t c = 0; c < cell_count; c++)
            for (size_t i = 0; i < count; i++)
                if (cells[c].frame == examples[i].frame + trial->warmup &&
                    hitched(tally, run, examples[i].frame))
                    excess_ms[i] += (double)cells[c].self_ns / NS_PER_MS - block->self_ms[run];
        arena_free(&scratch);
    }
}

/* Waiting is a symptom, so a wait block is named only when no other comes near it. */
static void find_culprits(const struct trial *trial, const struct tally *tally,
                          const struct example *examples, size_t count,
                          const struct block_summary **culprits)
{
    double most_ms[MAX_EXAMPLES] = { 0 };
    for (size_t b = 0; b < trial->head.summary.block_count; b++) {
        const struct block_summary *block = &trial->head.summary.blocks[b];
        double excess_ms[MAX_EXAMPLES] = { 0 };
        add_up_excess(trial, tally, block, examples, count, excess_ms);
        for (size_t i = 0; i < count; i++) {
            double blame_ms = block->wait ? excess_ms[i] / 4 : excess_ms[i];
            if (blame_ms > most_ms[i]) {
                most_ms[i] = blame_ms;
                culprits[i] = block;
            }
        }
    }
}

static json_t *list_examples(const struct trial *trial, const struct tally *tally, size_t min_runs)
{
    struct example *examples =
        arena_array(trial->arena, struct example, frames_reaching(tally, min_runs));
    size_t count = 0;
    for (size_t frame = 0; frame < tally->frames; frame++)
        if (tally->runs[frame] >= min_runs)
            examples[count++] = describe(trial, tally, frame);
    qsort(examples, count, sizeof *examples, most_regular_first);
    count = MIN(count, MAX_EXAMPLES);

    const struct block_summary *culprits[MAX_EXAMPLES] = { 0 };
    find_culprits(trial, tally, examples, count, culprits);

    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *object = json_object();
        json_object_set_new(object, "frame", json_count(examples[i].frame + trial->warmup));
        json_object_set_new(object, "base_ms", json_figure(examples[i].base_ms));
        json_object_set_new(object, "head_ms", json_figure(examples[i].head_ms));
        json_object_set_new(object, "runs", json_count(examples[i].runs));
        json_object_set_new(object, "thread", json_text(culprits[i] ? culprits[i]->thread : NULL));
        json_object_set_new(object, "path", json_text(culprits[i] ? culprits[i]->path : NULL));
        json_array_append_new(array, object);
    }
    return array;
}

struct hitches hitches_judge(const struct trial *trial)
{
    struct tally tally = count_new_hitches(trial, &trial->head, &trial->base);
    struct hitches hitches = { .metric = judge_rate(trial, tally.frames) };

    bool noise_is_known = !isnan(hitches.metric.percent.low);
    hitches.recurring = noise_is_known ? count_recurring(trial, &tally) : 0;
    if (hitches.recurring && hitches.metric.verdict != VERDICT_REGRESSION) {
        /* These are counted and not estimated, and one is enough. */
        double one_hitch_pct = 100.0 / (double)tally.frames;
        double share_pct = (double)hitches.recurring * one_hitch_pct;
        hitches.metric.percent = (struct interval){ share_pct, share_pct, share_pct };
        hitches.metric.threshold_pct = one_hitch_pct;
        hitches.metric.verdict = VERDICT_REGRESSION;
    }

    size_t min_runs = hitches.recurring ? trial->head.count / 2 + 1 : 1;
    bool failed = hitches.metric.verdict == VERDICT_REGRESSION;
    hitches.examples = failed ? list_examples(trial, &tally, min_runs) : json_array();
    return hitches;
}
