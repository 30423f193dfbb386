#include "runner/import/raw_stream.h"
#include "runner/import/raw_reader.h"
#include "runner/import/raw_record.h"
#include "tests/unit/harness/fuzz.h"

#include <string.h>

/* Streams are written here by hand, so that a change to the format has to be made on purpose. */
struct stream {
    struct arena *arena;
    uint8_t *bytes;
    size_t size;
};

static void put_number(struct stream *stream, uint64_t number)
{
    do {
        uint8_t more = number > 0x7f ? 0x80 : 0;
        *arena_push(stream->arena, stream->bytes, stream->size) = (number & 0x7f) | more;
        number >>= 7;
    } while (number);
}

static void put_bytes(struct stream *stream, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *arena_push(stream->arena, stream->bytes, stream->size) = ((const uint8_t *)data)[i];
}

static void put_record(struct stream *stream, uint64_t type, const uint64_t *numbers, size_t count,
                       const char *const *texts)
{
    struct stream body = { .arena = stream->arena };
    for (size_t i = 0; i < count; i++)
        put_number(&body, numbers[i]);
    for (; texts && *texts; texts++) {
        put_number(&body, strlen(*texts));
        put_bytes(&body, *texts, strlen(*texts));
    }
    put_number(stream, type);
    put_number(stream, body.size);
    put_bytes(stream, body.bytes, body.size);
}

#define NUMBERS(...) (uint64_t[]){ __VA_ARGS__ }, COUNT(((uint64_t[]){ __VA_ARGS__ }))
#define TEXTS(...) ((const char *[]){ __VA_ARGS__, NULL })

/* A tick is two nanoseconds. */
static struct stream opening(struct arena *arena)
{
    struct stream stream = { .arena = arena };
    put_bytes(&stream, RAW_MAGIC, RAW_MAGIC_BYTES);
    put_record(&stream, RAW_HEADER, NUMBERS(1, 500000000), TEXTS("tsc"));
    put_record(&stream, RAW_ROLE, NUMBERS(1), TEXTS("main"));
    put_record(&stream, RAW_PATH, NUMBERS(1, 0, 0), TEXTS("update"));
    return stream;
}

static struct stream sample(struct arena *arena)
{
    struct stream stream = opening(arena);
    put_record(&stream, RAW_ROLE, NUMBERS(2), TEXTS("loader"));
    put_record(&stream, RAW_PATH, NUMBERS(2, 1, 1), TEXTS("i/o"));
    put_record(&stream, RAW_COUNTER, NUMBERS(1), TEXTS("draws"));
    put_record(&stream, RAW_FRAME, NUMBERS(100, 150), NULL);
    put_record(&stream, RAW_THREAD, NUMBERS(1, 0, 0), NULL);
    put_record(&stream, RAW_CELL, NUMBERS(1, 3, 20, 30), NULL);
    put_record(&stream, RAW_SPAN, NUMBERS(1, 5, 10), NULL);
    put_record(&stream, RAW_READING, NUMBERS(1, 0x4004000000000000), NULL);
    put_record(&stream, RAW_FRAME, NUMBERS(300, 400), NULL);
    put_record(&stream, RAW_FRAME, NUMBERS(350, 450), NULL);
    put_record(&stream, RAW_THREAD, NUMBERS(2, 1, 0), NULL);
    put_record(&stream, RAW_HOLD, NUMBERS(1, 60, 260, 0), NULL);
    put_record(&stream, RAW_HOLD, NUMBERS(2, 60, 260, 1), NULL);
    put_record(&stream, RAW_LOG, NUMBERS(60), TEXTS("caf\xe9"));
    put_record(&stream, RAW_PROBLEM, NUMBERS(2, 41), TEXTS("game.c", "update"));
    put_record(&stream, RAW_CHECKSUM, NUMBERS(0xabc), NULL);
    put_record(&stream, RAW_END, NULL, 0, NULL);
    return stream;
}

static bool read_bytes(struct arena *arena, struct bytes input, struct run *run, struct error *err)
{
    FILE *file = fmemopen(arena_copy(arena, input.data, input.size), input.size, "r");
    CHECK(file);
    bool ok = raw_stream_read(arena, file, run, err);
    fclose(file);
    return ok;
}

static bool read_stream(const struct stream *stream, struct run *run, struct error *err)
{
    return read_bytes(stream->arena, (struct bytes){ stream->bytes, stream->size }, run, err);
}

static void check_refused(const struct stream *stream, enum error_kind kind, const char *message)
{
    struct run run;
    struct error err;
    CHECK(!read_stream(stream, &run, &err));
    CHECK_CONTAINS(err.message, message);
    CHECK_EQUAL(err.kind, kind);
}

TEST(a_raw_stream_becomes_a_run)
{
    struct stream stream = sample(arena);
    struct run run;
    size_t count;
    CHECK(raw_stream_recognise((struct bytes){ stream.bytes, stream.size }));
    CHECK(read_stream(&stream, &run, err));
    CHECK_EQUAL(run.frame_count, 3);
    CHECK_EQUAL(run.frame_ns[1], 400);
    CHECK_EQUAL(run.cpu_ns[1], 250);
    CHECK_TEXT(run.checksum, "0000000000000abc");
    CHECK_NEAR(counter_readings(arena, &run.counters[0], &count)->value, 2.5, 0);
    CHECK_EQUAL(run.note_count, 1);
    CHECK_CONTAINS(run.notes[0].message, "\"update\" at game.c:41 was left open");
    CHECK(run.log_count == 1 && run.logs->frame == 0 && run.logs->time_ns == 120);
    CHECK_TEXT(run.logs->thread, "loader");
    CHECK_TEXT(run.logs->text, "café");

    const struct block *update = run_find_block(&run, "main", "update");
    const struct cell *cell = block_cells(arena, update, &count);
    CHECK(count == 1 && cell->calls == 3 && cell->self_ns == 40 && cell->total_ns == 60);
    const struct span *span = block_spans(arena, update, &count);
    CHECK(count == 1 && span->start_ns == 10 && span->duration_ns == 20);
}

TEST(a_raw_streams_held_block_is_divided_among_frames)
{
    struct stream stream = sample(arena);
    struct run run;
    CHECK(read_stream(&stream, &run, err));
    const struct block *inner = run_find_block(&run, "loader", "update/i\\/o");
    CHECK(inner && inner->wait);

    size_t count;
    const struct cell *outer = block_cells(arena, run_find_block(&run, "loader", "update"), &count);
    const struct cell *cells = block_cells(arena, inner, &count);
    const int64_t expected_ns[] = { 80, 400, 40 };
    CHECK_EQUAL(count, COUNT(expected_ns));
    for (size_t frame = 0; frame < COUNT(expected_ns); frame++) {
        CHECK_EQUAL(cells[frame].self_ns, expected_ns[frame]);
        CHECK_EQUAL(outer[frame].total_ns, expected_ns[frame]);
        CHECK_EQUAL(outer[frame].self_ns + outer[frame].calls, 0);
    }
}

TEST(a_raw_stream_cut_anywhere_keeps_the_frames_before_the_cut)
{
    struct stream stream = sample(arena);
    size_t frames = 3;
    while (--stream.size >= RAW_MAGIC_BYTES) {
        struct run run;
        if (!read_stream(&stream, &run, err)) {
            CHECK_CONTAINS(err->message, "no frame was recorded");
            CHECK(frames <= 1);
            frames = 0;
            continue;
        }
        CHECK(run.frame_count == frames || run.frame_count == frames - 1);
        CHECK_TEXT(run.notes[run.note_count - 1].code, "recording_cut");
        frames = run.frame_count;
    }
    CHECK_EQUAL(frames, 0);
}

TEST(a_raw_stream_may_hold_what_a_later_probe_adds)
{
    char *large = memset(arena_alloc(arena, 100001, 1), 'x', 100000);
    struct stream stream = opening(arena);
    put_record(&stream, 1000, NUMBERS(7), TEXTS(large));
    put_record(&stream, RAW_FRAME, NUMBERS(100, 150, 9, 9), TEXTS(large));
    put_record(&stream, RAW_PROBLEM, NUMBERS(99, 1), TEXTS("game.c", "update"));
    put_record(&stream, RAW_END, NUMBERS(9), NULL);

    struct run run;
    CHECK(read_stream(&stream, &run, err));
    CHECK_EQUAL(run.frame_ns[0], 200);
    CHECK_EQUAL(run.note_count, 1);
    CHECK_TEXT(run.notes[0].code, "probe_problem");
}

TEST(a_raw_stream_of_a_later_version_is_refused)
{
    struct stream stream = { .arena = arena };
    put_bytes(&stream, RAW_MAGIC, RAW_MAGIC_BYTES);
    put_record(&stream, RAW_HEADER, NUMBERS(2), NULL);
    check_refused(&stream, ERR_INPUT, "version 2 of the raw stream");
}

TEST(a_damaged_raw_stream_is_refused_with_the_place)
{
    struct stream stream = opening(arena);
    size_t offset = stream.size;
    put_record(&stream, RAW_THREAD, NUMBERS(5, 0, 0), NULL);
    check_refused(&stream, ERR_INPUT, arena_printf(arena, "byte %zu: an id was never", offset));

    stream = opening(arena);
    put_record(&stream, RAW_THREAD, NUMBERS(1), NULL);
    check_refused(&stream, ERR_INPUT, "a record is too short");

    stream = sample(arena);
    put_bytes(&stream, RAW_MAGIC, RAW_MAGIC_BYTES);
    check_refused(&stream, ERR_INPUT, "more after the recording's end");
}

TEST(a_raw_stream_past_a_limit_is_refused_by_name)
{
    struct stream stream = opening(arena);
    for (size_t id = 2; id <= RUN_MAX_DEPTH + 1; id++)
        put_record(&stream, RAW_PATH, NUMBERS(id, id - 1, 0), TEXTS("inner"));
    check_refused(&stream, ERR_LIMIT, "deeper than the limit of 256");

    stream = opening(arena);
    for (size_t frame = 0; frame <= RUN_MAX_FRAMES; frame++)
        put_bytes(&stream, (uint8_t[]){ RAW_FRAME, 1, 0 }, 3);
    check_refused(&stream, ERR_LIMIT, "limit of 1000000 frames");
}

static bool read_and_forget(struct arena *arena, struct bytes input, struct error *err)
{
    struct run run;
    return read_bytes(arena, input, &run, err);
}

TEST(the_raw_stream_reader_survives_fuzzing)
{
    struct stream stream = sample(arena);
    CHECK(fuzz(read_and_forget, (struct bytes){ stream.bytes, stream.size }, 2000) > 0);
}
