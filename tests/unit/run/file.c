#include "core/run/file.h"
#include "core/base/random.h"
#include "core/run/builder.h"
#include "core/run/format.h"
#include "core/run/segment.h"
#include "core/run/summary.h"
#include "tests/unit/harness/fuzz.h"

#include <string.h>

#define FRAMES 40

struct original {
    struct cell cells[FRAMES];
    struct span spans[FRAMES];
    struct reading readings[FRAMES];
    size_t count;
    struct run run;
};

/* Of every magnitude up to `bits`. */
static int64_t any_size(struct random *random, int bits)
{
    return (int64_t)(random_next(random) >> (63 - random_below(random, (size_t)bits)));
}

static struct original *random_run(struct arena *arena, struct random *random, struct error *err)
{
    struct original *made = arena_new(arena, struct original);
    struct builder *builder = builder_new();
    size_t block, counter;
    CHECK(builder_block(builder, "render", "draw/a\\/b", true, &block, err));
    CHECK(builder_counter(builder, "bytes", &counter, err));

    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        CHECK(builder_frame(builder, 1000 + any_size(random, 40), any_size(random, 40), err));
        if (frame && random_below(random, 3) == 0)
            continue;
        size_t i = made->count++;
        double value = frame % 2 ? random_normal(random) : (double)-any_size(random, 63);
        made->cells[i] = (struct cell){ frame, .calls = (uint32_t)any_size(random, 32),
                                        any_size(random, 49), any_size(random, 49) };
        made->spans[i] = (struct span){ frame % 3, frame * 1000L, any_size(random, 40) };
        made->readings[i] = (struct reading){ frame, value };
        CHECK(builder_cell(builder, block, made->cells[i], err));
        CHECK(builder_span(builder, block, made->spans[i], err));
        CHECK(builder_reading(builder, counter, made->readings[i], err));
    }
    CHECK(builder_finish(builder, arena, &made->run, err));
    builder_free(builder);

    made->run.build = (struct build){ .compiler = "gcc 12", .lto = KNOWN_FALSE, .code_bytes = 9 };
    made->run.machine = (struct machine){ .name = "ci", .cores = 2, .cpu_quota = 0.5 };
    made->run.startup_ns = RUN_MAX_TIME_NS;
    made->run.shutdown_ns = 1;
    made->run.schedule = SCHEDULE_LOCKSTEP;
    made->run.side = SIDE_HEAD;
    made->run.pair = 3;
    run_note(arena, &made->run, "dropped", "%d records", 2);
    *arena_push(arena, made->run.logs, made->run.log_count) =
        (struct log_message){ FRAMES - 1, RUN_MAX_TIME_NS, "render", "two\nlines" };
    return made;
}

static struct bytes encode(struct arena *arena, const struct run *run, struct error *err)
{
    struct buffer out = { 0 };
    CHECK(run_encode(run, &out, err));
    size_t size = out.size;
    return (struct bytes){ (const uint8_t *)buffer_finish(&out, arena), size };
}

static void check_series(struct arena *arena, const struct run *run, const struct original *made)
{
    size_t cell_count, span_count, reading_count;
    const struct cell *cells = block_cells(arena, run->blocks, &cell_count);
    const struct span *spans = block_spans(arena, run->blocks, &span_count);
    const struct reading *readings = counter_readings(arena, run->counters, &reading_count);
    CHECK(cell_count == made->count && span_count == made->count && reading_count == made->count);

    CHECK(memcmp(cells, made->cells, cell_count * sizeof *cells) == 0);
    for (size_t i = 0; i < made->count; i++) {
        CHECK_EQUAL(spans[i].lane, made->spans[i].lane);
        CHECK_EQUAL(spans[i].start_ns, made->spans[i].start_ns);
        CHECK_EQUAL(spans[i].duration_ns, made->spans[i].duration_ns);
        CHECK_EQUAL(readings[i].frame, made->readings[i].frame);
        CHECK_NEAR(readings[i].value, made->readings[i].value, 0);
    }
}

TEST(a_run_comes_back_exactly_and_encodes_to_the_same_bytes)
{
    struct random random = { 7 };
    for (int round = 0; round < 100; round++) {
        const struct original *made = random_run(arena, &random, err);
        struct bytes file = encode(arena, &made->run, err);
        struct run run;
        CHECK(run_decode(arena, file, &run, err));

        check_series(arena, &run, made);
        CHECK(memcmp(run.frame_ns, made->run.frame_ns, FRAMES * sizeof(int64_t)) == 0);
        CHECK(memcmp(run.cpu_ns, made->run.cpu_ns, FRAMES * sizeof(int64_t)) == 0);
        CHECK(run.blocks[0].wait && run.build.lto == KNOWN_FALSE && run.build.pgo == KNOWN_NOT);
        CHECK(run.schedule == SCHEDULE_LOCKSTEP && run.side == SIDE_HEAD && run.pair == 3);
        CHECK_TEXT(run.notes[0].message, "2 records");
        CHECK(run.log_count == 1 && run.logs->time_ns == RUN_MAX_TIME_NS);
        CHECK_TEXT(run.logs->text, "two\nlines");

        struct bytes again = encode(arena, &run, err);
        CHECK(again.size == file.size && memcmp(again.data, file.data, file.size) == 0);
    }
}

TEST(every_cut_and_every_flipped_byte_is_noticed)
{
    struct random random = { 8 };
    struct bytes file = encode(arena, &random_run(arena, &random, err)->run, err);
    uint8_t *copy = arena_copy(arena, file.data, file.size);
    struct run run;
    for (size_t at = 0; at < file.size; at++) {
        CHECK(!run_decode(arena, (struct bytes){ file.data, at }, &run, err));
        copy[at] ^= 1;
        CHECK(!run_decode(arena, (struct bytes){ copy, file.size }, &run, err));
        copy[at] ^= 1;
    }
    CHECK_TEXT(err->message, "the .fgrun file is damaged or cut short");

    copy[FGRUN_MAGIC_BYTES] = 2;
    CHECK(!run_decode(arena, (struct bytes){ copy, file.size }, &run, err));
    CHECK_TEXT(err->message, ".fgrun version 2 needs a newer framegate; this one reads 1");
}

/* Gives a damaged file a correct hash, as a hostile one would have. */
static struct bytes resealed(struct arena *arena, struct bytes file)
{
    uint8_t *copy = arena_copy(arena, file.data, file.size);
    if (file.size > FGRUN_HASH_BYTES) {
        size_t hashed = file.size - FGRUN_HASH_BYTES;
        fgrun_hash((struct bytes){ copy, hashed }, copy + hashed);
    }
    return (struct bytes){ copy, file.size };
}

/* The collector's way of reading must accept just what the usual one does. */
static bool read_and_use(struct arena *arena, struct bytes file, struct error *err)
{
    struct run run;
    struct summary summary;
    file = resealed(arena, file);
    bool accepted = run_decode_for_summary(arena, file, &run, err) &&
                    summary_make(arena, &run, 1, WARMUP_AUTO, &summary, err);
    CHECK(accepted == (run_decode(arena, file, &run, err) &&
                       summary_make(arena, &run, 1, WARMUP_AUTO, &summary, err)));
    return accepted;
}

TEST(the_fgrun_reader_survives_fuzzing)
{
    struct random random = { 9 };
    struct bytes file = encode(arena, &random_run(arena, &random, err)->run, err);
    CHECK(fuzz(read_and_use, file, 5000) > 0);
}

TEST(a_run_that_unpacks_past_the_limit_is_refused_without_unpacking)
{
    struct random random = { 10 };
    struct run run = random_run(arena, &random, err)->run;
    struct row *rows = arena_array(arena, struct row, RUN_MAX_FRAMES);
    struct bytes megabytes = segment_encode(arena, rows, RUN_MAX_FRAMES, 4);

    run.block_count = 60;
    run.blocks = arena_array(arena, struct block, run.block_count);
    for (size_t i = 0; i < run.block_count; i++)
        run.blocks[i] =
            (struct block){ "main", arena_printf(arena, "%02zu", i), .cells = megabytes };
    struct bytes file = encode(arena, &run, err);
    CHECK(file.size < 100000);

    /* Each header declares 4,000,000 bytes; raise that to 6,097,152. */
    uint8_t *bomb = arena_copy(arena, file.data, file.size);
    for (uint8_t *at = bomb; (at = memmem(at, (size_t)(bomb + file.size - at), megabytes.data, 8));)
        at[7]++;
    CHECK(!run_decode(arena, resealed(arena, (struct bytes){ bomb, file.size }), &run, err));
    CHECK_CONTAINS(err->message, "unpacked, is over the limit of 256 MiB");
}
