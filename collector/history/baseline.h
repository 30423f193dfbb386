/* Which two submissions a check is about. */
#ifndef COLLECTOR_HISTORY_BASELINE_H
#define COLLECTOR_HISTORY_BASELINE_H

#include "collector/model/ancestry.h"
#include "collector/store/submissions.h"
#include "core/comparison/compare.h"

struct head_query {
    struct track track; /* without an id; the machine may be NULL if there is only one */
    const char *revision;
    int64_t submission; /* 0 for the newest */
};

/* Paired submissions are never heads: their times mean something only beside their partner's. */
MUST_USE bool head_find(struct store *store, const struct head_query *query,
                        struct submission *head, struct error *err);

struct baseline_query {
    const char *revision, *branch;
    const json_t *ancestry;      /* checked; it adds to what is stored, for this question only */
    const struct policy *policy; /* its gate and its rules name blocks whose history is needed */
};

struct baseline {
    const struct submission *submission; /* NULL if there is none */
    size_t distance;
    struct frame_figures *history; /* as struct comparison_input takes it */
    size_t history_count;
    struct block_history *block_histories;
    size_t block_history_count;
};

/* The history submission at the revision or its nearest measured ancestor. One from another machine
 * is taken only if the head's machine has none, so that the verdict can say so. */
MUST_USE bool baseline_find(struct store *store, const struct submission *head,
                            const struct baseline_query *query, struct baseline *baseline,
                            struct error *err);

/* The measurements that lead up to that one on a track, MAX_HISTORY at most. */
MUST_USE bool baseline_line(struct store *store, int64_t track, const struct baseline_query *query,
                            struct line *line, struct error *err);

void baseline_lend_history(const struct baseline *baseline, struct comparison_input *input);

/* Gives the input, which has its policy, the history that a check against `base` would have. */
MUST_USE bool baseline_history(struct store *store, const struct submission *base,
                               struct comparison_input *input, struct error *err);

#endif
