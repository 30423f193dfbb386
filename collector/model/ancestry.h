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

/* A history submission. */
struct measurement {
    int64_t submission;
    const char *revision, *branch, *benchmark_version;
};

/* Newest first: of several at one commit, the first counts. */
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

/* The measurements of one branch, a commit each. */
struct line ancestry_line(struct ancestry *ancestry, struct measurements all, const char *branch);

/* For each point, its revision number or else the longest way from it to a root. These place the
 * commits of different lines among each other. */
int64_t *ancestry_depths(struct ancestry *ancestry, struct line line);

/* The measurement of `revision` or else of its nearest ancestor, on any branch; NULL if there is
 * none. A revision number without parents follows the next lower one measured on `branch`, at a
 * distance of their difference. */
const struct measurement *ancestry_nearest(struct ancestry *ancestry, struct measurements all,
                                           const char *revision, const char *branch,
                                           size_t *distance);

/* The measurements that lead up to `last` and end with it: those of its benchmark version, on its
 * branch or the main one. */
struct line ancestry_leading_to(struct ancestry *ancestry, struct measurements all,
                                const struct measurement *last, const char *main_branch);

#endif
