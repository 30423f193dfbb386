#include "collector/history/between.h"

#include "collector/model/finding.h"
#include "core/base/text.h"
#include "core/run/path.h"
#include "core/run/sections.h"

#include <math.h>
#include <stdlib.h>

/* What a block added to a frame. An absent one took no time. */
static double added_ms(double base_ms, double head_ms)
{
    return fmax(head_ms, 0) - fmax(base_ms, 0);
}

static enum change_status status_of(const struct frame_change *frame, double base_ms,
                                    double head_ms)
{
    if (!adjusted_block_moved(frame, base_ms, head_ms))
        return STATUS_UNCLEAR;
    if ((isnan(base_ms) || isnan(head_ms)) &&
        block_time_only_moved(added_ms(base_ms, head_ms), frame->head_ms - frame->base_ms))
        return STATUS_MOVED;
    if (isnan(base_ms) || isnan(head_ms))
        return isnan(base_ms) ? STATUS_ADDED : STATUS_REMOVED;
    return head_ms > base_ms ? STATUS_SLOWER : STATUS_FASTER;
}

static void add_series(struct arena *arena, const struct named_series *named, struct spread base,
                       struct spread head, struct comparison *result)
{
    double change_pct = 100 * (head.value - base.value) / fabs(base.value);
    if ((isnan(base.value) && isnan(head.value)) || role_is_of_sections(named->series.thread))
        return;
    if (!named->series.thread) {
        *arena_push(arena, result->counters.items, result->counters.count) =
            (struct counter_change){ named->series.name,
                                     base.value,
                                     head.value,
                                     NAN,
                                     NAN,
                                     change_pct,
                                     adjusted_counter_moved(base, head) };
        return;
    }
    *arena_push(arena, result->blocks.items, result->blocks.count) = (struct block_change){
        .name = { named->series.thread, named->series.name },
        .wait = named->wait,
        .status = status_of(&result->frame, base.value, head.value),
        .base_ms = base.value,
        .head_ms = head.value,
        .ms = { added_ms(base.value, head.value), NAN, NAN },
        .change_pct = change_pct,
        .base_calls = NAN,
        .head_calls = NAN,
    };
}

/* What the main thread's blocks leave of the frame. */
static void add_outside(struct arena *arena, struct comparison *result)
{
    struct spread base = { .value = result->frame.base_ms },
                  head = { .value = result->frame.head_ms };
    for (size_t i = 0; i < result->blocks.count; i++) {
        const struct block_change *block = &result->blocks.items[i];
        if (text_equal(block->name.thread, MAIN_THREAD)) {
            base.value = fmax(base.value - fmax(block->base_ms, 0), 0);
            head.value = fmax(head.value - fmax(block->head_ms, 0), 0);
        }
    }
    const struct named_series outside = { .series = { MAIN_THREAD, OUTSIDE_ANY_BLOCK } };
    add_series(arena, &outside, base, head, result);
    result->blocks.items[result->blocks.count - 1].outside = true;
}

static bool added_time(const struct block_change *block)
{
    return block->status == STATUS_SLOWER || block->status == STATUS_ADDED;
}

static int culprit_first(const void *left, const void *right)
{
    const struct block_change *a = left, *b = right;
    if (added_time(a) != added_time(b))
        return added_time(a) ? -1 : 1;
    if (a->wait != b->wait)
        return a->wait ? 1 : -1;
    return (a->ms.change < b->ms.change) - (a->ms.change > b->ms.change);
}

static void decide(struct arena *arena, struct comparison *result)
{
    struct interval percent = result->frame.percent;
    double threshold_pct = result->threshold_pct;
    struct decision *decision = &result->decision;
    *decision = (struct decision){
        .verdict = VERDICT_INCONCLUSIVE,
        .reason = arena_printf(arena,
                               "The adjusted mean frame time changed by %+.1f%%, and the threshold "
                               "is %g%%.",
                               percent.change, threshold_pct),
        .headline = { "Mean frame time", arena_printf(arena, "%+.1f%%", percent.change), percent },
    };
    if (percent.change >= threshold_pct && percent.low > 0)
        decision->verdict = VERDICT_REGRESSION;
    else if (percent.change <= -threshold_pct && percent.high < 0)
        decision->verdict = VERDICT_IMPROVEMENT;
    else if (percent.high < threshold_pct)
        decision->verdict = VERDICT_PASS;
    else
        decision->next_step = "Compare the two directly, with `framegate ci --base`.";

    const struct block_change *first = result->blocks.items;
    qsort(result->blocks.items, result->blocks.count, sizeof *first, culprit_first);
    if (decision->verdict == VERDICT_REGRESSION && added_time(first))
        decision->culprit = (struct culprit){ first->name, first->ms.change };
}

bool between_adjusted(struct store *store, const struct stored_line *stored,
                      const struct submission *base, const struct submission *head,
                      const struct comparison *solo, const struct comparison **result,
                      struct error *err)
{
    const char *revisions[] = { base->revision, head->revision };
    struct series_query query = { .stored = stored };
    *result = NULL;
    if (!stored->adjusted)
        return true;
    if (!store_line_named(store, stored, (struct words){ revisions, COUNT(revisions) }, &query.line,
                          err) ||
        !series_query_choose(store, &query, BLOCK_METRIC_ADJUSTED_SELF, err))
        return false;
    if (query.line.count != COUNT(revisions))
        return true;

    size_t from = query.line.points[0]->submission != base->id, to = 1 - from;
    struct comparison made = { .engine = solo->engine,
                               .benchmark = solo->benchmark,
                               .variant = solo->variant,
                               .schedule = SCHEDULE_LOCKSTEP,
                               .threshold_pct = solo->threshold_pct,
                               .budget_ms = solo->budget_ms,
                               .warmup_frames = solo->warmup_frames,
                               .base = solo->base,
                               .head = solo->head,
                               .compared = true };
    if (query.line.points[from]->submission != base->id ||
        query.line.points[to]->submission != head->id ||
        !adjusted_change(&query.adjusted->points[from], &query.adjusted->points[to], &made.frame))
        return true;

    struct series_list list;
    struct spread **rows = NULL;
    if (!series_list(store, stored, &list, err) ||
        !series_read(store, store->arena, &query, list, &rows, err))
        return false;
    for (size_t i = 0; i < list.count; i++)
        add_series(store->arena, &list.items[i], rows[i][from], rows[i][to], &made);
    add_outside(store->arena, &made);
    decide(store->arena, &made);
    *result = arena_copy(store->arena, &made, sizeof made);
    return true;
}
