#include "collector/history/adjusted.h"

#include "core/base/text.h"
#include "core/stats/changes.h"
#include "core/stats/sample.h"

#include <math.h>

/* A profile is part of the build, and a ratio sees it change. */
#define UNSEEN_MARKS (((1U << MARK_SAME_BINARY) - 1) & ~(1U << MARK_PROFILE))

#define LEVEL_POINTS 10

static bool content_changed(const struct stored_adjustment *before,
                            const struct stored_adjustment *after)
{
    return text_equal(before->reference, after->reference) && before->reference_output &&
           after->reference_output &&
           !text_equal(before->reference_output, after->reference_output);
}

static void set_breaks(struct adjusted_point *points, size_t count)
{
    const struct ratio_node *before = NULL;
    unsigned marks = 0;
    for (struct adjusted_point *point = points; point < points + count; point++) {
        const struct ratio_node *node = point->node;
        marks |= node->at->marks & UNSEEN_MARKS;
        if (point->is_solo)
            continue;
        if (before) {
            marks |= (unsigned)(before->root != node->root) << MARK_REFERENCE;
            marks |= (unsigned)content_changed(&before->stored, &node->stored) << MARK_CONTENT;
            point->break_marks = marks;
            point->solo_change_pct = 100 * (node->stored.solo_ms / before->stored.solo_ms - 1);
        }
        before = node;
        marks = 0;
    }
}

/* Of the stretch that ends at `last`. */
static double level_up_to(const struct adjusted_point *points, size_t last)
{
    double levels[LEVEL_POINTS];
    size_t count = 0;
    for (size_t i = last + 1 - MIN(last + 1, LEVEL_POINTS); i <= last; i++)
        if (!points[i].is_solo && points[i].node->root == points[last].node->root)
            levels[count++] = points[i].node->stored.solo_ms / points[i].node->cost;
    return sample_median(levels, count);
}

static void set_times(struct adjusted_point *points, size_t count)
{
    const struct adjusted_point *after = NULL;
    for (size_t i = count; i-- > 0;) {
        struct adjusted_point *point = &points[i];
        const struct ratio_node *node = point->node;
        if (!point->is_solo && after && after->node->root == node->root) {
            point->stretch = after->stretch;
            point->level_ms = after->level_ms;
        } else {
            point->stretch = i;
            point->level_ms = point->is_solo ? node->stored.solo_ms : level_up_to(points, i);
        }
        after = point->is_solo ? after : point;

        double reference_ms = node->reference ? node->reference->cost * point->level_ms : NAN;
        point->ms = (struct spread){ node->cost * point->level_ms,
                                     reference_ms * ratio_of(node->stored.percent.low),
                                     reference_ms * ratio_of(node->stored.percent.high) };
    }
}

bool adjusted_line_load(struct store *store, const struct stored_line *stored, struct line line,
                        bool with_blocks, struct adjusted_line *adjusted, struct error *err)
{
    *adjusted = (struct adjusted_line){ .count = line.count };
    if (line.count == 0)
        return true;
    size_t start = line.points[0]->place - MIN(line.points[0]->place, LEVEL_POINTS);
    struct line onward;
    struct ratio_tree tree;
    if (!store_line_part(store, stored, start, stored->length, &onward, err) ||
        !ratio_tree_load(store, stored->track, onward, with_blocks, &tree, err))
        return false;

    struct adjusted_point *points = arena_array(store->arena, struct adjusted_point, onward.count);
    for (size_t i = 0; i < onward.count; i++)
        points[i] =
            (struct adjusted_point){ tree.nodes[i], .is_solo = !tree.nodes[i]->stored.adjusted };
    set_breaks(points, onward.count);
    set_times(points, onward.count);

    adjusted->points = arena_array(store->arena, struct adjusted_point, line.count);
    for (size_t i = 0; i < line.count; i++) {
        size_t index = line.points[i]->place - start;
        if (index >= onward.count || onward.points[index]->submission != line.points[i]->submission)
            return fail(err, ERR_UNAVAILABLE, "the history changed while it was being read");
        adjusted->points[i] = points[index];
    }
    return true;
}

bool adjusted_change(const struct adjusted_point *base, const struct adjusted_point *head,
                     struct frame_change *change)
{
    if (base->stretch != head->stretch)
        return false;
    *change = (struct frame_change){ base->ms.value, head->ms.value,
                                     ratio_between(base->node, head->node), .detectable_pct = NAN };
    return true;
}

/* Blocks have no intervals of their own, so the frame's stands in. An absent one took no time. */
bool adjusted_block_moved(const struct frame_change *frame, double base_ms, double head_ms)
{
    double noise = (frame->percent.high - frame->percent.low) / 200;
    double least_ms =
        fmax(fmax(noise, CHANGE_LEAST_OF_FRAME) * frame->base_ms, CHANGE_LEAST * fmax(base_ms, 0));
    return fabs(fmax(head_ms, 0) - fmax(base_ms, 0)) > least_ms;
}

bool adjusted_counter_moved(struct spread base, struct spread head)
{
    if (isnan(base.value) || isnan(head.value))
        return isnan(base.value) != isnan(head.value);
    return (head.low > base.high || head.high < base.low) &&
           fabs(head.value - base.value) >= CHANGE_LEAST * fabs(base.value);
}
