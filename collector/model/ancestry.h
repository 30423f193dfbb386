/* The order of commits. It comes from parents and from revision numbers, never from the time of an
 * upload, so any order of uploads gives the same answers. A cycle is walked once. */
#ifndef COLLECTOR_MODEL_ANCESTRY_H
#define COLLECTOR_MODEL_ANCESTRY_H

#include "core/base/table.h"

/* `struct ancestry ancestry = { .arena = arena };` is empty. Text is borrowed. */
struct ancestry {
    struct arena *arena;
    struct table numbers;
    struct commit *commits;
    size_t count;
};

/* Give a commit's parents in order. */
void ancestry_link(struct ancestry *ancestry, const char *revision, const char *parent);

/* For a commit whose own ancestry is left out. */
void ancestry_set_depth(struct ancestry *ancestry, const char *revision, int64_t depth);

/* How a point differs from the one before it. They are stored, so new ones go at the end. */
enum mark_bit {
    MARK_BENCHMARK_VERSION,
    MARK_COMMAND,
    MARK_COMPILER,
    MARK_FLAGS,
    MARK_PROFILE,
    MARK_DRIVER,
    MARK_MACHINE,
    MARK_SAME_BINARY,
    MARK_GAP,       /* it is not known to descend from that one */
    MARK_CONTENT,   /* these two are found on reading, for adjusted times */
    MARK_REFERENCE, /* no chain of ratios leads from the one to the other */
    MARK_BIT_COUNT,
};

/* A history submission. */
struct measurement {
    int64_t submission;
    const char *revision, *branch, *benchmark_version;
    int64_t date; /* of the commit, in seconds; 0 if it is not known */

    /* As a point of a line. */
    size_t place;
    int64_t depth; /* its revision number, or else the longest way from it to a root */
    size_t run_count;
    unsigned marks;
};

static inline bool has_mark(unsigned marks, enum mark_bit bit)
{
    return marks >> bit & 1;
}

/* Of several at one commit, the first counts. */
struct measurements {
    const struct measurement *items;
    size_t count;
};

struct line {
    const struct measurement **points; /* oldest first */
    size_t count;
    bool ordered; /* the last descends from all the others */
};

/* At most `count` points from the end. */
struct line line_last(struct line line, size_t count);

/* The points from `start` up to `end`. */
struct line line_part(struct line line, size_t start, size_t end);

/* The measurements of one branch, a commit each, with their places, depths and gaps.
 *
 * A branch has one tip. Where it forks, it was force-pushed: the side with the newest commit is the
 * branch, and the commits that only the others have are left out. Without dates, all sides stay.
 *
 * The main branch may have had other names. So with `main_tip`, any revision that is known to be on
 * it, the line also takes what was measured at its first parents under whatever name. */
struct line ancestry_line(struct ancestry *ancestry, struct measurements all, const char *branch,
                          const char *main_tip);

/* The measurement of `revision` or else of its nearest ancestor, on any branch; NULL if there is
 * none. A revision number without parents follows the next lower one measured on `branch`, at a
 * distance of their difference. */
const struct measurement *ancestry_nearest(struct ancestry *ancestry, struct measurements all,
                                           const char *revision, const char *branch,
                                           size_t *distance);

/* The measurements that lead up to `last` and end with it: those of its benchmark version, on its
 * branch, the main one or its first parents. */
struct line ancestry_leading_to(struct ancestry *ancestry, struct measurements all,
                                const struct measurement *last, const char *main_branch);

#endif
