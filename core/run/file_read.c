#include "core/run/file.h"

#include "core/base/fields.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/format.h"
#include "core/run/identity.h"
#include "core/run/path.h"
#include "core/run/profile.h"
#include "core/run/sections.h"
#include "core/run/series.h"

#include <string.h>

/* A block takes at most eleven values, a counter, a log message or a section five, and a note
 * three. */
#define MANIFEST_MAX_VALUES                                                                        \
    (RUN_MAX_BLOCKS * 11 + PROFILE_MAX_PLACES * 5 + PROFILE_MAX_STACKS * 6 +                       \
     (RUN_MAX_COUNTERS + RUN_MAX_LOGS + RUN_MAX_SECTIONS + 1) * 5 + RUN_MAX_NOTES * 3 + 1000)

struct reader {
    struct arena *arena;
    struct bytes segments;
    size_t unpacked_bytes;
    struct run *run;
    struct error *err;
};

/* Finds the segment at [offset, size] and counts it against the limit, without unpacking it. */
static bool locate(struct reader *reader, const json_t *place, struct bytes *segment)
{
    if (!place)
        return true;
    json_int_t offset = json_integer_value(json_array_get(place, 0));
    json_int_t size = json_integer_value(json_array_get(place, 1));
    json_int_t available = (json_int_t)reader->segments.size;
    if (offset < 0 || size <= 0 || offset > available || size > available - offset)
        return fail(reader->err, ERR_INPUT, "its data lies outside the file");

    *segment = (struct bytes){ reader->segments.data + offset, (size_t)size };
    /* Segments could overlap, so the larger of the two sizes is the work that this one costs. */
    reader->unpacked_bytes += MAX(segment_unpacked_bytes(*segment), segment->size);
    return fgrun_check_size(reader->unpacked_bytes, 0, reader->err);
}

static bool read_times(struct reader *reader, const json_t *place, const int64_t **times_ns,
                       size_t *count)
{
    struct arena scratch = { 0 };
    struct bytes segment = { 0 };
    struct row *rows;
    bool ok = locate(reader, place, &segment) &&
              series_decode(&scratch, &series_times, segment, 0, &rows, count, reader->err);
    if (ok) {
        int64_t *times = arena_array(reader->arena, int64_t, *count);
        for (size_t i = 0; i < *count; i++)
            times[i] = rows[i].column[0];
        *times_ns = times;
    }
    arena_free(&scratch);
    return ok;
}

static bool read_frames(struct reader *reader, const json_t *frame_ns)
{
    struct run *run = reader->run;
    if (!read_times(reader, frame_ns, &run->frame_ns, &run->frame_count))
        return fail_within(reader->err, "frame times");
    return run->frame_count > 0 || fail(reader->err, ERR_INPUT, "there are no frames");
}

/* One value for each frame, if the file has them. */
static bool read_per_frame(struct reader *reader, const char *what, const json_t *place,
                           const int64_t **values)
{
    size_t frames = reader->run->frame_count, count = frames;
    if (place && !read_times(reader, place, values, &count))
        return fail_within(reader->err, "%s", what);
    return count == frames ||
           fail(reader->err, ERR_INPUT, "there are %zu %s for %zu frames", count, what, frames);
}

static bool read_block(struct reader *reader, const json_t *object, struct block *block)
{
    json_t *cells = NULL;
    json_t *spans = NULL;
    const struct field fields[] = {
        { "thread", .text = &block->thread, .required = true },
        { "path", .text = &block->path, .required = true },
        { "source", .text = &block->source },
        { "wait", .flag = &block->wait },
        { "cells", .array = &cells, .required = true },
        { "spans", .array = &spans },
    };
    return fields_read_known(reader->arena, object, fields, COUNT(fields), reader->err) &&
           name_check("thread", block->thread, reader->err) &&
           path_check(block->path, reader->err) && locate(reader, cells, &block->cells) &&
           locate(reader, spans, &block->spans);
}

static bool read_blocks(struct reader *reader, const json_t *array)
{
    struct run *run = reader->run;
    run->block_count = json_array_size(array);
    run->blocks = arena_array(reader->arena, struct block, run->block_count);
    for (size_t i = 0; i < run->block_count; i++) {
        if (!read_block(reader, json_array_get(array, i), &run->blocks[i]))
            return fail_within(reader->err, "block %zu", i + 1);
        if (i > 0 && block_compare(&run->blocks[i - 1], &run->blocks[i]) >= 0)
            return fail(reader->err, ERR_INPUT, "block %zu is repeated or out of order", i + 1);
    }
    return true;
}

static bool read_counter(struct reader *reader, const json_t *object, struct counter *counter)
{
    json_t *readings = NULL;
    const struct field fields[] = {
        { "name", .text = &counter->name, .required = true },
        { "readings", .array = &readings, .required = true },
    };
    return fields_read_known(reader->arena, object, fields, COUNT(fields), reader->err) &&
           name_check("counter", counter->name, reader->err) &&
           locate(reader, readings, &counter->readings);
}

static bool read_counters(struct reader *reader, const json_t *array)
{
    struct run *run = reader->run;
    run->counter_count = json_array_size(array);
    run->counters = arena_array(reader->arena, struct counter, run->counter_count);
    for (size_t i = 0; i < run->counter_count; i++) {
        if (!read_counter(reader, json_array_get(array, i), &run->counters[i]))
            return fail_within(reader->err, "counter %zu", i + 1);
        if (i > 0 && strcmp(run->counters[i - 1].name, run->counters[i].name) >= 0)
            return fail(reader->err, ERR_INPUT, "counter %zu is repeated or out of order", i + 1);
    }
    return true;
}

static bool read_log(struct reader *reader, const json_t *object, struct log_message *log)
{
    size_t time_ns = 0;
    const struct field fields[] = {
        { "frame", .count = &log->frame, .required = true },
        { "time_ns", .count = &time_ns, .max = (double)RUN_MAX_TIME_NS, .required = true },
        { "thread", .text = &log->thread, .required = true },
        { "text", .text = &log->text, .max = RUN_MAX_LOG_BYTES, .required = true },
    };
    if (!fields_read_known(reader->arena, object, fields, COUNT(fields), reader->err) ||
        !name_check("thread", log->thread, reader->err))
        return false;
    log->time_ns = (int64_t)time_ns;
    return log->frame < reader->run->frame_count ||
           fail(reader->err, ERR_INPUT, "it is past the last frame");
}

static bool read_logs(struct reader *reader, const json_t *array)
{
    struct run *run = reader->run;
    run->log_count = json_array_size(array);
    run->logs = arena_array(reader->arena, struct log_message, run->log_count);
    for (size_t i = 0; i < run->log_count; i++)
        if (!read_log(reader, json_array_get(array, i), &run->logs[i]))
            return fail_within(reader->err, "log message %zu", i + 1);
    return true;
}

static bool read_sections(struct reader *reader, const json_t *array)
{
    struct run *run = reader->run;
    for (size_t i = 0; i < json_array_size(array); i++) {
        struct run_section *section = arena_push(reader->arena, run->sections, run->section_count);
        size_t loading_ns = SIZE_MAX;
        const struct field fields[] = {
            { "name", .text = &section->name, .required = true },
            { "frame", .count = &section->first_frame, .max = RUN_MAX_FRAMES, .required = true },
            { "loading_ns", .count = &loading_ns, .max = (double)RUN_MAX_TIME_NS },
        };
        if (!fields_read_known(reader->arena, json_array_get(array, i), fields, COUNT(fields),
                               reader->err))
            return fail_within(reader->err, "section %zu", i + 1);
        section->is_loading = loading_ns != SIZE_MAX;
        section->ns = section->is_loading ? (int64_t)loading_ns : 0;
    }
    return run_check_sections(run, reader->err);
}

static bool read_figure(struct reader *reader, const json_t *manifest, const char *name,
                        int64_t *value)
{
    size_t count = 0;
    const struct field field = { name, .count = &count,
                                 .max = text_ends_with(name, "_ns") ? (double)RUN_MAX_TIME_NS : 0 };
    bool ok = fields_read_known(reader->arena, manifest, &field, 1, reader->err);
    *value = (int64_t)count;
    return ok;
}

static bool read_figures(struct reader *reader, const json_t *manifest)
{
    bool ok = true;
#define READ(member, ...) ok = ok && read_figure(reader, manifest, #member, &reader->run->member);
    RUN_FIGURES(NO_FIGURE, READ)
#undef READ
    return ok;
}

static bool read_manifest(struct reader *reader, const json_t *manifest)
{
    struct run *run = reader->run;
    struct {
        json_t *source, *build, *machine, *notes, *blocks, *counters, *logs, *profile, *sections;
        json_t *frame_ns, *cpu_ns, *main_cpu_ns, *delay_ns, *checksums;
        int schedule, side;
    } found = { 0 };
    const struct field fields[] = {
        { "command", .text = &run->command },
        { "started_at", .text = &run->started_at },
        { "checksum", .text = &run->checksum },
        { "source", .object = &found.source },
        { "build", .object = &found.build },
        { "machine", .object = &found.machine },
        { "schedule", .choice = &found.schedule, .choices = schedule_names,
          .max = SCHEDULE_STORED },
        { "side", .choice = &found.side, .choices = side_names, .max = SIDE_COUNT },
        { "pair", .count = &run->pair },
        { "first_turn_frames", .count = &run->turns.first },
        { "turn_frames", .count = &run->turns.frames, .max = RUN_MAX_FRAMES },
        { "notes", .array = &found.notes },
        { "frame_ns", .array = &found.frame_ns, .required = true },
        { "cpu_ns", .array = &found.cpu_ns },
        { "main_cpu_ns", .array = &found.main_cpu_ns },
        { "delay_ns", .array = &found.delay_ns },
        { "checksums", .array = &found.checksums },
        { "blocks", .array = &found.blocks, .max = RUN_MAX_BLOCKS },
        { "counters", .array = &found.counters, .max = RUN_MAX_COUNTERS },
        { "profile", .object = &found.profile },
        { "logs", .array = &found.logs, .max = RUN_MAX_LOGS },
        { "sections", .array = &found.sections, .max = RUN_MAX_SECTIONS + 1 },
    };
    struct arena *arena = reader->arena;
    if (!fields_read_known(arena, manifest, fields, COUNT(fields), reader->err) ||
        !read_figures(reader, manifest))
        return fail_within(reader->err, "manifest");

    if (found.profile) {
        run->profile = arena_new(arena, struct profile);
        profile_fields(codec_reader(arena, found.profile), run->profile);
    }
    run->schedule = (enum schedule)found.schedule;
    run->side = (enum side_name)found.side;
    return source_from_json(arena, found.source, &run->source, reader->err) &&
           build_from_json(arena, found.build, &run->build, reader->err) &&
           machine_from_json(arena, found.machine, &run->machine, reader->err) &&
           notes_from_json(arena, found.notes, &run->notes, &run->note_count, reader->err) &&
           read_frames(reader, found.frame_ns) &&
           read_per_frame(reader, "CPU times", found.cpu_ns, &run->cpu_ns) &&
           read_per_frame(reader, "main thread times", found.main_cpu_ns, &run->main_cpu_ns) &&
           read_per_frame(reader, "delays", found.delay_ns, &run->delay_ns) &&
           read_per_frame(reader, "checksums", found.checksums, &run->checksums) &&
           read_blocks(reader, found.blocks) && read_counters(reader, found.counters) &&
           read_logs(reader, found.logs) && read_sections(reader, found.sections);
}

static bool check_series(const struct run *run, const struct series_kind *kind,
                         struct bytes segment, struct error *err)
{
    struct arena scratch = { 0 };
    struct row *rows;
    size_t count;
    bool ok = series_decode(&scratch, kind, segment, run->frame_count, &rows, &count, err);
    arena_free(&scratch);
    return ok;
}

static bool check_contents(const struct run *run, bool cells, struct error *err)
{
    for (size_t i = 0; i < run->block_count; i++)
        if ((cells && !check_series(run, &series_cells, run->blocks[i].cells, err)) ||
            !check_series(run, &series_spans, run->blocks[i].spans, err))
            return fail_within(err, "block %.200s", run->blocks[i].path);

    for (size_t i = 0; i < run->counter_count; i++)
        if (!check_series(run, &series_readings, run->counters[i].readings, err))
            return fail_within(err, "counter %.200s", run->counters[i].name);
    return true;
}

static size_t take_u32(const uint8_t *bytes)
{
    return bytes[0] | (size_t)bytes[1] << 8 | (size_t)bytes[2] << 16 | (size_t)bytes[3] << 24;
}

static bool open_envelope(struct bytes file, struct bytes *manifest, struct bytes *segments,
                          struct error *err)
{
    if (!run_recognise(file))
        return fail(err, ERR_INPUT, "not a .fgrun file");
    if (file.size < FGRUN_HEADER_BYTES + FGRUN_HASH_BYTES)
        return fail(err, ERR_INPUT, "the .fgrun file is cut short");
    if (memcmp(file.data, FGRUN_MAGIC, FGRUN_MAGIC_BYTES) != 0)
        return fail(err, ERR_INPUT,
                    "the .fgrun file's line ends were converted; copy it as binary");

    size_t version = take_u32(file.data + FGRUN_MAGIC_BYTES);
    if (version != FGRUN_VERSION)
        return fail(err, ERR_INPUT, ".fgrun version %zu needs a newer framegate; this one reads %d",
                    version, FGRUN_VERSION);

    size_t manifest_size = take_u32(file.data + FGRUN_MAGIC_BYTES + 4);
    if (!fgrun_check_size(file.size, manifest_size, err))
        return false;

    uint8_t hash[FGRUN_HASH_BYTES];
    size_t hashed_size = file.size - sizeof hash;
    size_t body_size = hashed_size - FGRUN_HEADER_BYTES;
    fgrun_hash((struct bytes){ file.data, hashed_size }, hash);
    if (manifest_size > body_size || memcmp(hash, file.data + hashed_size, sizeof hash) != 0)
        return fail(err, ERR_INPUT, "the .fgrun file is damaged or cut short");

    *manifest = (struct bytes){ file.data + FGRUN_HEADER_BYTES, manifest_size };
    *segments = (struct bytes){ manifest->data + manifest_size, body_size - manifest_size };
    return true;
}

bool run_reopen(struct arena *arena, struct bytes file, struct run *run, struct error *err)
{
    *run = (struct run){ 0 };
    struct reader reader = { .arena = arena, .run = run, .err = err };
    struct bytes manifest_text;
    if (!open_envelope(file, &manifest_text, &reader.segments, err))
        return false;

    json_t *manifest = json_parse(manifest_text, MANIFEST_MAX_VALUES, err);
    if (!manifest)
        return fail_within(err, "manifest");
    bool ok = read_manifest(&reader, manifest);
    json_decref(manifest);
    return ok;
}

bool run_decode(struct arena *arena, struct bytes file, struct run *run, struct error *err)
{
    return run_reopen(arena, file, run, err) && check_contents(run, true, err);
}

bool run_decode_for_summary(struct arena *arena, struct bytes file, struct run *run,
                            struct error *err)
{
    return run_reopen(arena, file, run, err) && check_contents(run, false, err);
}

struct bytes run_file_hash(struct bytes file)
{
    return (struct bytes){ file.data + file.size - FGRUN_HASH_BYTES, FGRUN_HASH_BYTES };
}
