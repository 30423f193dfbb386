#include "core/comparison/members.h"

#include "core/base/table.h"
#include "core/base/text.h"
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
 * Joins the two, marks the new pair, and leaves the old one empty. */
static void join_moved_blocks(const struct analysis *analysis, struct block_pair *pairs,
                              bool *moved, size_t count)
{
    struct namesakes {
        size_t removed_count, added_count;
        struct block_pair *removed, *added;
    } *names = arena_array(analysis->arena, struct namesakes, count);
    struct table numbers = { 0 };

    for (struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        if ((pair->base && pair->head) || pair->ignored)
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
            moved[name->added - pairs] = true;
        }
    }
}

static enum change_status status_of(const struct analysis *analysis, struct shift time)
{
    if (isnan(time.base) || isnan(time.head))
        return isnan(time.head) ? STATUS_REMOVED : STATUS_ADDED;
    if (isnan(time.margin))
        time.margin = fmin(time.base, time.head) * BEYOND_ANY_NOISE_PCT / 100;
    double smallest = SMALLEST_SHARE_OF_FRAME * analysis->base.gated.frame.mean_ms;
    if (fabs(time.change) > fmax(time.margin, smallest))
        return time.change > 0 ? STATUS_SLOWER : STATUS_FASTER;
    return STATUS_UNCLEAR;
}

static int most_added_first(const void *a, const void *b)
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

static struct block_change row_of(const struct analysis *analysis, struct block_name name,
                                  struct shift time)
{
    return (struct block_change){
        .name = name,
        .status = status_of(analysis, time),
        .base_ms = time.base,
        .head_ms = time.head,
        .ms = { time.change, time.change - time.margin, time.change + time.margin },
        .change_pct = percent_of_base(time),
        .base_calls = NAN,
        .head_calls = NAN,
    };
}

static struct block_change block_row(const struct analysis *analysis, struct block_pair pair,
                                     double job_noise, size_t labels)
{
    const struct block_summary *named = block_pair_named(pair);
    struct shift calls = measure_block(analysis, pair, BLOCK_CALLS, 0, labels);
    struct block_change row =
        row_of(analysis, (struct block_name){ named->thread, named->path },
               measure_block(analysis, pair, BLOCK_SELF_MS, job_noise, labels));
    const struct block *recorded = run_find_block(analysis->head.runs, named->thread, named->path);
    row.source = recorded ? recorded->source : NULL;
    row.wait = named->wait;
    row.base_calls = calls.base;
    row.head_calls = calls.head;
    row.calls_changed = pair.base && pair.head && count_changed(calls);
    return row;
}

static bool has_main_blocks(const struct summary *summary)
{
    return summary->block_count && text_equal(summary->blocks->thread, MAIN_THREAD);
}

/* There is no row where the main thread has no blocks, or where they fill the frame. */
static void add_outside_row(const struct analysis *analysis, struct block_changes *blocks,
                            double job_noise, size_t labels)
{
    if (!has_main_blocks(&analysis->base.summary) && !has_main_blocks(&analysis->head.summary))
        return;
    struct shift time = measure_shift(analysis, outside_values(analysis, &analysis->base),
                                      outside_values(analysis, &analysis->head), job_noise, labels);
    double smallest = SMALLEST_SHARE_OF_FRAME * analysis->base.summary.frame.mean_ms;
    if (fmax(time.base, time.head) < smallest || fmin(time.base, time.head) < -smallest)
        return;

    struct block_change *row = &blocks->items[blocks->count++];
    time.base = fmax(time.base, 0);
    time.head = fmax(time.head, 0);
    *row = row_of(analysis, (struct block_name){ MAIN_THREAD, OUTSIDE_ANY_BLOCK }, time);
    row->outside = true;
    if (time.base < smallest)
        row->change_pct = NAN;
}

struct block_changes block_changes_of(const struct analysis *analysis)
{
    size_t count, labels = 0;
    struct block_pair *pairs = match_blocks(analysis, &count);
    bool *moved = arena_array(analysis->arena, bool, count);
    for (size_t i = 0; i < count; i++)
        labels += !pairs[i].ignored;
    join_moved_blocks(analysis, pairs, moved, count);
    struct estimate none = { 0 };
    double job_noise =
        analysis_across_jobs(analysis, none, analysis_history_log_means(analysis)).error;

    struct block_changes blocks = {
        .items = arena_array(analysis->arena, struct block_change, count + 1),
        .limiting_thread = limiting_thread_of(analysis),
    };
    for (size_t i = 0; i < count; i++) {
        if (pairs[i].ignored || (!pairs[i].base && !pairs[i].head))
            continue;
        struct block_change *row = &blocks.items[blocks.count++];
        *row = block_row(analysis, pairs[i], job_noise, labels);
        if (moved[i] && pairs[i].base) {
            row->status = STATUS_MOVED;
            row->moved_from = pairs[i].base->path;
        }
    }
    add_outside_row(analysis, &blocks, job_noise, labels + 1);
    qsort(blocks.items, blocks.count, sizeof *blocks.items, most_added_first);
    return blocks;
}

static double mean_reading(const struct counter_summary *counter, size_t runs)
{
    double sum = 0, count = 0;
    for (size_t run = 0; counter && run < runs; run++) {
        if (!isnan(counter->values[COUNTER_MEAN][run])) {
            sum += counter->values[COUNTER_MEAN][run];
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

static struct counter_change counter_change_of(const struct analysis *analysis,
                                               struct counter_pair pair, size_t labels)
{
    const struct analysed_side *base = &analysis->base, *head = &analysis->head;
    struct counter_amounts amounts = counter_amounts_of(analysis, pair);
    struct shift shift = measure_shift(analysis, amounts.base, amounts.head, 0, labels);
    bool sparse =
        counter_is_sparse(pair.base, base->count) || counter_is_sparse(pair.head, head->count);
    return (struct counter_change){
        .name = counter_pair_name(pair),
        .base = mean_reading(pair.base, base->count),
        .head = mean_reading(pair.head, head->count),
        .base_total = sparse ? shift.base * (double)base->timelines->count : NAN,
        .head_total = sparse ? shift.head * (double)head->timelines->count : NAN,
        .change_pct = pair.head || sparse ? percent_of_base(shift) : NAN,
        .changed = count_changed(shift),
    };
}

struct counter_changes counter_changes_of(const struct analysis *analysis)
{
    struct counter_changes counters;
    const struct counter_pair *pairs = match_counters(analysis, &counters.count);
    counters.items = arena_array(analysis->arena, struct counter_change, counters.count);
    for (size_t i = 0; i < counters.count; i++)
        counters.items[i] = counter_change_of(analysis, pairs[i], counters.count);
    return counters;
}
