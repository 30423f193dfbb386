/* How far a benchmark's pairs of runs have differed in earlier comparisons. A comparison of long
 * runs that knows this can end before it has the six pairs that would show it anew. */
#ifndef CORE_COMPARISON_NOISE_H
#define CORE_COMPARISON_NOISE_H

#include "core/comparison/compare.h"

#define NOISE_MAX_RECORDS 8
#define NOISE_MAX_BYTES ((size_t)1 << 20) /* of the document */
#define NOISE_MAX_VALUES 20000

/* Whose noise it is; `machine` is a class. */
struct noise_subject {
    const char *benchmark, *variant, *machine;
};

/* What one comparison in lockstep showed. */
struct noise_record {
    double made_at_s; /* in Unix time */
    size_t pairs, frames;

    /* What the first pairs, held against the solo runs, showed lockstep to need. */
    size_t turn_frames;
    bool frozen;

    struct noise_part {
        const char *section; /* NULL for the whole */
        struct pair_spread spread;
    } * parts;
    size_t part_count;
};

struct noise {
    struct noise_record *records; /* the oldest first */
    size_t count;

    /* A digest of the benchmark's command and version, by which a runner tells that the records in
     * a collector are of the benchmark as it is now. NULL elsewhere. */
    const char *definition;
};

/* Whether the comparison had six pairs or more in lockstep, and judged the frames of one layout. */
bool noise_can_learn(const struct comparison *comparison);

/* Adds such a comparison's record, which borrows from it, and drops those that are too many or were
 * made another way. */
void noise_learn(struct arena *arena, struct noise *noise, const struct comparison_input *input,
                 const struct comparison *comparison, bool frozen, double now_s);

/* Drops the records that are too old to describe the program and the machine. */
void noise_expire(struct noise *noise, double now_s);

/* The newest record, if it is of runs like this one; otherwise NULL. `noise` may be NULL. */
const struct noise_record *noise_of_run(const struct noise *noise, const struct run *run);

/* { "definition", "records": [...] }, which the caller owns. Reading fails unless every record is
 * sound. */
json_t *noise_to_json(const struct noise *noise);
MUST_USE bool noise_from_json(struct arena *arena, const json_t *document, struct noise *noise,
                              struct error *err);

#endif
