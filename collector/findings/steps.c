#include "collector/findings/steps.h"

#include "collector/store/submissions.h"
#include "core/base/text.h"

#include <math.h>

/* An absent block or counter stands at zero. */
static void add_shift(struct arena *arena, struct step *step, const struct subject *subject,
                      double before, double after)
{
    struct change_point change = { CHANGE_STEP, step->from, step->to,
                                   step->from,  step->to,   .clarity = INFINITY };
    change.before = isnan(before) ? 0 : before;
    change.after = isnan(after) ? 0 : after;
    *arena_push(arena, step->shifts.items, step->shifts.count) =
        (struct shift){ subject, change, subject->thread && (isnan(before) || isnan(after)) };
}

/* If the runner compared the two, its answer stands. It did not if their jobs overlapped, or if
 * commits between were added or withdrawn since. Then the ratios decide, as new runs would, but
 * with twice their interval, because every pair of neighbours is tried. */
static bool is_step(struct store *store, const struct ratio_node *base,
                    const struct ratio_node *head, struct interval percent, bool *sure,
                    struct error *err)
{
    if (text_equal(head->stored.compared_with, base->at->revision)) {
        *sure = head->stored.is_step;
        return true;
    }
    double size_pct = fabs(percent.change), least_pct = size_pct - (percent.high - percent.low);
    struct policy policy;
    *sure = least_pct > 0 && size_pct >= 100 * CHANGE_LEAST;
    if (*sure && !store_submission_policy(store, head->at->submission, &policy, err))
        return false;
    *sure = *sure && adjustment_shows_step(size_pct, least_pct, policy.threshold_pct);
    return true;
}

bool steps_find(struct store *store, const struct adjusted_line *adjusted, struct steps *steps,
                struct error *err)
{
    static const struct subject frame = { SUBJECT_FRAME_TIME, .metric = ADJUSTED_PREFIX "mean_ms" };
    const struct adjusted_point *points = adjusted->points, *base = NULL;
    *steps = (struct steps){ 0 };
    for (const struct adjusted_point *head = points; head < points + adjusted->count; head++) {
        base = has_mark(head->node->at->marks, MARK_GAP) ? NULL : base;
        if (head->is_solo)
            continue;
        struct step step = { .to = (size_t)(head - points) };
        bool sure = false;
        if (base && adjusted_change(base, head, &step.frame) &&
            !is_step(store, base->node, head->node, step.frame.percent, &sure, err))
            return false;
        if (sure) {
            step.from = (size_t)(base - points);
            add_shift(store->arena, &step, &frame, step.frame.base_ms, step.frame.head_ms);
            *arena_push(store->arena, steps->items, steps->count) = step;
        }
        base = head;
    }
    return true;
}

void steps_explain(struct arena *arena, struct steps steps, const struct subject *subject,
                   const struct spread *values)
{
    for (size_t i = 0; i < steps.count; i++) {
        struct step *step = &steps.items[i];
        struct spread base = values[step->from], head = values[step->to];
        if (subject->kind == SUBJECT_SECTION && isnan(base.value + head.value))
            continue; /* a mark that came or went changed no frame */
        if (subject->kind == SUBJECT_COUNTER
                ? adjusted_counter_moved(base, head)
                : adjusted_block_moved(&step->frame, base.value, head.value))
            add_shift(arena, step, subject, base.value, head.value);
    }
}
