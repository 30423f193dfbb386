#include "core/comparison/members.h"

#include "core/base/table.h"
#include "core/comparison/match.h"
#include "core/run/path.h"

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

/* `job_noise` is how much a value varies between jobs, as a share of itself. */
static struct shift measure_shift(const struct analysis *analysis, const double *base_values,
                                  const double *head_values, double job_noise, size_t labels)
{
    struct arena scratch = { 0 };
    const double *base = values_or_zero(&scratch, base_values, analysis->base.count);
    const double *head = values_or_zero(&scratch, head_values, analysis->head.count);
    struct estimate estimate = analysis_difference(analysis, base, head);
    double base_mean = estimate_mean(base, analysis->weights, analysis->base.count).value;
    arena_free(&scratch);

    if (analysis->input->two_sided)
        labels *= analysis->policy->job_benchmarks;
    if (job_noise > 0) {
        estimate.error = fmax(estimate.error, job_noise * base_mean);
        estimate.freedom = (double)analysis->history_count - 1;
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
static void join_moved_blocks(const struct analysis *analysis, struct block_pair *pairs,
                              size_t count)
{
    struct namesakes {
        size_t removed_count, added_count;
        struct block_pair *removed, *added;
    } *names = arena_array(analysis->arena, struct namesakes, count);
    struct table numbers = { 0 };

    for (struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        if (pair->base && pair->head)
            continue;
        const char *leaf = path_leaf(block_pair_named(*pair)->path);
        struct namesakes *name =
            &names[table_intern(analysis->arena, &numbers, leaf, strlen(leaf))];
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

static enum change_status status_of(const struct analysis *analysis, struct block_pair pair,
                                    struct shift time)
{
    if (!pair.base || !pair.head)
        return pair.base ? STATUS_REMOVED : STATUS_ADDED;
    if (has_moved(pair))
        return STATUS_MOVED;

    if (isnan(time.margin))
        time.margin = fmin(time.base, time.head) * BEYOND_ANY_NOISE_PCT / 100;
    double smallest = SMALLEST_SHARE_OF_FRAME * analysis->base.gated.frame.mean_ms;
    if (fabs(time.change) > fmax(time.margin, smallest))
        return time.change > 0 ? STATUS_SLOWER : STATUS_FASTER;
    return STATUS_UNCLEAR;
}

static int likeliest_culprit_first(const void *a, const void *b)
{
    const struct block_change *first = a;
    const struct block_change *second = b;
    if (first->wait != second->wait)
        return first->wait ? 1 : -1;
    if (first->ms.change != second->ms.change)
        return first->ms.change > second->ms.change ? -1 : 1;
    return block_order(first->name.thread, first->name.path, second->name.thread,
                       second->name.path);
}

static double percent_of_base(struct shift shift)
{
    return isnan(shift.head) ? NAN : 100 * shift.change / fabs(shift.base);
}

static struct shift measure_block(const struct analysis *analysis, struct block_pair pair,
                                  enum block_measure measure, double job_noise, size_t labels)
{
    struct arena scratch = { 0 };
    struct shift shift = measure_shift(
        analysis, block_values(analysis, &scratch, &analysis->base, pair.base, measure),
        block_values(analysis, &scratch, &analysis->head, pair.head, measure), job_noise, labels);
    arena_free(&scratch);
    return shift;
}

static struct block_change block_change_of(const struct analysis *analysis, struct block_pair pair,
                                           double job_noise, size_t labels)
{
    const struct block_summary *named = block_pair_named(pair);
    struct shift time = measure_block(analysis, pair, BLOCK_SELF_MS, job_noise, labels);
    struct shift calls = measure_block(analysis, pair, BLOCK_CALLS, 0, labels);
    return (struct block_change){
        .name = { named->thread, named->path },
        .wait = named->wait,
        .status = status_of(analysis, pair, time),
        .moved_from = has_moved(pair) ? pair.base->path : NULL,
        .base_ms = time.base,
        .head_ms = time.head,
        .ms = { time.change, time.change - time.margin, time.change + time.margin },
        .change_pct = percent_of_base(time),
        .base_calls = calls.base,
        .head_calls = calls.head,
        .calls_changed = pair.base && pair.head && count_changed(calls),
    };
}

struct block_changes block_changes_of(const struct analysis *analysis)
{
    size_t pair_count;
    struct block_pair *pairs = match_blocks(analysis, &pair_count);
    join_moved_blocks(analysis, pairs, pair_count);
    struct estimate none = { 0 };
    double job_noise =
        analysis_across_jobs(analysis, none, analysis_history_log_means(analysis)).error;

    struct block_changes blocks = {
        .items = arena_array(analysis->arena, struct block_change, pair_count),
        .limiting_thread = limiting_thread_of(analysis),
    };
    for (const struct block_pair *pair = pairs; pair < pairs + pair_count; pair++)
        if (pair->base || pair->head)
            blocks.items[blocks.count++] = block_change_of(analysis, *pair, job_noise, pair_count);
    qsort(blocks.items, blocks.count, sizeof *blocks.items, likeliest_culprit_first);
    return blocks;
}

struct counter_changes counter_changes_of(const struct analysis *analysis)
{
    struct counter_changes counters;
    const struct counter_pair *pairs = match_counters(analysis, &counters.count);
    counters.items = arena_array(analysis->arena, struct counter_change, counters.count);
    for (size_t i = 0; i < counters.count; i++) {
        struct shift shift =
            measure_shift(analysis, pairs[i].base ? pairs[i].base->mean : NULL,
                          pairs[i].head ? pairs[i].head->mean : NULL, 0, counters.count);
        counters.items[i] =
            (struct counter_change){ counter_pair_name(pairs[i]), shift.base, shift.head,
                                     percent_of_base(shift), count_changed(shift) };
    }
    return counters;
}
