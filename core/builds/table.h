/* Several ways of building, each held against one of them, as the document of docs/builds.md.
 * Every change and interval in it is the engine's. The table only says what they come to. */
#ifndef CORE_BUILDS_TABLE_H
#define CORE_BUILDS_TABLE_H

#include "core/verdict/verdict.h"

#define BUILDS_MAX_PAIRS 256

/* One variant against the reference, on one benchmark. */
struct variant_pair {
    json_t *result; /* of an input that builds_set_terms has seen; it has both sides */

    /* Of runs made alone, which give every absolute time. */
    const struct summary *reference_alone, *variant_alone;
};

struct build_time {
    const char *variant;
    double seconds;
};

struct builds {
    const char *reference;
    const char *commit; /* may be NULL */

    /* At least one. Benchmarks and variants are shown in the order they first occur here. */
    const struct variant_pair *pairs;
    size_t pair_count;

    const struct build_time *times;
    size_t time_count;
};

/* Shares the risk of a false finding among the table's pairs, and drops what only a gate needs. */
void builds_set_terms(struct comparison_input *input, size_t pair_count);

/* The document, which the caller owns. */
json_t *builds_table(const struct builds *builds);

/* Whether some variant's output differs from the reference's. Any JSON is safe here. */
bool builds_has_incorrect(const json_t *table);

#endif
