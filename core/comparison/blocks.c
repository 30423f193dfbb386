#include "core/comparison/early.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/comparison/match.h"
#include "core/run/path.h"
#include "core/stats/sample.h"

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
static struct shift measure_shift(const struct selection *selection, const double *values,
                                  double job_noise, size_t labels)
{
    struct estimate estimate = values_difference(selection, values);
    double base_mean = sample_mean(values, selection->base.count);
    if (selection->input->two_sided)
        labels *= selection->policy->job_benchmarks;
    if (job_noise > 0) {
        estimate.error = fmax(estimate.error, job_noise * base_mean);
        estimate.freedom = (double)selection->input->history_count - 1;
    }
    return (struct shift){
        .base = base_mean,
        .head = base_mean + estimate.value,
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
static void join_moved_blocks(const struct selection *selection, struct block_pair *pairs,
                              bool *moved, size_t count)
{
    struct namesakes {
        size_t removed_count, added_count;
        struct block_pair *removed, *added;
    } *names = arena_array(selection->arena, struct namesakes, count);
    struct table numbers = { 0 };

    for (struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        if ((pair->base && pair->head) || pair->ignored)
            continue;
        const char *leaf = path_leaf(block_pair_named(*pair)->path);
        struct namesakes *name =
            &names[table_intern(selection->arena, &numbers, leaf, strlen(leaf))];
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

static enum change_status status_of(struct shift time, double smallest_ms)
{
    if (isnan(time.base) || isnan(time.head))
        return isnan(time.head) ? STATUS_REMOVED : STATUS_ADDED;
    if (isnan(time.margin))
        time.margin = fmin(time.base, time.head) * BEYOND_ANY_NOISE_PCT / 100;
    if (fabs(time.change) > fmax(time.margin, smallest_ms))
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

/* What all rows share. */
struct table_terms {
    const struct selection *selection;
    double job_noise, frame_ms;
    size_t labels;
};

/* At an early look, a block's time is expected to vary by as many ms as the frame's. */
static struct shift time_shift(struct table_terms terms, const double *ms, size_t labels)
{
    const struct selection *selection = terms.selection;
    struct shift shift = measure_shift(selection, ms, terms.job_noise, labels);
    struct estimate expected = early_expected(selection, METRIC_MEAN);
    expected.error *= terms.frame_ms;
    if (!isnan(expected.error))
        shift.margin =
            estimate_margin(estimate_with_expected(values_difference(selection, ms), expected),
                            LABEL_RISK / 2 / (double)labels);
    return shift;
}

static struct block_change row_of(struct table_terms terms, struct block_name name,
                                  struct shift time)
{
    return (struct block_change){
        .name = name,
        .status = status_of(time, SMALLEST_SHARE_OF_FRAME * terms.frame_ms),
        .base_ms = time.base,
        .head_ms = time.head,
        .ms = { time.change, time.change - time.margin, time.change + time.margin },
        .change_pct = percent_of_base(time),
        .base_calls = NAN,
        .head_calls = NAN,
    };
}

static struct block_change block_row(struct table_terms terms, struct block_pair pair,
                                     const double *self_ms)
{
    const struct selection *selection = terms.selection;
    const struct block_summary *named = block_pair_named(pair);
    struct shift time = time_shift(terms, self_ms, terms.labels);
    struct shift calls =
        measure_shift(selection, block_values(selection, pair, BLOCK_CALLS), 0, terms.labels);
    if (!pair.base)
        time.base = calls.base = NAN;
    if (!pair.head)
        time.head = calls.head = NAN;

    struct block_change row =
        row_of(terms, (struct block_name){ named->thread, named->path }, time);
    const struct block *recorded = run_find_block(selection->head.runs, named->thread, named->path);
    row.source = recorded ? recorded->source : NULL;
    row.wait = named->wait;
    row.base_calls = calls.base;
    row.head_calls = calls.head;
    row.calls_changed = pair.base && pair.head && count_changed(calls);
    return row;
}

/* There is no row where the main thread's blocks fill the frame. */
static void add_outside_row(struct table_terms terms, struct block_changes *blocks,
                            const double *outside_ms)
{
    struct shift time = time_shift(terms, outside_ms, terms.labels + 1);
    double smallest = SMALLEST_SHARE_OF_FRAME * terms.selection->base.summary.frame.mean_ms;
    if (fmax(time.base, time.head) < smallest || fmin(time.base, time.head) < -smallest)
        return;

    struct block_change *row = &blocks->items[blocks->count++];
    time.base = fmax(time.base, 0);
    time.head = fmax(time.head, 0);
    *row = row_of(terms, (struct block_name){ MAIN_THREAD, OUTSIDE_ANY_BLOCK }, time);
    row->outside = true;
    if (time.base < smallest)
        row->change_pct = NAN;
}

/* Against a stored baseline, each block is taken to vary from job to job as the frame does. */
static double job_noise(const struct selection *selection)
{
    double *ms = values_of_figure(selection, FIGURE(mean_ms));
    for (size_t i = 0; i < selection->base.count + selection->head.count; i++)
        ms[i] = 1;
    return selection->schedule == SCHEDULE_STORED
               ? values_change(selection, values_log(selection, ms)).error
               : 0;
}

void block_changes_of(const struct selection *selection, struct block_changes *blocks)
{
    struct table_terms terms = { selection, job_noise(selection),
                                 .frame_ms = figures_mean_ms(selection, &selection->base) };
    size_t count;
    struct block_pair *pairs = match_blocks(selection, &count);
    bool *moved = arena_array(selection->arena, bool, count);
    for (size_t i = 0; i < count; i++)
        terms.labels += !pairs[i].ignored;
    join_moved_blocks(selection, pairs, moved, count);

    const double *frame_ms = frame_values(selection), *outside_ms = frame_ms;
    blocks->items = arena_array(selection->arena, struct block_change, count + 1);
    for (struct block_pair *pair = pairs; pair < pairs + count; pair++) {
        if (!pair->base && !pair->head)
            continue;
        const double *self_ms = block_values(selection, *pair, BLOCK_SELF_MS);
        const double *on_main = values_of(
            selection, pair->base && text_equal(pair->base->thread, MAIN_THREAD) ? self_ms : NULL,
            pair->head && text_equal(pair->head->thread, MAIN_THREAD)
                ? self_ms + selection->base.count
                : NULL,
            NULL);
        if (text_equal(block_pair_named(*pair)->thread, MAIN_THREAD) || moved[pair - pairs])
            outside_ms = values_add(selection, outside_ms, -1, on_main);
        if (pair->ignored)
            continue;
        struct block_change *row = &blocks->items[blocks->count++];
        *row = block_row(terms, *pair, self_ms);
        if (moved[pair - pairs] && pair->base) {
            row->status = STATUS_MOVED;
            row->moved_from = pair->base->path;
        }
    }
    if (outside_ms != frame_ms)
        add_outside_row(terms, blocks, outside_ms);
    qsort(blocks->items, blocks->count, sizeof *blocks->items, most_added_first);
}

static double mean_reading(const struct counter_summary *counter, size_t runs)
{
    return counter ? sample_mean_present(counter->values[COUNTER_MEAN], runs) : NAN;
}

static double frames_compared(const struct selection *selection, const struct selected_side *side)
{
    return (double)run_measured_frames(side->runs, selection->range);
}

static struct counter_change counter_change_of(const struct selection *selection,
                                               struct counter_pair pair, size_t labels)
{
    const struct selected_side *base = &selection->base, *head = &selection->head;
    struct shift shift = measure_shift(selection, counter_values(selection, pair), 0, labels);
    bool sparse =
        counter_is_sparse(pair.base, base->count) || counter_is_sparse(pair.head, head->count);
    return (struct counter_change){
        .name = counter_pair_name(pair),
        .base = mean_reading(pair.base, base->count),
        .head = mean_reading(pair.head, head->count),
        .base_total = sparse ? shift.base * frames_compared(selection, base) : NAN,
        .head_total = sparse ? shift.head * frames_compared(selection, head) : NAN,
        .change_pct = pair.head || sparse ? percent_of_base(shift) : NAN,
        .changed = count_changed(shift),
    };
}

struct counter_changes counter_changes_of(const struct selection *selection)
{
    struct counter_changes counters;
    const struct counter_pair *pairs = match_counters(selection, &counters.count);
    counters.items = arena_array(selection->arena, struct counter_change, counters.count);
    for (size_t i = 0; i < counters.count; i++)
        counters.items[i] = counter_change_of(selection, pairs[i], counters.count);
    return counters;
}
