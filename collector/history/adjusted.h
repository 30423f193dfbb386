/* A commit's figures, as every page shows them. Only ratios are stored, and times are worked out
 * here on reading, so that a withdrawn or repeated submission corrects all that rests on it:
 *
 *     time = cost in the tree of ratios × level
 *
 * Points that ratios connect form a stretch, whose level comes from the solo times of its last
 * commits. A point with only solo times is a stretch by itself. The result never depends on which
 * points were asked for. */
#ifndef COLLECTOR_HISTORY_ADJUSTED_H
#define COLLECTOR_HISTORY_ADJUSTED_H

#include "collector/history/references.h"
#include "collector/store/lines.h"

/* Before the name of a metric. */
#define ADJUSTED_PREFIX "adjusted_"

struct adjusted_point {
    const struct ratio_node *node;
    bool is_solo;
    size_t stretch; /* the same for points that can be compared */
    double level_ms;
    struct spread ms; /* the mean frame, with the interval of its own ratio */

    /* What changed that no ratio can see, since the adjusted point before. 0 for nothing. */
    unsigned break_marks;
    double solo_change_pct;
};

struct adjusted_line {
    struct adjusted_point *points;
    size_t count;
};

/* `line` has any of the stored line's points, in order. The cost grows with the distance from the
 * first of them to the end, and `with_blocks` with the number of references before it too. */
MUST_USE bool adjusted_line_load(struct store *store, const struct stored_line *stored,
                                 struct line line, bool with_blocks, struct adjusted_line *adjusted,
                                 struct error *err);

/* Whether a block or a counter differs between two points by more than their noise explains. */
bool adjusted_block_moved(const struct frame_change *frame, double base_ms, double head_ms);
bool adjusted_counter_moved(struct spread base, struct spread head);

/* False if no ratios connect the two. */
bool adjusted_change(const struct adjusted_point *base, const struct adjusted_point *head,
                     struct frame_change *change);

#endif
