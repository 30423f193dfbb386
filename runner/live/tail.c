#include "runner/live/tail.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "runner/import/raw_reader.h"
#include "runner/os/files.h"

#include <stdlib.h>

#define KEPT_FRAMES 600
#define KEPT_SPANS 16384
#define SHOWN_BLOCKS 15
#define SHOWN_SPANS 2000
#define MAX_PATH_LENGTH 300

/* Other threads and the GPU report late, so the frame that is shown lies this far back. */
#define SETTLING_FRAMES 9
#define SETTLING_MS 150

struct tail_block {
    const char *thread, *path;
    bool wait;
    double self_ms; /* since the last snapshot */
};

struct tail_span {
    size_t block;
    uint64_t lane;
    double start_ms, ms;
};

struct tail {
    struct arena arena;
    const char *path;
    FILE *file;
    uint64_t offset; /* of the first record that has not been read whole */
    struct run unused;
    struct raw_reader *reader;
    bool damaged;

    struct tail_block *blocks;
    size_t block_count;
    double ends_ms[KEPT_FRAMES + 1]; /* rings; the start of the first frame is an end too */
    struct tail_span spans[KEPT_SPANS];
    size_t frames, frames_shown, span_count;
};

static double frame_start_ms(const struct tail *tail, size_t frame)
{
    return tail->ends_ms[frame % COUNT(tail->ends_ms)];
}

static bool take_event(void *context, const struct raw_event *event, struct error *err)
{
    (void)err;
    struct tail *tail = context;
    if (event->kind == RAW_NEW_BLOCK) {
        const char *path = text_tail(&tail->arena, event->name, MAX_PATH_LENGTH);
        *arena_push(&tail->arena, tail->blocks, tail->block_count) =
            (struct tail_block){ arena_text(&tail->arena, event->thread),
                                 arena_text(&tail->arena, path), event->wait, 0 };
    } else if (event->kind == RAW_FRAME_ENDED) {
        double end_ms = frame_start_ms(tail, tail->frames) + (double)event->frame_ns / NS_PER_MS;
        tail->ends_ms[++tail->frames % COUNT(tail->ends_ms)] = end_ms;
    } else if (event->kind == RAW_BLOCK_CELL) {
        tail->blocks[event->number].self_ms += (double)event->cell.self_ns / NS_PER_MS;
    } else if (event->kind == RAW_BLOCK_SPAN) {
        struct span span = event->span;
        tail->spans[tail->span_count++ % KEPT_SPANS] =
            (struct tail_span){ event->number, span.lane, (double)span.start_ns / NS_PER_MS,
                                (double)span.duration_ns / NS_PER_MS };
    }
    return true;
}

struct tail *tail_new(const char *path)
{
    struct arena arena = { 0 };
    struct tail *tail = arena_new(&arena, struct tail);
    tail->arena = arena;
    tail->path = path;
    tail->offset = RAW_MAGIC_BYTES;
    tail->reader = raw_reader_new(&tail->arena, &tail->unused, take_event, tail);
    return tail;
}

void tail_free(struct tail *tail)
{
    if (tail->file)
        fclose(tail->file);
    raw_reader_free(tail->reader);
    struct arena arena = tail->arena;
    arena_free(&arena);
}

/* Only as far as the file went at the start, or a fast program would keep us here. */
static void read_on(struct tail *tail)
{
    struct error ignored;
    uint64_t size = file_size(tail->path);
    if (!tail->file && size > 0)
        tail->file = file_open(tail->path, &ignored);
    if (tail->file && !tail->damaged && fseeko(tail->file, (off_t)tail->offset, SEEK_SET) == 0)
        tail->damaged = !raw_reader_read(tail->reader, tail->file, &tail->offset, size, &ignored);
}

static json_t *block_to_json(const struct tail_block *block)
{
    return json_pack("{s:o, s:o, s:b}", "thread", json_text(block->thread), "path",
                     json_text(block->path), "wait", block->wait);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct tail_block *a = left, *b = right;
    return (a->self_ms < b->self_ms) - (a->self_ms > b->self_ms);
}

static json_t *take_heaviest(struct tail *tail)
{
    struct arena scratch = { 0 };
    size_t count = tail->block_count;
    struct tail_block *sorted = arena_copy(&scratch, tail->blocks, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, heaviest_first);
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(count, SHOWN_BLOCKS) && sorted[i].self_ms > 0; i++) {
        json_t *shown = block_to_json(&sorted[i]);
        double frames = (double)(tail->frames - tail->frames_shown);
        json_object_set_new(shown, "self_ms", json_figure(sorted[i].self_ms / frames));
        json_array_append_new(list, shown);
    }
    for (size_t i = 0; i < count; i++)
        tail->blocks[i].self_ms = 0;
    arena_free(&scratch);
    return list;
}

static json_t *settled_frame(const struct tail *tail)
{
    size_t frame = tail->frames - 1;
    double now_ms = frame_start_ms(tail, tail->frames);
    while (frame > 0 && tail->frames - frame <= SETTLING_FRAMES &&
           now_ms - frame_start_ms(tail, frame + 1) < SETTLING_MS)
        frame--;
    double start_ms = frame_start_ms(tail, frame), end_ms = frame_start_ms(tail, frame + 1);

    struct arena scratch = { 0 };
    struct table places = { 0 };
    json_t *blocks = json_array(), *spans = json_array();
    for (size_t i = 0; i < MIN(tail->span_count, KEPT_SPANS); i++) {
        const struct tail_span *span = &tail->spans[i];
        if (span->start_ms >= end_ms || span->start_ms + span->ms <= start_ms ||
            json_array_size(spans) == SHOWN_SPANS)
            continue;
        size_t place = table_intern(&scratch, &places, &span->block, sizeof span->block);
        if (place == json_array_size(blocks))
            json_array_append_new(blocks, block_to_json(&tail->blocks[span->block]));
        json_array_append_new(spans, json_pack("{s:o, s:o, s:o, s:o}", "block", json_count(place),
                                               "lane", json_count(span->lane), "start_ms",
                                               json_figure(span->start_ms - start_ms), "ms",
                                               json_figure(span->ms)));
    }
    arena_free(&scratch);
    return json_pack("{s:o, s:o, s:o, s:o}", "frame", json_count(frame), "ms",
                     json_figure(end_ms - start_ms), "blocks", blocks, "spans", spans);
}

json_t *tail_snapshot(struct tail *tail)
{
    read_on(tail);
    if (tail->frames == tail->frames_shown)
        return NULL;
    json_t *times = json_array();
    for (size_t frame = tail->frames - MIN(tail->frames, KEPT_FRAMES); frame < tail->frames;
         frame++)
        json_array_append_new(
            times, json_figure(frame_start_ms(tail, frame + 1) - frame_start_ms(tail, frame)));
    json_t *snapshot =
        json_pack("{s:o, s:o, s:o, s:o}", "frames", json_count(tail->frames), "ms", times, "blocks",
                  take_heaviest(tail), "frame", settled_frame(tail));
    tail->frames_shown = tail->frames;
    return snapshot;
}
