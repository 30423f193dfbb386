/* A line's blocks and counters under today's names. What was stored keeps its old ones. */
#ifndef COLLECTOR_HISTORY_SERIES_H
#define COLLECTOR_HISTORY_SERIES_H

#include "collector/history/adjusted.h"
#include "collector/store/lines.h"
#include "collector/store/series.h"

struct named_series {
    struct series series;
    int64_t id;
    bool wait;
    struct series *former; /* the other names that it has had */
    size_t former_count;
};

struct series_list {
    struct named_series *items; /* in the order of series_compare */
    size_t count;
    bool is_partial; /* the track may have had more names than SERIES_MAX_LISTED */
};

/* Without the names that live on under another. */
MUST_USE bool series_list(struct store *store, const struct stored_line *stored,
                          struct series_list *list, struct error *err);

/* A list of the one with this id, whether or not it exists. */
MUST_USE bool series_find(struct store *store, const struct stored_line *stored, int64_t id,
                          bool is_block, struct series_list *list, struct error *err);

struct series_query {
    const struct stored_line *stored;
    struct line line;
    const struct adjusted_line *adjusted; /* of that line; NULL for solo times */
    bool self_time;                       /* of blocks, in place of the total */
};

enum block_metric {
    BLOCK_METRIC_TOTAL,
    BLOCK_METRIC_SELF,
    BLOCK_METRIC_ADJUSTED_TOTAL,
    BLOCK_METRIC_ADJUSTED_SELF,
    BLOCK_METRIC_COUNT,
};
extern const char *const block_metric_names[BLOCK_METRIC_COUNT];

/* Sets the last two members, once the first two are set. */
MUST_USE bool series_query_choose(struct store *store, struct series_query *query,
                                  enum block_metric metric, struct error *err);

/* Likewise for the adjusted mean frame time, which costs less than blocks do. */
MUST_USE bool series_query_frames(struct store *store, struct series_query *query,
                                  struct error *err);

/* One of figure_names at each point. Only the mean has adjusted values. */
MUST_USE bool series_read_frames(struct store *store, const struct series_query *query,
                                 size_t figure, struct spread **spreads, struct error *err);

/* `(*rows)[series][point]`, in `arena`. NaN where a point lacks the series. */
MUST_USE bool series_read(struct store *store, struct arena *arena,
                          const struct series_query *query, struct series_list list,
                          struct spread ***rows, struct error *err);

/* The values alone. */
double *spread_values(struct arena *arena, const struct spread *spreads, size_t count);
json_t *spreads_to_json(const struct spread *spreads, size_t count);
bool spreads_have_value(const struct spread *spreads, size_t count);

#endif
