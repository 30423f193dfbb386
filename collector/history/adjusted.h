/* Adjusted times. Only ratios to references are stored, and levels are worked out here on reading,
 * so that a withdrawn or repeated submission corrects all that rests on it. */
#ifndef COLLECTOR_HISTORY_ADJUSTED_H
#define COLLECTOR_HISTORY_ADJUSTED_H

#include "collector/store/adjustments.h"

#define NO_POINT SIZE_MAX

/* Before the name of a metric. */
#define ADJUSTED_PREFIX "adjusted_"

struct adjusted_point {
    struct stored_adjustment stored;
    size_t reference; /* NO_POINT if it is its own, or if that was withdrawn */
    size_t root;      /* the point whose solo time its level comes from */
    double reference_ms, ms;
};

struct adjusted_line {
    struct line all; /* the line's points, and then their references from elsewhere */
    size_t count;    /* of the line's own */
    struct adjusted_point *points;
    size_t *order;       /* each point after its reference */
    struct line anchors; /* those whose level is their solo time */
};

MUST_USE bool adjusted_line_load(struct store *store, int64_t track, struct line line,
                                 struct adjusted_line *adjusted, struct error *err);

/* The mean frame time at each of the line's points, with its ratio's interval. */
struct spread *adjusted_frames(struct arena *arena, const struct adjusted_line *adjusted);

/* One block, at each point of `all`. On entry, `times` has its solo times at the anchors and
 * `shares` what READING_SELF_SHARE or READING_TOTAL_SHARE gives. */
void adjusted_block(const struct adjusted_line *adjusted, const struct spread *shares,
                    struct spread *times);

/* Where something changed that no ratio can see. */
struct adjusted_break {
    unsigned marks; /* 0 where there is no break */
    double solo_change_pct;
};

/* An entry for each of the line's points, against the adjusted point before it. */
struct adjusted_break *adjusted_breaks(struct arena *arena, const struct adjusted_line *adjusted);

#endif
