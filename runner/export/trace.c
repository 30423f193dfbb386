/* Exact spans become slices. Blocks that have none, the inner ones and those of tables, become
 * counters of their time in each frame: laying them out as slices would invent an order. */
#include "runner/export/export.h"

#include "core/base/buffer.h"
#include "core/base/json.h"
#include "core/base/table.h"
#include "core/run/path.h"
#include "runner/import/traces/trace.h"

#include <inttypes.h>
#include <string.h>

struct writer {
    FILE *out;
    struct arena arena;
    struct table threads;
    int64_t *starts_ns; /* of each frame, and the end of the last */
};

static const char *quoted(struct arena *arena, const char *text)
{
    struct buffer out = { 0 };
    json_t *value = json_text(text);
    json_write(&out, value, false);
    json_decref(value);
    return buffer_finish(&out, arena);
}

static void put_time(FILE *out, const char *member, int64_t ns)
{
    fprintf(out, ",\"%s\":%" PRId64 ".%03d", member, ns / 1000, (int)(ns % 1000));
}

/* Viewers add start and duration as doubles, and lose a slice that then begins a hair before the
 * end of the last. Where the sum would miss the end, the duration gets the digits that meet it. */
static void put_duration(FILE *out, int64_t start_ns, int64_t duration_ns)
{
    double start_us = (double)start_ns / NS_PER_US;
    double end_us = ((double)start_ns + (double)duration_ns) / NS_PER_US;
    if (start_us + (double)duration_ns / NS_PER_US == end_us)
        put_time(out, "dur", duration_ns);
    else
        fprintf(out, ",\"dur\":%.17g", end_us - start_us);
}

/* The caller adds any further members, and the closing brace. */
static void begin_event(FILE *out, char phase, size_t thread, const char *name, int64_t ns)
{
    fprintf(out, ",\n{\"ph\":\"%c\",\"pid\":1,\"tid\":%zu,\"name\":%s", phase, thread, name);
    put_time(out, "ts", ns);
}

static size_t thread_number(struct writer *writer, const char *role, uint32_t lane)
{
    struct arena scratch = { 0 };
    const char *title = lane ? arena_printf(&scratch, "%s %" PRIu32, role, lane + 1) : role;
    size_t known = writer->threads.count;
    size_t number = table_intern(&writer->arena, &writer->threads, title, strlen(title));
    if (number == known) {
        begin_event(writer->out, 'M', number + 1, "\"thread_name\"", 0);
        fprintf(writer->out, ",\"args\":{\"name\":%s}}", quoted(&scratch, title));
    }
    arena_free(&scratch);
    return number + 1;
}

static void put_value(const struct writer *writer, const char *name, uint32_t frame, double value)
{
    begin_event(writer->out, 'C', 1, name, writer->starts_ns[frame]);
    fprintf(writer->out, ",\"args\":{\"value\":%.15g}}", value);
}

static const char *unescaped_leaf(struct arena *arena, const char *path)
{
    char *name = arena_text(arena, path_leaf(path)), *end = name;
    for (const char *next = name; *next; next++) {
        next += *next == '\\';
        *end++ = *next;
    }
    *end = '\0';
    return name;
}

static void put_block(struct writer *writer, const struct block *block)
{
    struct arena scratch = { 0 };
    size_t count;
    const struct span *spans = block_spans(&scratch, block, &count);
    const char *name = quoted(&scratch, unescaped_leaf(&scratch, block->path));
    size_t thread = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || spans[i].lane != spans[i - 1].lane)
            thread = thread_number(writer, block->thread, spans[i].lane);
        begin_event(writer->out, 'X', thread, name, spans[i].start_ns);
        put_duration(writer->out, spans[i].start_ns, spans[i].duration_ns);
        putc('}', writer->out);
    }
    if (count == 0) {
        name = quoted(&scratch, arena_printf(&scratch, "%s:%s (ms)", block->thread, block->path));
        const struct cell *cells = block_cells(&scratch, block, &count);
        for (size_t i = 0; i < count; i++)
            put_value(writer, name, cells[i].frame, (double)cells[i].total_ns / NS_PER_MS);
    }
    arena_free(&scratch);
}

static void put_counter(const struct writer *writer, const struct counter *counter)
{
    struct arena scratch = { 0 };
    size_t count;
    const struct reading *readings = counter_readings(&scratch, counter, &count);
    const char *name = quoted(&scratch, counter->name);
    for (size_t i = 0; i < count; i++)
        put_value(writer, name, readings[i].frame, readings[i].value);
    arena_free(&scratch);
}

/* A mark at each boundary, and the frames again as slices, for viewers that hide marks. */
static void put_frames(struct writer *writer, const struct run *run)
{
    size_t main_thread = thread_number(writer, MAIN_THREAD, 0);
    size_t frames_thread = thread_number(writer, "frames", 0);
    for (size_t frame = 0; frame <= run->frame_count; frame++) {
        int64_t start_ns = writer->starts_ns[frame];
        begin_event(writer->out, 'i', main_thread, "\"" TRACE_OWN_MARKER "\"", start_ns);
        putc('}', writer->out);
        if (frame == run->frame_count)
            break;
        writer->starts_ns[frame + 1] = MIN(start_ns + run->frame_ns[frame], INT64_MAX / 4);
        begin_event(writer->out, 'X', frames_thread, "\"frame\"", start_ns);
        put_duration(writer->out, start_ns, run->frame_ns[frame]);
        fprintf(writer->out, ",\"args\":{\"number\":%zu}}", frame);
    }
}

void export_trace(FILE *out, const struct run *run)
{
    struct writer writer = { .out = out };
    writer.starts_ns = arena_array(&writer.arena, int64_t, run->frame_count + 1);
    fputs(
        "{\"traceEvents\":[\n"
        "{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"run\"}}",
        out);
    put_frames(&writer, run);
    for (size_t i = 0; i < run->block_count; i++)
        put_block(&writer, &run->blocks[i]);
    for (size_t i = 0; i < run->counter_count; i++)
        put_counter(&writer, &run->counters[i]);
    for (size_t i = 0; i < run->log_count; i++) {
        const struct log_message *log = &run->logs[i];
        begin_event(out, 'i', thread_number(&writer, log->thread, 0), "\"log\"", log->time_ns);
        fprintf(out, ",\"args\":{\"text\":%s}}", quoted(&writer.arena, log->text));
    }
    fputs("\n]}\n", out);
    arena_free(&writer.arena);
}
