#include "core/verdict/changes.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/run/path.h"
#include "core/verdict/match.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The chance of calling any unchanged block, or any counter, changed. */
#define LABEL_RISK 0.05

/* A change that is real but smaller than this share of the frame, or of a count, is not worth a
 * reader's time. */
#define SMALLEST_SHARE_OF_FRAME 0.002
#define SMALLEST_SHARE_OF_COUNT 0.01

/* Both sides' means and the change between them. */
struct shift {
    double base, head;
    double change, margin;
};

struct block_change {
    struct block_pair pair;
    const struct block_summary *named; /* head's, if it has the block */
    struct shift self_ms, calls;
};

/* `job_noise` is how much a value varies between jobs, as a share of itself. */
static struct shift measure_shift(const struct trial *trial, const double *base_values,
                                  const double *head_values, double job_noise, size_t labels)
{
    struct arena scratch = { 0 };
    const double *base = values_or_zero(&scratch, base_values, trial->base.count);
    const double *head = values_or_zero(&scratch, head_values, trial->head.count);
    struct estimate estimate = trial_difference(trial, base, head);
    double base_mean = estimate_mean(base, trial->weights, trial->base.count).value;
    arena_free(&scratch);

    if (trial->input->two_sided)
        labels *= trial->policy->job_benchmarks;
    if (job_noise > 0) {
        estimate.error = fmax(estimate.error, job_noise * base_mean);
        estimate.freedom = (double)trial->input->history_count - 1;
    }
    return (struct shift){
        .base = base_values ? base_mean : NAN,
        .head = head_values ? base_mean + estimate.value : NAN,
        .change = estimate.value,
        .margin =
            isnan(job_noise) ? NAN : estimate_margin(estimate, LABEL_RISK / 2 / (double)labels),
    };
}

/* Counts are exact, so a single run is enough to see that one changed. */
static bool count_changed(struct shift shift)
{
    double smallest = SMALLEST_SHARE_OF_COUNT * fabs(shift.base);
    return !(fabs(shift.change) <= fmax(shift.margin, smallest));
}

/* A block that vanished from one place and appeared in one other, under the same name, has moved.
 * Joins the two, and leaves the old pair empty. */
static void join_moved_blocks(const struct trial *trial, struct block_pair *pairs, size_t count)
{
    struct namesakes {
        size_t removed_count, added_count;
        struct block_pair *removed, *added;
    } *names = arena_array(trial->arena, struct namesakes, count);
    struct table numbers = { 0 };

    for (struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        if (pair->base && pair->head)
            continue;
        const char *leaf = path_leaf(block_pair_named(*pair)->path);
        struct namesakes *name = &names[table_intern(trial->arena, &numbers, leaf, strlen(leaf))];
        if (pair->base) {
            name->removed = pair;
            name->removed_count++;
        } else {
            name->added = pair;
            name->added_count++;
        }
    }
    for (struct namesakes *name = names; name < names + numbers.count; name++) {
        if (name->removed_count == 1 && name->added_count == 1) {
            name->added->base = name->removed->base;
            name->removed->base = NULL;
        }
    }
}

static bool has_moved(struct block_pair pair)
{
    return pair.base && pair.head && block_summary_compare(pair.base, pair.head) != 0;
}

static const char *status_of(const struct trial *trial, const struct block_change *block)
{
    if (!block->pair.base || !block->pair.head)
        return block->pair.base ? "removed" : "added";
    if (has_moved(block->pair))
        return "moved";

    struct shift time = block->self_ms;
    if (isnan(time.margin))
        time.margin = fmin(time.base, time.head) * BEYOND_ANY_NOISE_PCT / 100;
    double smallest = SMALLEST_SHARE_OF_FRAME * trial->base.gated.frame.mean_ms;
    if (fabs(time.change) > fmax(time.margin, smallest))
        return time.change > 0 ? "slower" : "faster";
    return "unclear";
}

static int likeliest_culprit_first(const void *a, const void *b)
{
    const struct block_change *first = a;
    const struct block_change *second = b;
    if (first->named->wait != second->named->wait)
        return first->named->wait ? 1 : -1;
    if (first->self_ms.change != second->self_ms.change)
        return first->self_ms.change > second->self_ms.change ? -1 : 1;
    return block_summary_compare(first->named, second->named);
}

static double percent_of_base(struct shift shift)
{
    return isnan(shift.head) ? NAN : 100 * shift.change / fabs(shift.base);
}

static json_t *block_change_to_json(const struct trial *trial, const struct block_change *block)
{
    struct shift time = block->self_ms;
    const char *moved_from = has_moved(block->pair) ? block->pair.base->path : NULL;
    bool calls_changed = block->pair.base && block->pair.head && count_changed(block->calls);

    json_t *object = json_object();
    json_object_set_new(object, "path", json_text(block->named->path));
    json_object_set_new(object, "thread", json_text(block->named->thread));
    json_object_set_new(object, "wait", json_boolean(block->named->wait));
    json_object_set_new(object, "status", json_text(status_of(trial, block)));
    json_object_set_new(object, "moved_from", json_text(moved_from));
    json_object_set_new(object, "base_ms", json_figure(time.base));
    json_object_set_new(object, "head_ms", json_figure(time.head));
    json_object_set_new(object, "change_ms", json_figure(time.change));
    json_object_set_new(object, "low_ms", json_figure(time.change - time.margin));
    json_object_set_new(object, "high_ms", json_figure(time.change + time.margin));
    json_object_set_new(object, "change_pct", json_figure(percent_of_base(time)));
    json_object_set_new(object, "base_calls", json_figure(block->calls.base));
    json_object_set_new(object, "head_calls", json_figure(block->calls.head));
    json_object_set_new(object, "calls_changed", json_boolean(calls_changed));
    return object;
}

json_t *changes_in_blocks(const struct trial *trial)
{
    size_t pair_count;
    struct block_pair *pairs = match_blocks(trial, &pair_count);
    join_moved_blocks(trial, pairs, pair_count);
    struct estimate none = { 0 };
    double job_noise = trial_across_jobs(trial, none, trial_history_log_means(trial)).error;

    struct block_change *blocks = arena_array(trial->arena, struct block_change, pair_count);
    size_t count = 0;
    for (const struct block_pair *pair = pairs; pair < pairs + pair_count; pair++) {
        if (!pair->base && !pair->head)
            continue;
        struct arena scratch = { 0 };
        const double *base = match_times(trial, &scratch, &trial->base, pair->base, TIME_SELF);
        const double *head = match_times(trial, &scratch, &trial->head, pair->head, TIME_SELF);
        blocks[count++] = (struct block_change){
            .pair = *pair,
            .named = block_pair_named(*pair),
            .self_ms = measure_shift(trial, base, head, job_noise, pair_count),
            .calls = measure_shift(trial, pair->base ? pair->base->calls : NULL,
                                   pair->head ? pair->head->calls : NULL, 0, pair_count),
        };
        arena_free(&scratch);
    }
    qsort(blocks, count, sizeof *blocks, likeliest_culprit_first);

    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, block_change_to_json(trial, &blocks[i]));
    return array;
}

json_t *changes_in_counters(const struct trial *trial)
{
    size_t count;
    const struct counter_pair *pairs = match_counters(trial, &count);
    json_t *array = json_array();
    for (const struct counter_pair *pair = pairs; pair < pairs + count; pair++) {
        struct shift shift = measure_shift(trial, pair->base ? pair->base->mean : NULL,
                                           pair->head ? pair->head->mean : NULL, 0, count);
        json_t *object = json_object();
        json_object_set_new(object, "name", json_text(counter_pair_name(*pair)));
        json_object_set_new(object, "base", json_figure(shift.base));
        json_object_set_new(object, "head", json_figure(shift.head));
        json_object_set_new(object, "change_pct", json_figure(percent_of_base(shift)));
        json_object_set_new(object, "changed", json_boolean(count_changed(shift)));
        json_array_append_new(array, object);
    }
    return array;
}
