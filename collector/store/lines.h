/* The stored order of commits. A line is one branch of one track, with a point for each commit that
 * was measured. collector/history/order.c keeps them up to date. */
#ifndef COLLECTOR_STORE_LINES_H
#define COLLECTOR_STORE_LINES_H

#include "collector/model/renames.h"
#include "collector/store/history.h"

/* In place of its name, which may change. */
#define MAIN_LINE ""

struct stored_line {
    int64_t track;
    const char *branch; /* or MAIN_LINE */
    size_t length;
    bool ordered, adjusted;
    struct line_renames renames;
};

/* MAIN_LINE for NULL and for the main branch's name. */
const char *line_key(const struct store *store, const char *branch);
const char *line_branch_name(const struct store *store, const struct stored_line *stored);

/* It is empty if the branch has no history. ERR_NOT_FOUND if there is no such track. */
MUST_USE bool store_line_find(struct store *store, int64_t track, const char *branch,
                              struct stored_line *stored, struct error *err);

/* By track and name, the main one first. Zero stands for every track. */
MUST_USE bool store_lines_list(struct store *store, int64_t track, struct stored_line **lines,
                               size_t *count, struct error *err);

/* The points from `start` up to `end`; the last so many; and those at some ascending places. They
 * have no branch or benchmark version. */
MUST_USE bool store_line_part(struct store *store, const struct stored_line *stored, size_t start,
                              size_t end, struct line *line, struct error *err);
MUST_USE bool store_line_last(struct store *store, const struct stored_line *stored, size_t count,
                              struct line *line, struct error *err);
MUST_USE bool store_line_sample(struct store *store, const struct stored_line *stored,
                                struct ids places, struct line *line, struct error *err);

/* Those of some revisions, as far as the line has them, in its order. */
MUST_USE bool store_line_named(struct store *store, const struct stored_line *stored,
                               struct words revisions, struct line *line, struct error *err);

/* Leaves `*place` as it is if the revision is NULL or not on the line. */
MUST_USE bool store_line_place(struct store *store, const struct stored_line *stored,
                               const char *revision, size_t *place, struct error *err);

/* Where `count` points start that have the revision in their middle, as far as the line allows.
 * Without such a revision they are the last ones. */
MUST_USE bool store_line_window(struct store *store, const struct stored_line *stored,
                                const char *revision, size_t count, size_t *start,
                                struct error *err);

/* `end` replaces the line's last points, from the place of its first. An empty line is removed. */
MUST_USE bool store_line_write(struct store *store, const struct stored_line *stored,
                               struct line end, struct error *err);

/* The depths, from `least` up, at which any track has measured the main branch. */
MUST_USE bool store_main_depths(struct store *store, int64_t least, struct ids *depths,
                                struct error *err);

/* The slugs of the projects with a track that has history but no line, as after a migration. */
MUST_USE bool store_projects_unordered(struct store *store, struct words *slugs, struct error *err);

#endif
