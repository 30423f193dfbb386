#include "runner/live/tail.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/run/path.h"
#include "core/run/run.h"
#include "runner/import/raw_record.h"
#include "runner/os/files.h"

#include <stdlib.h>
#include <string.h>

#define KEPT_FRAMES 600
#define KEPT_SPANS 16384
#define SHOWN_BLOCKS 15
#define SHOWN_SPANS 2000
#define MAX_PATH_BYTES 300

/* Other threads and the GPU report late, so the frame that is shown lies this far back. */
#define SETTLING_FRAMES 9
#define SETTLING_MS 150

struct tail_path {
    const char *text;
    bool wait;
};

struct tail_block {
    size_t role, path; /* indices */
    double self_ms;    /* since the last snapshot */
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
    struct raw_record record;
    uint64_t offset; /* of the first record that has not been read whole */
    double ms_per_tick;

    const char **roles;
    struct tail_path *paths;
    struct tail_block *blocks;
    struct table block_numbers;
    size_t role_count, path_count;
    uint64_t role, lane; /* of the records that follow */

    double ends_ms[KEPT_FRAMES + 1]; /* rings; the start of the first frame is an end too */
    struct tail_span spans[KEPT_SPANS];
    size_t frames, frames_shown, span_count;
};

struct tail *tail_new(const char *path)
{
    struct arena arena = { 0 };
    struct tail *tail = arena_new(&arena, struct tail);
    tail->arena = arena;
    tail->path = path;
    tail->offset = RAW_MAGIC_BYTES;
    return tail;
}

void tail_free(struct tail *tail)
{
    if (tail->file)
        fclose(tail->file);
    struct arena arena = tail->arena;
    arena_free(&arena);
}

static double take_ms(struct tail *tail)
{
    return (double)raw_number(&tail->record) * tail->ms_per_tick;
}

static double frame_start_ms(const struct tail *tail, size_t frame)
{
    return tail->ends_ms[frame % COUNT(tail->ends_ms)];
}

/* The start of a long path stands for all that is inside it. */
static void read_path(struct tail *tail)
{
    struct arena scratch = { 0 };
    uint64_t parent = raw_number(&tail->record);
    bool wait = raw_number(&tail->record) & 1;
    const char *outer =
        parent >= 1 && parent <= tail->path_count ? tail->paths[parent - 1].text : NULL;
    const char *text = path_join(&scratch, outer, raw_text(&scratch, &tail->record));
    text = strlen(text) <= MAX_PATH_BYTES ? arena_text(&tail->arena, text) : outer ? outer : "…";
    *arena_push(&tail->arena, tail->paths, tail->path_count) = (struct tail_path){ text, wait };
    arena_free(&scratch);
}

static struct tail_block *find_block(struct tail *tail, uint64_t path)
{
    const uint64_t key[] = { tail->role - 1, path - 1 };
    size_t count = tail->block_numbers.count;
    if (key[0] >= tail->role_count || key[1] >= tail->path_count || count == RUN_MAX_BLOCKS)
        return NULL;
    size_t number = table_intern(&tail->arena, &tail->block_numbers, key, sizeof key);
    if (number == count)
        *arena_push(&tail->arena, tail->blocks, count) = (struct tail_block){ key[0], key[1], 0 };
    return &tail->blocks[number];
}

static void read_time(struct tail *tail, struct tail_block *block)
{
    double first = take_ms(tail), second = take_ms(tail);
    if (tail->record.type == RAW_SPAN)
        tail->spans[tail->span_count++ % KEPT_SPANS] =
            (struct tail_span){ (size_t)(block - tail->blocks), tail->lane, first, second };
    else if (tail->record.type == RAW_CELL || (raw_number(&tail->record) & 1))
        block->self_ms += second;
}

static void read_record(struct tail *tail)
{
    struct raw_record *record = &tail->record;
    uint64_t type = record->type, first = raw_number(record);
    if (type == RAW_HEADER) {
        uint64_t ticks_per_second = raw_number(record);
        tail->ms_per_tick = ticks_per_second ? 1000 / (double)ticks_per_second : 0;
    } else if (type == RAW_ROLE && tail->role_count < RUN_MAX_BLOCKS) {
        const char *role = raw_text(&tail->arena, record);
        *arena_push(&tail->arena, tail->roles, tail->role_count) = role;
    } else if (type == RAW_PATH && tail->path_count < RUN_MAX_BLOCKS) {
        read_path(tail);
    } else if (type == RAW_FRAME) {
        tail->ends_ms[++tail->frames % COUNT(tail->ends_ms)] = (double)first * tail->ms_per_tick;
    } else if (type == RAW_THREAD) {
        tail->role = first;
        tail->lane = raw_number(record);
    } else if (type == RAW_CELL || type == RAW_SPAN || type == RAW_HOLD) {
        struct tail_block *block = find_block(tail, first);
        if (block)
            read_time(tail, block);
    }
}

/* Only as far as the file went at the start, or a fast program would keep us here. */
static void read_on(struct tail *tail)
{
    struct error ignored;
    uint64_t size = file_size(tail->path);
    if (!tail->file && size > 0)
        tail->file = file_open(tail->path, &ignored);
    if (!tail->file || fseeko(tail->file, (off_t)tail->offset, SEEK_SET) != 0)
        return;
    tail->record.end = tail->offset;
    while (tail->offset < size && raw_record_next(tail->file, &tail->record)) {
        tail->offset = tail->record.end;
        read_record(tail);
    }
}

static json_t *block_to_json(const struct tail *tail, const struct tail_block *block)
{
    return json_pack("{s:o, s:o, s:b}", "thread", json_text(tail->roles[block->role]), "path",
                     json_text(tail->paths[block->path].text), "wait",
                     tail->paths[block->path].wait);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct tail_block *a = left, *b = right;
    return (a->self_ms < b->self_ms) - (a->self_ms > b->self_ms);
}

static json_t *take_heaviest(struct tail *tail)
{
    struct arena scratch = { 0 };
    size_t count = tail->block_numbers.count;
    struct tail_block *sorted = arena_copy(&scratch, tail->blocks, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, heaviest_first);
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(count, SHOWN_BLOCKS) && sorted[i].self_ms > 0; i++) {
        json_t *shown = block_to_json(tail, &sorted[i]);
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
            json_array_append_new(blocks, block_to_json(tail, &tail->blocks[span->block]));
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
