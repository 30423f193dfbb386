/* Which submissions a table of builds is about, and the table that they make. */
#ifndef COLLECTOR_HISTORY_VARIANTS_H
#define COLLECTOR_HISTORY_VARIANTS_H

#include "collector/store/submissions.h"
#include "core/builds/table.h"

struct stored_pair {
    struct submission base, head;
    struct submission base_solo, head_solo; /* may be the same as those */
    struct comparison_input input;          /* as judge_submissions takes it */
    const struct comparison *result;        /* the runner's, or NULL if nobody has judged them */
};

struct variants_query {
    const char *revision;
    const char *machine;                 /* may be NULL if there is only one */
    const char *reference;               /* NULL for the first that was uploaded */
    const json_t *variants, *benchmarks; /* arrays of patterns; NULL or empty for all */
    struct policy policy;
};

/* Holds the commit's newest upload of each benchmark and variant against the reference's. Paired
 * submissions are left out. Finds at least one pair, or fails. */
MUST_USE bool variants_find(struct store *store, const struct variants_query *query,
                            struct stored_pair **pairs, size_t *count, struct error *err);

/* `builds` has everything but its pairs. */
MUST_USE bool variants_judge(struct store *store, struct stored_pair *stored, size_t count,
                             struct builds builds, struct builds_table *table, struct error *err);

#endif
