/* Several ways of building, each held against one of them, as the document of docs/results.md.
 * Every change and interval in it is the engine's. The table only says what they come to. */
#ifndef CORE_BUILDS_TABLE_H
#define CORE_BUILDS_TABLE_H

#include "core/comparison/compare.h"

#define BUILDS_MAX_PAIRS 256

/* One variant against the reference, on one benchmark. */
struct variant_pair {
    const struct comparison *comparison; /* of an input that builds_set_terms has seen */

    /* Of runs made alone, which give every absolute time. */
    const struct summary *reference_solo, *variant_solo;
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

    struct words output_may_differ; /* variants whose checksums are not to be compared */
    bool checks_profile; /* the reference has a stored profile, and the other a fresh one */
};

/* Shares the risk of a false finding among the table's pairs, and drops what only a gate needs. */
void builds_set_terms(struct comparison_input *input, size_t pair_count);

/* A variant takes the first of these that it has on any benchmark, but `mixed` if it is faster on
 * one and slower on another. Only blocks are added, removed or moved. */
enum build_status {
    BUILD_REFERENCE,
    BUILD_INCORRECT,
    BUILD_FASTER,
    BUILD_SLOWER,
    BUILD_SLIGHT,
    BUILD_NOISE,
    BUILD_UNKNOWN,
    BUILD_INCOMPARABLE,
    BUILD_MIXED,
    BUILD_ADDED,
    BUILD_REMOVED,
    BUILD_MOVED,
    BUILD_STATUS_COUNT,
};
extern const char *const build_status_names[BUILD_STATUS_COUNT];

/* A variant's checksum against the reference's. */
enum output_match {
    OUTPUT_UNCHECKED,
    OUTPUT_SAME,
    OUTPUT_OTHER,
    OUTPUT_MAY_DIFFER,
};

/* A variant against the reference, in a benchmark's frames or in one block. */
struct variant_change {
    const char *name;
    enum build_status status;
    struct interval percent;
};

struct variant_row {
    struct variant_change change;
    enum known trained; /* on this benchmark */
    bool more_hitches;
    enum schedule schedule; /* this and `runs` are not for the reference */
    size_t runs, alone_runs;
    const char *checksum;
    struct frame_figures alone;

    /* The reference's mean alone with the change applied, and this build's own percentiles scaled
     * alike. Unlike `alone`, they agree with the change. */
    double mean_ms, p95_ms, p99_ms;
    struct function_change *functions; /* if they were sampled */
    size_t function_count;
    enum output_match output;
};

struct table_block {
    struct block_name name;
    bool wait;
    double self_ms; /* of the reference, alone */
    struct variant_change *changes;
    size_t change_count;
};

struct table_benchmark {
    const char *name, *gate;
    struct words fastest;
    double threshold_pct;
    struct variant_row *rows; /* the reference's first */
    size_t row_count;
    struct table_block *blocks; /* the costliest first */
    size_t block_count;
    struct table_block *sections; /* each one's name as the path, and its mean frame as the time */
    size_t section_count;
};

struct table_variant {
    const char *name, *note;
    enum build_status status;
    double build_s, code_change_pct;
    struct build build;
};

struct builds_table {
    const char *summary, *advice, *reference, *commit;
    struct words fastest, incorrect;
    bool checks_profile;
    size_t engine;
    struct machine machine;
    struct table_variant *variants; /* the reference first */
    size_t variant_count;
    struct table_benchmark *benchmarks;
    size_t benchmark_count;
    struct caveats caveats;
};

/* It borrows from the pairs. */
struct builds_table builds_table_make(struct arena *arena, const struct builds *builds);

/* Whether the table checks a profile, and a fresh one is faster on some benchmark. */
bool builds_profile_is_stale(const struct builds_table *table);

/* The document, which the caller owns. Any JSON can be read. */
json_t *builds_table_to_json(const struct builds_table *table);
struct builds_table builds_table_from_json(struct arena *arena, const json_t *document);

#endif
