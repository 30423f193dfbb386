#include "core/run/builder.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/path.h"
#include "core/run/series.h"

#include <stdlib.h>
#include <string.h>

/* Spans only draw timelines, so they get a quarter of a run's bytes and are then left out. */
#define MAX_SPAN_BYTES (RUN_MAX_BYTES / 4)

#define MAX_SOURCE_BYTES (RUN_MAX_MANIFEST_BYTES / 16)

/* Rows as they arrived, as differences: a fifth of the memory that plain rows would take. The
 * latest row is kept apart, so that the threads of a role add up in it. */
struct pile {
    struct buffer deltas;
    struct row last, latest;
    size_t count; /* with the latest */
};

struct pending_block {
    const char *thread, *path, *source;
    bool wait;
    const bool *kept_frames; /* NULL for all */
    struct pile cells, spans;
};

struct pending_counter {
    const char *name;
    struct pile readings;
};

struct builder {
    struct arena arena;
    struct buffer frame_ns, cpu_ns; /* arrays of int64_t */
    struct table block_numbers, counter_numbers;
    struct pending_block *blocks;
    struct pending_counter *counters;
    size_t block_count, counter_count;
    size_t name_bytes, source_bytes, pile_bytes, span_bytes;
};

struct builder *builder_new(void)
{
    struct arena arena = { 0 };
    struct builder *builder = arena_new(&arena, struct builder);
    builder->arena = arena;
    return builder;
}

void builder_free(struct builder *builder)
{
    if (!builder)
        return;
    for (size_t i = 0; i < builder->block_count; i++) {
        buffer_free(&builder->blocks[i].cells.deltas);
        buffer_free(&builder->blocks[i].spans.deltas);
    }
    for (size_t i = 0; i < builder->counter_count; i++)
        buffer_free(&builder->counters[i].readings.deltas);
    buffer_free(&builder->frame_ns);
    buffer_free(&builder->cpu_ns);

    struct arena arena = builder->arena; /* the builder lives in it */
    arena_free(&arena);
}

static size_t frames_so_far(const struct builder *builder)
{
    return builder->frame_ns.size / sizeof(int64_t);
}

static bool too_many_frames(struct error *err)
{
    return fail(err, ERR_LIMIT, "more than the limit of %d frames a run", RUN_MAX_FRAMES);
}

static bool out_of_range(struct error *err)
{
    return fail(err, ERR_INPUT, "a value is out of range: times run from zero to eleven days");
}

bool builder_frame(struct builder *builder, int64_t frame_ns, int64_t cpu_ns, struct error *err)
{
    if (frames_so_far(builder) == RUN_MAX_FRAMES)
        return too_many_frames(err);
    if (frame_ns < 0 || frame_ns > RUN_MAX_TIME_NS || cpu_ns > RUN_MAX_TIME_NS)
        return out_of_range(err);

    buffer_append(&builder->frame_ns, &frame_ns, sizeof frame_ns);
    if (cpu_ns >= 0)
        buffer_append(&builder->cpu_ns, &cpu_ns, sizeof cpu_ns);
    return true;
}

/* Names fill the manifest, whose other half is left for its syntax. */
static bool admit_name(struct builder *builder, size_t size, struct error *err)
{
    builder->name_bytes += size;
    if (builder->name_bytes > RUN_MAX_MANIFEST_BYTES / 2)
        return fail(err, ERR_LIMIT,
                    "the names of blocks and counters are over the limit of %zu MiB",
                    RUN_MAX_MANIFEST_BYTES / 2 >> 20);
    return true;
}

static bool add_block(struct builder *builder, const char *thread, const char *path,
                      struct error *err)
{
    if (builder->block_count == RUN_MAX_BLOCKS)
        return fail(err, ERR_LIMIT, "more than the limit of %d blocks a run", RUN_MAX_BLOCKS);
    if (!name_check("thread", thread, err) || !path_check(path, err) ||
        !admit_name(builder, strlen(thread) + strlen(path), err))
        return false;

    *arena_push(&builder->arena, builder->blocks, builder->block_count) = (struct pending_block){
        .thread = arena_text(&builder->arena, thread),
        .path = arena_text(&builder->arena, path),
    };
    return true;
}

bool builder_block(struct builder *builder, const char *thread, const char *path, bool wait,
                   size_t *block, struct error *err)
{
    struct arena scratch = { 0 };
    thread = text_clean(&scratch, thread, strlen(thread));
    path = text_clean(&scratch, path, strlen(path));
    struct bytes identity = block_identity(&scratch, thread, path);

    bool ok = table_find(&builder->block_numbers, identity.data, identity.size, block) ||
              add_block(builder, thread, path, err);
    if (ok) {
        *block =
            table_intern(&builder->arena, &builder->block_numbers, identity.data, identity.size);
        builder->blocks[*block].wait |= wait;
    }
    arena_free(&scratch);
    return ok;
}

/* They are the first to go when the manifest grows large. */
void builder_block_source(struct builder *builder, size_t block, const char *source)
{
    if (!source || builder->blocks[block].source || builder->source_bytes > MAX_SOURCE_BYTES)
        return;
    builder->blocks[block].source = text_clean(&builder->arena, source, strlen(source));
    builder->source_bytes += strlen(source) + sizeof "\"source\":\"\",";
}

static bool add_counter(struct builder *builder, const char *name, struct error *err)
{
    if (builder->counter_count == RUN_MAX_COUNTERS)
        return fail(err, ERR_LIMIT, "more than the limit of %d counters a run", RUN_MAX_COUNTERS);
    if (!name_check("counter", name, err) || !admit_name(builder, strlen(name), err))
        return false;

    arena_push(&builder->arena, builder->counters, builder->counter_count)->name =
        arena_text(&builder->arena, name);
    return true;
}

bool builder_counter(struct builder *builder, const char *name, size_t *counter, struct error *err)
{
    struct arena scratch = { 0 };
    name = text_clean(&scratch, name, strlen(name));

    bool ok = table_find(&builder->counter_numbers, name, strlen(name), counter) ||
              add_counter(builder, name, err);
    if (ok)
        *counter = table_intern(&builder->arena, &builder->counter_numbers, name, strlen(name));
    arena_free(&scratch);
    return ok;
}

static void pile_store_latest(struct pile *pile, size_t columns)
{
    for (size_t column = 0; pile->count > 0 && column < columns; column++)
        delta_put(&pile->deltas, pile->last.column[column], pile->latest.column[column]);
    pile->last = pile->latest;
}

static bool pile_add(struct builder *builder, struct pile *pile, const struct series_kind *kind,
                     struct row row, struct error *err)
{
    if (!kind->is_valid(row))
        return out_of_range(err);
    /* The frame after the last may have begun, and is dropped at the end. */
    if (kind->keyed_by_frame && row.column[0] > RUN_MAX_FRAMES)
        return too_many_frames(err);

    /* Readings are summed in order of size, so that rounding does not depend on the threads. */
    if (kind == &series_cells && pile->count > 0 && pile->latest.column[0] == row.column[0]) {
        pile->latest = kind->add(pile->latest, row);
        return kind->is_valid(pile->latest) || out_of_range(err);
    }

    size_t before = pile->deltas.size;
    pile_store_latest(pile, kind->columns);
    pile->latest = row;
    pile->count++;

    builder->pile_bytes += pile->deltas.size - before;
    if (builder->pile_bytes > RUN_MAX_BYTES)
        return fail(err, ERR_LIMIT, "more than the limit of %zu MiB a run", RUN_MAX_BYTES >> 20);
    return true;
}

void builder_block_frames(struct builder *builder, size_t block, const bool *kept)
{
    builder->blocks[block].kept_frames = kept;
}

bool builder_cell(struct builder *builder, size_t block, struct cell cell, struct error *err)
{
    struct pile *pile = &builder->blocks[block].cells;
    return pile_add(builder, pile, &series_cells, row_from_cell(cell), err);
}

bool builder_span(struct builder *builder, size_t block, struct span span, struct error *err)
{
    struct pile *pile = &builder->blocks[block].spans;
    if (pile->count == RUN_MAX_FRAMES || builder->span_bytes >= MAX_SPAN_BYTES)
        return true;
    size_t before = builder->pile_bytes;
    bool ok = pile_add(builder, pile, &series_spans, row_from_span(span), err);
    builder->span_bytes += builder->pile_bytes - before;
    return ok;
}

bool builder_reading(struct builder *builder, size_t counter, struct reading reading,
                     struct error *err)
{
    struct pile *pile = &builder->counters[counter].readings;
    return pile_add(builder, pile, &series_readings, row_from_reading(reading), err);
}

/* By every column, so that the order in which rows arrived leaves no trace. */
static int row_compare(const void *a, const void *b)
{
    const int64_t *first = ((const struct row *)a)->column;
    const int64_t *second = ((const struct row *)b)->column;
    for (size_t i = 0; i < SEGMENT_MAX_COLUMNS; i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return 0;
}

static struct row *pile_sorted(struct arena *scratch, const struct pile *pile, size_t columns)
{
    struct row *rows = arena_array(scratch, struct row, pile->count);
    struct bytes deltas = buffer_bytes(&pile->deltas);
    struct row row = { { 0 } };
    bool in_order = true;
    for (size_t i = 0; i < pile->count; i++) {
        for (size_t column = 0; column < columns; column++)
            if (!delta_take(&deltas, &row.column[column]))
                abort();
        rows[i] = row;
        in_order = in_order && (i == 0 || row_compare(&rows[i - 1], &row) <= 0);
    }
    if (!in_order)
        qsort(rows, pile->count, sizeof *rows, row_compare);
    return rows;
}

/* Empties the pile into a segment of the rows whose first column is below `end`, and true in
 * `wanted` if that is given. */
static bool pile_finish(struct arena *arena, struct pile *pile, const struct series_kind *kind,
                        int64_t end, const bool *wanted, struct bytes *segment, struct error *err)
{
    struct arena scratch = { 0 };
    pile_store_latest(pile, kind->columns);
    struct row *rows = pile_sorted(&scratch, pile, kind->columns);

    bool ok = true;
    size_t kept = 0;
    for (size_t i = 0; ok && i < pile->count && rows[i].column[0] < end; i++) {
        if (wanted && !wanted[rows[i].column[0]])
            continue;
        bool same_frame = kind->add && kept && rows[kept - 1].column[0] == rows[i].column[0];
        if (same_frame)
            rows[kept - 1] = kind->add(rows[kept - 1], rows[i]);
        else
            rows[kept++] = rows[i];
        ok = kind->is_valid(rows[kept - 1]) || out_of_range(err);
    }
    *segment = segment_encode(arena, rows, kept, kind->columns);

    arena_free(&scratch);
    buffer_free(&pile->deltas);
    *pile = (struct pile){ 0 };
    return ok;
}

static int64_t duration_ns(const struct run *run)
{
    int64_t sum = 0;
    for (size_t frame = 0; frame < run->frame_count && sum <= RUN_MAX_TIME_NS; frame++)
        sum += run->frame_ns[frame];
    return sum;
}

static bool finish_blocks(struct builder *builder, struct arena *arena, struct run *run,
                          struct error *err)
{
    int64_t end_frame = (int64_t)run->frame_count;
    int64_t end_ns = duration_ns(run);
    run->blocks = arena_array(arena, struct block, builder->block_count);
    run->block_count = 0;

    for (size_t i = 0; i < builder->block_count; i++) {
        struct pending_block *pending = &builder->blocks[i];
        struct block block = {
            .thread = arena_text(arena, pending->thread),
            .path = arena_text(arena, pending->path),
            .source = arena_text(arena, pending->source),
            .wait = pending->wait,
        };
        if (!pile_finish(arena, &pending->cells, &series_cells, end_frame, pending->kept_frames,
                         &block.cells, err) ||
            !pile_finish(arena, &pending->spans, &series_spans, end_ns, NULL, &block.spans, err))
            return fail_within(err, "block %.200s", block.path);
        if (block.cells.size)
            run->blocks[run->block_count++] = block;
    }
    qsort(run->blocks, run->block_count, sizeof *run->blocks, block_compare);
    return true;
}

static int counter_compare(const void *a, const void *b)
{
    return strcmp(((const struct counter *)a)->name, ((const struct counter *)b)->name);
}

static bool finish_counters(struct builder *builder, struct arena *arena, struct run *run,
                            struct error *err)
{
    run->counters = arena_array(arena, struct counter, builder->counter_count);
    run->counter_count = 0;

    for (size_t i = 0; i < builder->counter_count; i++) {
        struct pending_counter *pending = &builder->counters[i];
        struct counter counter = { .name = arena_text(arena, pending->name) };
        if (!pile_finish(arena, &pending->readings, &series_readings, (int64_t)run->frame_count,
                         NULL, &counter.readings, err))
            return fail_within(err, "counter %.200s", counter.name);
        if (counter.readings.size)
            run->counters[run->counter_count++] = counter;
    }
    qsort(run->counters, run->counter_count, sizeof *run->counters, counter_compare);
    return true;
}

bool builder_finish(struct builder *builder, struct arena *arena, struct run *run,
                    struct error *err)
{
    if (frames_so_far(builder) == 0)
        return fail(err, ERR_INPUT, "there are no frames");

    const struct buffer *cpu_ns = &builder->cpu_ns;
    bool cpu_is_whole = cpu_ns->size == builder->frame_ns.size;
    run->frame_count = frames_so_far(builder);
    run->frame_ns = arena_copy(arena, builder->frame_ns.data, builder->frame_ns.size);
    run->cpu_ns = cpu_is_whole ? arena_copy(arena, cpu_ns->data, cpu_ns->size) : NULL;
    if (builder->span_bytes >= MAX_SPAN_BYTES)
        run_note(arena, run, "timeline_cut",
                 "the timeline passed its limit of %zu MiB and stops there; every block's times "
                 "are whole",
                 MAX_SPAN_BYTES >> 20);
    return finish_blocks(builder, arena, run, err) && finish_counters(builder, arena, run, err);
}
