/* The links from commits to their parents. A link lists the submissions that sent it, so that a
 * withdrawal can take it back. Changing them takes store_project_lock. */
#ifndef COLLECTOR_STORE_ANCESTRY_H
#define COLLECTOR_STORE_ANCESTRY_H

#include "collector/store/history.h"

/* Adds a checked array of { "commit": ..., "parents": [...] }. `*reorders` says that a commit which
 * was known already got other parents, which may move the points of any line. */
MUST_USE bool store_ancestry_add(struct store *store, int64_t submission, const json_t *commits,
                                 bool *reorders, struct error *err);

/* Takes the submission off its links. Those that are left without a sender stay for now. */
MUST_USE bool store_ancestry_disown(struct store *store, int64_t submission, json_t **unsent,
                                    struct error *err);

/* Removes the links without a sender of an array of revisions, as store_ancestry_disown gave it. */
MUST_USE bool store_ancestry_remove(struct store *store, const json_t *unsent, struct error *err);

/* All of it, but for the links that store_ancestry_remove would remove. `unsent` may be NULL. */
MUST_USE bool store_ancestry_load(struct store *store, const json_t *unsent,
                                  struct ancestry *ancestry, struct error *err);

MUST_USE bool store_commit_has_child(struct store *store, const char *revision, bool *has_child,
                                     struct error *err);

/* Ancestry and one track's measurements, but only for the `reach` commits nearest to `starts`, an
 * array of revisions, and the revision numbers just below them. `whole` says that this left nothing
 * out. */
MUST_USE bool store_history_near(struct store *store, int64_t track, const json_t *starts,
                                 size_t reach, struct ancestry *ancestry,
                                 struct measurements *measurements, bool *whole, struct error *err);

/* The same from one revision back to the points of a line, which get their depths. `branch` is as
 * in struct stored_line. `whole` is false if that is too far. */
MUST_USE bool store_history_since_points(struct store *store, int64_t track, const char *branch,
                                         const char *revision, struct ancestry *ancestry,
                                         struct measurements *measurements, bool *whole,
                                         struct error *err);

#endif
