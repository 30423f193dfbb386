#include "runner/import/raw_stream.h"

#include "core/base/text.h"
#include "core/run/builder.h"
#include "runner/import/raw_gpu.h"

#include <assert.h>
#include <string.h>

/* Where a block of the stream is in the builder. */
struct place {
    size_t number;
    bool overflows;
};

struct collected {
    struct builder *builder;
    struct arena scratch;
    struct place *blocks;
    size_t *counters; /* the builder's numbers */
    struct raw_gpu gpu;
    bool overflowed;
    size_t block_count, counter_count, frame_count;
};

/* The probe limits paths, but each is a block again on every thread that has it. */
static bool add_block(struct collected *all, const struct raw_event *event, struct error *err)
{
    struct place *place = arena_push(&all->scratch, all->blocks, all->block_count);
    *place = (struct place){ .overflows = true };

    /* Room for the overflow is taken while there is some. */
    if (!builder_block(all->builder, MAIN_THREAD, OVERFLOW_NAME, false, &place->number, err))
        return false;
    if (!text_equal(event->thread, MAIN_THREAD) &&
        !builder_block(all->builder, "other", OVERFLOW_NAME, false, &place->number, err))
        place->number = 0; /* the main thread's, which came first */
    size_t own;
    if (builder_block(all->builder, event->thread, event->name, event->wait, &own, err)) {
        *place = (struct place){ own, false };
        builder_block_source(all->builder, own, event->source);
    }
    all->overflowed |= place->overflows;
    return !place->overflows || err->kind == ERR_LIMIT;
}

static bool add_cell(struct collected *all, struct place place, struct cell cell, struct error *err)
{
    if (place.overflows) /* its children come here too */
        cell.total_ns = cell.self_ns;
    return builder_cell(all->builder, place.number, cell, err);
}

static bool collect(void *context, const struct raw_event *event, struct error *err)
{
    struct collected *all = context;
    raw_gpu_take(&all->gpu, event);
    switch (event->kind) {
    case RAW_QUEUE_FRAME:
    case RAW_QUEUE_BLOCKS:
        return true;
    case RAW_NEW_BLOCK:
        return add_block(all, event, err);
    case RAW_NEW_COUNTER:
        return builder_counter(all->builder, event->name,
                               arena_push(&all->scratch, all->counters, all->counter_count), err);
    case RAW_FRAME_ENDED:
        all->frame_count++;
        return builder_frame(all->builder, event->frame_ns, event->cpu_ns, err);
    case RAW_BLOCK_CELL:
        return add_cell(all, all->blocks[event->number], event->cell, err);
    case RAW_BLOCK_SPAN:
        return all->blocks[event->number].overflows ||
               builder_span(all->builder, all->blocks[event->number].number, event->span, err);
    default:
        assert(event->kind == RAW_COUNTER_READING);
        return builder_reading(all->builder, all->counters[event->number], event->reading, err);
    }
}

bool raw_stream_recognise(struct bytes start)
{
    return start.size >= RAW_MAGIC_BYTES && memcmp(start.data, RAW_MAGIC, RAW_MAGIC_BYTES) == 0;
}

static bool read_records(struct raw_reader *reader, FILE *file, struct error *err)
{
    uint8_t magic[RAW_MAGIC_BYTES];
    uint64_t offset = fread(magic, 1, sizeof magic, file);
    if (!raw_stream_recognise((struct bytes){ magic, offset }))
        return fail(err, ERR_INPUT, "this is not a raw stream from the probe");
    if (!raw_reader_read(reader, file, &offset, UINT64_MAX, err))
        return false;
    return !raw_reader_ended(reader) || getc(file) == EOF ||
           fail(err, ERR_INPUT, "there is more after the recording's end; keep one in a file");
}

bool raw_stream_read(struct arena *arena, FILE *file, struct run *run, struct error *err)
{
    *run = (struct run){ 0 };
    struct collected all = { .builder = builder_new() };
    all.gpu.arena = &all.scratch;
    struct raw_reader *reader = raw_reader_new(arena, run, collect, &all);
    bool ok = read_records(reader, file, err) &&
              (all.frame_count || run_check_loading_ends(arena, raw_reader_marks(reader), err)) &&
              (all.frame_count ||
               fail(err, ERR_INPUT, "no frame was recorded; call FG_FRAME() at the end of each")) &&
              raw_gpu_finish(&all.gpu, all.builder, all.frame_count, arena, run, err) &&
              builder_finish(all.builder, arena, run, err);
    if (ok)
        raw_reader_finish(reader);
    ok = ok && run_set_sections(arena, run, raw_reader_marks(reader), err);
    if (ok && all.overflowed)
        run_note(arena, run, "too_many_blocks",
                 "the threads together passed the limit of 65,536 blocks or 16 MiB of names, so "
                 "later ones are "
                 "counted as \"" OVERFLOW_NAME "\"; keep numbers that change out of names");
    raw_reader_free(reader);
    builder_free(all.builder);
    arena_free(&all.scratch);
    return ok;
}
