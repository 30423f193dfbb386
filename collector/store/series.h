/* The names of a track's blocks and counters, and their values along a line, as they are stored. */
#ifndef COLLECTOR_STORE_SERIES_H
#define COLLECTOR_STORE_SERIES_H

#include "collector/store/history.h"

/* Some programs make new names in every run, so no more than this many are ever read. */
#define SERIES_MAX_LISTED 20000

struct series {
    const char *thread; /* NULL for a counter */
    const char *name;
};

int64_t series_id(struct series series);
json_t *series_to_json(struct series series);

/* For qsort: blocks and then counters, each in their usual order. */
int series_compare(const void *left, const void *right);

struct listed_series {
    struct series series;
    bool in_latest, wait;
};

/* The counters and the longest blocks of the submission `latest`, and then the newest of the other
 * names in the track's history. */
MUST_USE bool store_series_list(struct store *store, int64_t track, int64_t latest,
                                struct listed_series **listed, size_t *count, struct error *err);

/* Whether the earlier submission has a block or counter, under any name, that the later lacks. */
MUST_USE bool store_series_lost(struct store *store, int64_t earlier, int64_t later, bool *lost,
                                struct error *err);

enum reading_kind {
    READING_TOTAL_MS,
    READING_SELF_MS,
    READING_COUNTER,
    READING_TOTAL_SHARE, /* in these two, the value is head's and `low` is base's */
    READING_SELF_SHARE,
    READING_KIND_COUNT,
};

struct series_reading {
    int64_t series, submission;
    struct spread spread;
};

/* In no order, and perhaps with some of other submissions. The database's reply is not kept, so
 * memory is bounded by `arena` alone. */
MUST_USE bool store_series_readings(struct store *store, struct arena *arena, int64_t track,
                                    struct line line, enum reading_kind kind, struct ids series,
                                    struct series_reading **readings, size_t *count,
                                    struct error *err);

#endif
