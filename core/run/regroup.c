#include "core/run/regroup.h"

#include "core/run/series.h"

static const int64_t *join_times(struct arena *arena, const struct run *run, const int64_t *values,
                                 const size_t *joined, bool is_total)
{
    int64_t *sums = values ? arena_array(arena, int64_t, joined[run->frame_count] + 1) : NULL;
    for (size_t frame = 0; sums && frame < run->frame_count; frame++)
        sums[joined[frame]] =
            MIN((is_total ? 0 : sums[joined[frame]]) + values[frame], RUN_MAX_TIME_NS);
    return sums;
}

/* A row that would take a sum out of range is left out. */
static struct bytes join_rows(struct arena *arena, const struct series_kind *kind,
                              struct bytes segment, const size_t *joined, size_t frames)
{
    struct arena scratch = { 0 };
    size_t count, kept = 0;
    struct row *rows = series_unpack(&scratch, kind, segment, &count);
    for (size_t i = 0; i < count && joined[rows[i].column[0]] < frames; i++) {
        rows[i].column[0] = (int64_t)joined[rows[i].column[0]];
        if (kept == 0 || rows[kept - 1].column[0] != rows[i].column[0])
            rows[kept++] = rows[i];
        else if (kind->is_valid(kind->add(rows[kept - 1], rows[i])))
            rows[kept - 1] = kind->add(rows[kept - 1], rows[i]);
    }
    segment = segment_encode(arena, rows, kept, kind->columns);
    arena_free(&scratch);
    return segment;
}

void run_join_frames(struct arena *arena, struct run *run, const size_t *joined)
{
    const struct run old = *run;
    size_t frames = run->frame_count = joined[old.frame_count];
    run->frame_ns = join_times(arena, &old, old.frame_ns, joined, false);
    run->cpu_ns = join_times(arena, &old, old.cpu_ns, joined, false);
    run->main_cpu_ns = join_times(arena, &old, old.main_cpu_ns, joined, false);
    run->delay_ns = join_times(arena, &old, old.delay_ns, joined, false);
    run->checksums = join_times(arena, &old, old.checksums, joined, true);

    run->block_count = run->counter_count = run->log_count = 0;
    for (size_t i = 0; i < old.block_count; i++) {
        struct block block = old.blocks[i];
        block.cells = join_rows(arena, &series_cells, block.cells, joined, frames);
        if (block.cells.size)
            run->blocks[run->block_count++] = block;
    }
    for (size_t i = 0; i < old.counter_count; i++) {
        struct counter counter = old.counters[i];
        counter.readings = join_rows(arena, &series_readings, counter.readings, joined, frames);
        if (counter.readings.size)
            run->counters[run->counter_count++] = counter;
    }
    for (size_t i = 0; i < old.log_count; i++) {
        struct log_message log = old.logs[i];
        log.frame = joined[log.frame];
        if (log.frame < frames)
            run->logs[run->log_count++] = log;
    }
}

static const int64_t *from_frame(const int64_t *values, size_t first)
{
    return values ? values + first : NULL;
}

struct run run_frames_between(const struct run *run, size_t first, size_t end)
{
    return (struct run){
        .frame_count = end - first,
        .first_frame = first,
        .frame_ns = run->frame_ns + first,
        .cpu_ns = from_frame(run->cpu_ns, first),
        .main_cpu_ns = from_frame(run->main_cpu_ns, first),
        .delay_ns = from_frame(run->delay_ns, first),
        .checksum = run->checksum,
        .source = run->source,
        .build = run->build,
        .machine = run->machine,
        .schedule = run->schedule,
        .turns = run->turns,
    };
}

static size_t rows_before(const struct row *rows, size_t count, size_t frame)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (rows[middle].column[0] < (int64_t)frame)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static struct bytes rows_of_part(struct arena *arena, const struct series_kind *kind,
                                 const struct row *rows, size_t count, const struct run *part)
{
    struct arena scratch = { 0 };
    size_t first = rows_before(rows, count, part->first_frame);
    count = rows_before(rows, count, part->first_frame + part->frame_count) - first;
    struct row *own = arena_array(&scratch, struct row, count);
    for (size_t i = 0; i < count; i++) {
        own[i] = rows[first + i];
        own[i].column[0] -= (int64_t)part->first_frame;
    }
    struct bytes segment = segment_encode(arena, own, count, kind->columns);
    arena_free(&scratch);
    return segment;
}

void run_share_series(struct arena *arena, const struct run *run, struct run *parts, size_t count)
{
    for (size_t i = 0; i < run->block_count + run->counter_count; i++) {
        struct arena scratch = { 0 };
        bool is_block = i < run->block_count;
        struct block block = is_block ? run->blocks[i] : (struct block){ 0 };
        struct counter counter =
            is_block ? (struct counter){ 0 } : run->counters[i - run->block_count];
        const struct series_kind *kind = is_block ? &series_cells : &series_readings;
        size_t row_count;
        const struct row *rows =
            series_unpack(&scratch, kind, is_block ? block.cells : counter.readings, &row_count);
        for (struct run *part = parts; part < parts + count; part++) {
            block.cells = counter.readings = rows_of_part(arena, kind, rows, row_count, part);
            if (block.cells.size && is_block)
                *arena_push(arena, part->blocks, part->block_count) = block;
            else if (block.cells.size)
                *arena_push(arena, part->counters, part->counter_count) = counter;
        }
        arena_free(&scratch);
    }
}
