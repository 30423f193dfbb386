#include "core/run/file.h"

#include "core/base/json.h"
#include "core/run/format.h"
#include "core/run/identity.h"
#include "core/run/profile.h"
#include "core/run/series.h"

struct writer {
    struct buffer segments;
    size_t unpacked_bytes;
};

/* Appends the segment and names it in the manifest by [offset, size]. */
static void put_segment(struct writer *writer, json_t *object, const char *name,
                        struct bytes segment)
{
    if (segment.size == 0)
        return;
    json_object_set_new(
        object, name,
        json_pack("[I,I]", (json_int_t)writer->segments.size, (json_int_t)segment.size));
    buffer_append(&writer->segments, segment.data, segment.size);
    writer->unpacked_bytes += MAX(segment_unpacked_bytes(segment), segment.size);
}

static void put_times(struct writer *writer, json_t *manifest, const char *name,
                      const int64_t *times_ns, size_t count)
{
    if (!times_ns)
        return;
    struct arena scratch = { 0 };
    struct row *rows = arena_array(&scratch, struct row, count);
    for (size_t i = 0; i < count; i++)
        rows[i].column[0] = times_ns[i];
    put_segment(writer, manifest, name,
                segment_encode(&scratch, rows, count, series_times.columns));
    arena_free(&scratch);
}

static json_t *put_blocks(struct writer *writer, const struct run *run)
{
    json_t *blocks = json_array();
    for (size_t i = 0; i < run->block_count; i++) {
        const struct block *block = &run->blocks[i];
        json_t *object = json_pack("{s:s, s:s}", "thread", block->thread, "path", block->path);
        if (block->source)
            json_object_set_new(object, "source", json_text(block->source));
        if (block->wait)
            json_object_set_new(object, "wait", json_true());
        put_segment(writer, object, "cells", block->cells);
        put_segment(writer, object, "spans", block->spans);
        json_array_append_new(blocks, object);
    }
    return blocks;
}

static json_t *put_counters(struct writer *writer, const struct run *run)
{
    json_t *counters = json_array();
    for (size_t i = 0; i < run->counter_count; i++) {
        json_t *object = json_pack("{s:s}", "name", run->counters[i].name);
        put_segment(writer, object, "readings", run->counters[i].readings);
        json_array_append_new(counters, object);
    }
    return counters;
}

static json_t *put_logs(const struct run *run)
{
    json_t *logs = json_array();
    for (const struct log_message *log = run->logs; log < run->logs + run->log_count; log++)
        json_array_append_new(logs,
                              json_pack("{s:o, s:I, s:o, s:o}", "frame", json_count(log->frame),
                                        "time_ns", (json_int_t)log->time_ns, "thread",
                                        json_text(log->thread), "text", json_text(log->text)));
    return logs;
}

static json_t *put_sections(const struct run *run)
{
    json_t *sections = json_array();
    for (const struct run_section *one = run->sections; one < run->sections + run->section_count;
         one++)
        json_array_append_new(sections,
                              json_pack("{s:o, s:o, s:o*}", "name", json_text(one->name), "frame",
                                        json_count(one->first_frame), "loading_ns",
                                        one->is_loading ? json_integer(one->ns) : NULL));
    return sections;
}

static json_t *put_run(struct writer *writer, const struct run *run)
{
    json_t *manifest = json_object();
    json_object_set_new(manifest, "command", json_text(run->command));
    json_object_set_new(manifest, "started_at", json_text(run->started_at));
    json_object_set_new(manifest, "checksum", json_text(run->checksum));
    json_object_set_new(manifest, "source", source_to_json(&run->source));
    json_object_set_new(manifest, "build", build_to_json(&run->build));
    json_object_set_new(manifest, "machine", machine_to_json(&run->machine));
    json_object_set_new(manifest, "schedule", json_text(schedule_names[run->schedule]));
    json_object_set_new(manifest, "side", json_text(side_names[run->side]));
    json_object_set_new(manifest, "pair", json_count(run->pair));
    json_object_set_new(manifest, "notes", notes_to_json(run->notes, run->note_count));

    if (run->turns.frames) {
        json_object_set_new(manifest, "first_turn_frames", json_count(run->turns.first));
        json_object_set_new(manifest, "turn_frames", json_count(run->turns.frames));
    }
#define PUT(member, ...)                                                                           \
    if (run->member)                                                                               \
        json_object_set_new(manifest, #member, json_integer(run->member));
    RUN_FIGURES(NO_FIGURE, PUT)
#undef PUT

    put_times(writer, manifest, "frame_ns", run->frame_ns, run->frame_count);
    put_times(writer, manifest, "cpu_ns", run->cpu_ns, run->frame_count);
    put_times(writer, manifest, "main_cpu_ns", run->main_cpu_ns, run->frame_count);
    put_times(writer, manifest, "delay_ns", run->delay_ns, run->frame_count);
    put_times(writer, manifest, "checksums", run->checksums, run->frame_count);
    json_object_set_new(manifest, "blocks", put_blocks(writer, run));
    json_object_set_new(manifest, "counters", put_counters(writer, run));
    if (run->profile)
        profile_fields(codec_object((struct codec){ .json = manifest }, "profile"), run->profile);
    if (run->log_count)
        json_object_set_new(manifest, "logs", put_logs(run));
    if (run->section_count)
        json_object_set_new(manifest, "sections", put_sections(run));
    return manifest;
}

static void put_u32(struct buffer *out, size_t value)
{
    for (int shift = 0; shift < 32; shift += 8)
        buffer_putc(out, (char)(value >> shift));
}

bool run_encode(const struct run *run, struct buffer *out, struct error *err)
{
    struct writer writer = { 0 };
    struct buffer manifest = { 0 };
    json_t *document = put_run(&writer, run);
    json_write(&manifest, document, false);
    json_decref(document);

    size_t size = FGRUN_HEADER_BYTES + manifest.size + writer.segments.size + FGRUN_HASH_BYTES;
    bool ok = fgrun_check_size(MAX(size, writer.unpacked_bytes), manifest.size, err);
    if (ok) {
        size_t start = out->size;
        buffer_append(out, FGRUN_MAGIC, FGRUN_MAGIC_BYTES);
        put_u32(out, FGRUN_VERSION);
        put_u32(out, manifest.size);
        buffer_append(out, manifest.data, manifest.size);
        buffer_append(out, writer.segments.data, writer.segments.size);

        uint8_t hash[FGRUN_HASH_BYTES];
        fgrun_hash((struct bytes){ (const uint8_t *)out->data + start, out->size - start }, hash);
        buffer_append(out, hash, sizeof hash);
    }
    buffer_free(&manifest);
    buffer_free(&writer.segments);
    return ok;
}
