/* What the columns of each kind of segment mean. Private to core/run. */
#ifndef CORE_RUN_SERIES_H
#define CORE_RUN_SERIES_H

#include "core/run/run.h"
#include "core/run/segment.h"

struct series_kind {
    size_t columns;
    bool keyed_by_frame; /* the first column is a frame number, and rises with each row */
    bool (*is_valid)(struct row row);

    /* Adds a row to another of the same frame; NULL if such rows stay apart. */
    struct row (*add)(struct row a, struct row b);
};

extern const struct series_kind series_times, series_cells, series_spans, series_readings;

enum {
    CELL_FRAME,
    CELL_CALLS,
    CELL_SELF,
    CELL_CHILDREN,
    CELL_COLUMNS
};

static inline struct cell row_to_cell(struct row row)
{
    return (struct cell){
        .frame = (uint32_t)row.column[CELL_FRAME],
        .calls = (uint32_t)row.column[CELL_CALLS],
        .self_ns = row.column[CELL_SELF],
        .total_ns =
            (int64_t)((uint64_t)row.column[CELL_SELF] + (uint64_t)row.column[CELL_CHILDREN]),
    };
}

struct row row_from_cell(struct cell cell);
struct row row_from_span(struct span span);
struct row row_from_reading(struct reading reading);

/* Unpacks a segment from outside and checks each of its rows. */
MUST_USE bool series_decode(struct arena *arena, const struct series_kind *kind,
                            struct bytes segment, size_t frame_count, struct row **rows,
                            size_t *count, struct error *err);

/* For the segments of a valid run. */
struct row *series_unpack(struct arena *scratch, const struct series_kind *kind,
                          struct bytes segment, size_t *count);

#endif
