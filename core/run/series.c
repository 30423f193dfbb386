#include "core/run/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPAN_START,
    SPAN_DURATION,
    SPAN_LANE,
    SPAN_COLUMNS
};
enum {
    READING_FRAME,
    READING_WHOLE,
    READING_BITS,
    READING_COLUMNS
};

static bool is_time(int64_t ns)
{
    return ns >= 0 && ns <= RUN_MAX_TIME_NS;
}

static bool is_count(int64_t count)
{
    return count >= 0 && count <= UINT32_MAX;
}

static bool time_is_valid(struct row row)
{
    return is_time(row.column[0]);
}

const struct series_kind series_times = { .columns = 1, .is_valid = time_is_valid };

/* Total time is stored as its difference from self time, which is zero for every leaf. */
struct row row_from_cell(struct cell cell)
{
    int64_t children_ns = (int64_t)((uint64_t)cell.total_ns - (uint64_t)cell.self_ns);
    return (struct row){ { cell.frame, cell.calls, cell.self_ns, children_ns } };
}

static bool cell_is_valid(struct row row)
{
    struct cell cell = row_to_cell(row);
    return is_count(row.column[CELL_CALLS]) && is_time(cell.self_ns) && is_time(cell.total_ns);
}

static struct row cell_add(struct row a, struct row b)
{
    a.column[CELL_CALLS] = MIN(a.column[CELL_CALLS] + b.column[CELL_CALLS], UINT32_MAX);
    a.column[CELL_SELF] += b.column[CELL_SELF];
    a.column[CELL_CHILDREN] += b.column[CELL_CHILDREN];
    return a;
}

const struct series_kind series_cells = {
    .columns = CELL_COLUMNS,
    .keyed_by_frame = true,
    .is_valid = cell_is_valid,
    .add = cell_add,
};

struct row row_from_span(struct span span)
{
    return (struct row){ { span.start_ns, span.duration_ns, span.lane } };
}

static bool span_is_valid(struct row row)
{
    return is_time(row.column[SPAN_START]) && is_time(row.column[SPAN_DURATION]) &&
           is_count(row.column[SPAN_LANE]);
}

const struct series_kind series_spans = { .columns = SPAN_COLUMNS, .is_valid = span_is_valid };

/* Most counters are whole numbers, whose differences are small. The rest keep their exact bits. */
struct row row_from_reading(struct reading reading)
{
    struct row row = { { reading.frame } };
    if (reading.value == floor(reading.value) && fabs(reading.value) < 0x1p62)
        row.column[READING_WHOLE] = (int64_t)reading.value;
    else
        memcpy(&row.column[READING_BITS], &reading.value, sizeof reading.value);
    return row;
}

static struct reading row_to_reading(struct row row)
{
    struct reading reading = { .frame = (uint32_t)row.column[READING_FRAME] };
    memcpy(&reading.value, &row.column[READING_BITS], sizeof reading.value);
    reading.value += (double)row.column[READING_WHOLE];
    return reading;
}

static bool reading_is_valid(struct row row)
{
    return isfinite(row_to_reading(row).value);
}

static struct row reading_add(struct row a, struct row b)
{
    struct reading sum = row_to_reading(a);
    sum.value += row_to_reading(b).value;
    return row_from_reading(sum);
}

const struct series_kind series_readings = {
    .columns = READING_COLUMNS,
    .keyed_by_frame = true,
    .is_valid = reading_is_valid,
    .add = reading_add,
};

bool series_decode(struct arena *arena, const struct series_kind *kind, struct bytes segment,
                   size_t frame_count, struct row **rows, size_t *count, struct error *err)
{
    if (!segment_decode(arena, segment, kind->columns, rows, count, err))
        return false;

    int64_t previous_frame = -1;
    for (size_t i = 0; i < *count; i++) {
        int64_t frame = (*rows)[i].column[0];
        if (kind->keyed_by_frame && (frame <= previous_frame || frame >= (int64_t)frame_count))
            return fail(err, ERR_INPUT, "row %zu is out of order or past the last frame", i);
        if (!kind->is_valid((*rows)[i]))
            return fail(err, ERR_INPUT, "row %zu holds a value out of range", i);
        previous_frame = frame;
    }
    return true;
}

struct row *series_unpack(struct arena *scratch, const struct series_kind *kind,
                          struct bytes segment, size_t *count)
{
    struct row *rows;
    struct error err;
    if (!segment_decode(scratch, segment, kind->columns, &rows, count, &err))
        abort();
    return rows;
}

struct cell *block_cells(struct arena *arena, const struct block *block, size_t *count)
{
    struct arena scratch = { 0 };
    const struct row *rows = series_unpack(&scratch, &series_cells, block->cells, count);
    struct cell *cells = arena_array(arena, struct cell, *count);
    for (size_t i = 0; i < *count; i++)
        cells[i] = row_to_cell(rows[i]);
    arena_free(&scratch);
    return cells;
}

struct span *block_spans(struct arena *arena, const struct block *block, size_t *count)
{
    struct arena scratch = { 0 };
    const struct row *rows = series_unpack(&scratch, &series_spans, block->spans, count);
    struct span *spans = arena_array(arena, struct span, *count);
    for (size_t i = 0; i < *count; i++)
        spans[i] = (struct span){
            .lane = (uint32_t)rows[i].column[SPAN_LANE],
            .start_ns = rows[i].column[SPAN_START],
            .duration_ns = rows[i].column[SPAN_DURATION],
        };
    arena_free(&scratch);
    return spans;
}

struct reading *counter_readings(struct arena *arena, const struct counter *counter, size_t *count)
{
    struct arena scratch = { 0 };
    const struct row *rows = series_unpack(&scratch, &series_readings, counter->readings, count);
    struct reading *readings = arena_array(arena, struct reading, *count);
    for (size_t i = 0; i < *count; i++)
        readings[i] = row_to_reading(rows[i]);
    arena_free(&scratch);
    return readings;
}
