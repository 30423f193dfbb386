#include "collector/findings/confirmed.h"

#include "core/base/text.h"

#include <math.h>

static struct ratios read_step(struct arena *arena, const char *json)
{
    struct ratios step = { 0 };
    json_t *object = json_loads(json, 0, NULL);
    ratios_fields(codec_reader(arena, object), &step);
    json_decref(object);
    return step;
}

/* An absent block or counter stands at zero. */
static void add_shift(struct arena *arena, struct shifts *shifts, struct change_point change,
                      struct subject subject, double before, double after)
{
    change.before = isnan(before) ? 0 : before;
    change.after = isnan(after) ? 0 : after;
    *arena_push(arena, shifts->items, shifts->count) =
        (struct shift){ arena_copy(arena, &subject, sizeof subject), change, false };
}

static struct finding finding_of_step(struct arena *arena, const struct ratios *step, size_t from,
                                      size_t to, double before_ms, double after_ms)
{
    const struct change_point change = { CHANGE_STEP, from, to, from, to, .clarity = INFINITY };
    struct shifts shifts = { 0 };
    add_shift(arena, &shifts, change,
              (struct subject){ SUBJECT_FRAME_TIME, .metric = ADJUSTED_PREFIX "mean_ms" },
              before_ms, after_ms);
    for (size_t i = 0; i < step->block_count; i++) {
        const struct block_ratio *block = &step->blocks[i];
        const struct subject subject = { block->wait ? SUBJECT_WAIT_BLOCK : SUBJECT_BLOCK,
                                         ADJUSTED_PREFIX "self_ms", block->name.thread,
                                         block->name.path };
        add_shift(arena, &shifts, change, subject, block->base_self * before_ms,
                  block->head_self * before_ms);
    }
    for (size_t i = 0; i < step->counter_count; i++)
        add_shift(arena, &shifts, change,
                  (struct subject){ SUBJECT_COUNTER, "mean", NULL, step->counters[i].name },
                  step->counters[i].base, step->counters[i].head);
    return finding_of_shifts(shifts);
}

struct findings confirmed_findings(struct arena *arena, const struct adjusted_line *adjusted)
{
    struct findings findings = { 0 };
    for (size_t to = 0, from = NO_POINT; to < adjusted->count; to++) {
        const struct adjusted_point *point = &adjusted->points[to];
        if (point->stored.step_json && from != NO_POINT) {
            struct ratios step = read_step(arena, point->stored.step_json);
            double before_ms = adjusted->points[from].ms;
            double step_ms = before_ms * step.percent.change / 100;

            /* If commits between have been measured since, or its base withdrawn, the step counts
             * only while most of it is still here. */
            bool is_own = text_equal(step.base, adjusted->all.points[from]->revision);
            if (is_own || (point->ms - before_ms) / step_ms > 0.5)
                *arena_push(arena, findings.items, findings.count) = finding_of_step(
                    arena, &step, from, to, before_ms, is_own ? before_ms + step_ms : point->ms);
        }
        from = point->stored.adjusted ? to : from;
    }
    return findings;
}
