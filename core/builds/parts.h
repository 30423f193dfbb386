/* The parts of a table of builds. Private to core/builds. */
#ifndef CORE_BUILDS_PARTS_H
#define CORE_BUILDS_PARTS_H

#include "core/builds/table.h"

/* The pairs of one benchmark. */
struct heat {
    const char *benchmark;
    const struct variant_pair **pairs;
    size_t count;
};

const char *pair_variant(const struct variant_pair *pair);

/* Whether the variant's output is known to match the reference's. */
enum known pair_output_matches(const struct variant_pair *pair);

/* An entry of "benchmarks", without "fastest". */
json_t *heat_to_json(struct arena *arena, const struct heat *heat, const char *reference);

/* Sets what follows from "benchmarks": each variant's status and note, and who is fastest. */
void standings_add(struct arena *arena, json_t *table);

json_t *caveats_gather(struct arena *arena, const struct builds *builds, const json_t *table);

/* "a, b and c", of an array of text. */
const char *names_in_words(struct arena *arena, const json_t *names);

#endif
