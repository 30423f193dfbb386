/* The parts of a table of builds. Private to core/builds. */
#ifndef CORE_BUILDS_PARTS_H
#define CORE_BUILDS_PARTS_H

#include "core/builds/table.h"

enum output_match output_of(const struct builds *builds, const struct comparison *comparison);

/* Why the variant cannot be held against the reference, as a sentence; NULL if it can. */
const char *why_incomparable(const struct comparison *comparison);

/* From all the pairs of the benchmark of `first`, which is the earliest. Leaves `fastest` empty. */
struct table_benchmark benchmark_of(struct arena *arena, const struct builds *builds,
                                    const struct variant_pair *first);

/* NULL if the variant was not measured there. */
const struct variant_row *benchmark_row(const struct table_benchmark *benchmark,
                                        const char *variant);

/* Sets what follows from the benchmarks: each variant's status and note, and who is fastest. */
void table_rank(struct arena *arena, struct builds_table *table);

void table_add_caveats(struct arena *arena, struct builds_table *table,
                       const struct builds *builds);

/* A variant's change over some benchmarks: the means of theirs. NaN if there are none. */
struct gain {
    struct words benchmarks;
    struct interval percent;
};
struct gain table_gain(struct arena *arena, const struct builds_table *table, const char *variant,
                       bool where_trained);

/* "4.1% less time, between 3.0% and 5.2%, on city" */
const char *gain_words(struct arena *arena, struct gain gain);

/* The summary and the advice of a table that checks a profile. */
void table_judge_profile(struct arena *arena, struct builds_table *table);

/* After table_rank. */
const char *table_advice(struct arena *arena, const struct builds_table *table);

#endif
