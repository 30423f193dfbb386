/* What glretrace prints when it profiles a replay: a line for each call, or one for each frame. */
#include "runner/import/readers.h"

#include "core/base/text.h"
#include "core/run/builder.h"
#include "core/run/path.h"
#include "runner/import/choices.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define MAX_WORDS 16

/* Drivers reset a GPU long before one call has taken this long. */
#define BOGUS_GPU_NS INT64_C(60000000000)

static void note_replay(struct arena *arena, struct run *run)
{
    run_note(arena, run, "replay",
             "These are times of a replay, which lacks the program's own work. `framegate run "
             "--hook gl` measures the program itself.");
}

/* A line for each call */

struct line {
    char text[RUN_MAX_NAME_BYTES / 2];
    char *words[MAX_WORDS];
    size_t count;
};

struct call {
    const char *name;
    int64_t cpu_start_ns, cpu_ns, gpu_ns;
};

struct replay {
    struct csv *csv;
    struct builder *builder;
    size_t word_count; /* in a call's line; its name is the last */
    size_t frames;
    bool has_cpu, has_gpu;
    char bogus_call[100];
};

static void split(const char *text, struct line *line)
{
    snprintf(line->text, sizeof line->text, "%s", text);
    line->count = 0;
    for (char *rest = line->text; *rest && line->count < MAX_WORDS; rest += strspn(rest, " ")) {
        line->words[line->count++] = rest;
        rest += strcspn(rest, " ");
        if (*rest)
            *rest++ = '\0';
    }
}

bool apitrace_calls_is_header(const struct csv_header *header)
{
    return text_starts_with(header->names[0], "call no gpu_start gpu_dura cpu_start cpu_dura ");
}

static bool is_frame_end(const struct csv *csv)
{
    return text_equal(csv_cell(csv, 0), "frame_end");
}

/* The name stays NULL for a line that is no call, or is a last one that was cut short. */
static bool read_call(const struct replay *replay, struct line *line, struct call *call,
                      struct error *err)
{
    *call = (struct call){ 0 };
    split(csv_cell(replay->csv, 0), line);
    if (line->count == 0 || !text_equal(line->words[0], "call") || replay->csv->row.at_end)
        return true;
    if (line->count != replay->word_count || !text_to_integer(line->words[3], &call->gpu_ns) ||
        !text_to_integer(line->words[4], &call->cpu_start_ns) ||
        !text_to_integer(line->words[5], &call->cpu_ns) ||
        MIN(MIN(call->gpu_ns, call->cpu_ns), call->cpu_start_ns) < 0 ||
        MAX(MAX(call->gpu_ns, call->cpu_ns), call->cpu_start_ns) > RUN_MAX_TIME_NS)
        return fail(err, ERR_INPUT, "line %zu: expected a call's %zu fields, with times in ns",
                    replay->csv->row.line, replay->word_count);
    call->name = line->words[line->count - 1];
    return true;
}

static bool survey_calls(struct replay *replay, struct error *err)
{
    struct line line;
    split(replay->csv->header.names[0], &line);
    replay->word_count = line.count;
    while (csv_next(replay->csv, err)) {
        struct call call;
        if (!read_call(replay, &line, &call, err))
            return false;
        replay->frames += is_frame_end(replay->csv);
        replay->has_cpu |= call.cpu_ns > 0;
        replay->has_gpu |= call.gpu_ns > 0;
        if (call.gpu_ns > BOGUS_GPU_NS)
            snprintf(replay->bogus_call, sizeof replay->bogus_call, "%s", call.name);
    }
    if (!csv_finish(NULL, replay->csv, NULL, err))
        return false;
    return (replay->frames > 0 && (replay->has_cpu || replay->has_gpu)) ||
           fail(err, ERR_INPUT,
                "this apitrace profile has no timed frames; replay with --pcpu or --pgpu");
}

static bool add_time(struct replay *replay, const char *thread, const char *name, uint32_t frame,
                     int64_t ns, struct error *err)
{
    struct arena scratch = { 0 };
    size_t block;
    bool ok = ns == 0 || (builder_block(replay->builder, thread, path_join(&scratch, NULL, name),
                                        false, &block, err) &&
                          builder_cell(replay->builder, block, cell_of_call(frame, ns), err));
    arena_free(&scratch);
    return ok;
}

/* Short calls and the swap are not listed, so a frame ends where its latest call does. */
static bool read_calls(struct replay *replay, bool by_cpu, struct error *err)
{
    int64_t start_ns = 0, end_ns = 0;
    uint32_t frame = 0;
    csv_rewind(replay->csv);
    while (csv_next(replay->csv, err)) {
        struct line line;
        struct call call;
        if (!read_call(replay, &line, &call, err))
            return false;
        end_ns = by_cpu ? MAX(end_ns, call.cpu_start_ns + call.cpu_ns)
                        : MIN(end_ns + call.gpu_ns, 100 * RUN_MAX_TIME_NS);
        bool ok = add_time(replay, MAIN_THREAD, call.name, frame, call.cpu_ns, err) &&
                  add_time(replay, "gpu", call.name, frame, call.gpu_ns, err);
        if (ok && is_frame_end(replay->csv)) {
            ok = builder_frame(replay->builder, end_ns - start_ns, -1, err);
            start_ns = end_ns;
            frame++;
        }
        if (!ok)
            return csv_blame_row(replay->csv, err);
    }
    return true;
}

static bool read_replay(struct arena *arena, struct replay *replay, const char *stream,
                        struct run *run, struct error *err)
{
    if (!survey_calls(replay, err))
        return false;
    const struct choice both[] = { { "cpu", replay->frames }, { "gpu", replay->frames } };
    const struct choice *clocks = both + !replay->has_cpu;
    size_t picked;
    if (!choices_pick(clocks, (size_t)replay->has_cpu + replay->has_gpu,
                      stream ? stream : clocks->name, &picked, err))
        return false;

    bool by_cpu = clocks + picked == both;
    if (!read_calls(replay, by_cpu, err) || !builder_finish(replay->builder, arena, run, err))
        return false;
    run->source = by_cpu ? (struct source){ "apitrace", "of a replay, between the ends of frames",
                                            "stream cpu, cpu_start + cpu_dura in ns" }
                         : (struct source){ "apitrace", "of a replay, the sum of GPU work",
                                            "stream gpu, gpu_dura in ns" };
    note_replay(arena, run);
    if (*replay->bogus_call)
        run_note(arena, run, "bogus_value",
                 "The driver gave a bogus GPU time of over a minute for %s. Of the GPU's figures, "
                 "trust only medians.",
                 text_clean(arena, replay->bogus_call, strlen(replay->bogus_call)));
    return true;
}

bool apitrace_calls_read(struct arena *arena, struct csv *csv, const struct import_options *options,
                         struct run *run, struct error *err)
{
    struct replay replay = { .csv = csv, .builder = builder_new() };
    bool ok = read_replay(arena, &replay, options->stream, run, err);
    builder_free(replay.builder);
    return ok;
}

/* A line for each frame */

static const char *const durations[] = { "CPU Duration", "GPU Duration" };

bool apitrace_frames_is_header(const struct csv_header *header)
{
    return !*header->names[0] && (csv_has(header, durations[0]) || csv_has(header, durations[1]));
}

static bool is_frame_row(const struct csv *csv)
{
    return strcasecmp(csv_cell(csv, 0), "frame") == 0 && !csv->row.at_end;
}

/* A measurement that failed is "-" or "#ERR" and a number. */
static bool read_duration(const struct csv *csv, size_t column, int64_t *ns, struct error *err)
{
    *ns = CSV_ABSENT;
    return csv_cell(csv, column)[0] == '#' || csv_time(csv, column, 1, ns, err);
}

static bool read_frame_rows(struct builder *builder, struct csv *csv, size_t column,
                            size_t *skipped, struct error *err)
{
    size_t gpu_column = csv_column(&csv->header, durations[1]), gpu;
    if (!builder_block(builder, "gpu", "gpu_busy", false, &gpu, err))
        return false;
    uint32_t frame = 0;
    csv_rewind(csv);
    while (csv_next(csv, err)) {
        int64_t ns, gpu_ns;
        if (!is_frame_row(csv))
            continue;
        if (!read_duration(csv, column, &ns, err) || !read_duration(csv, gpu_column, &gpu_ns, err))
            return false;
        *skipped += ns == CSV_ABSENT;
        if (ns == CSV_ABSENT)
            continue;
        struct cell cell = cell_of_call(frame++, gpu_ns);
        if (!builder_frame(builder, ns, -1, err) ||
            (gpu_ns != CSV_ABSENT && !builder_cell(builder, gpu, cell, err)))
            return csv_blame_row(csv, err);
    }
    return true;
}

bool apitrace_frames_read(struct arena *arena, struct csv *csv,
                          const struct import_options *options, struct run *run, struct error *err)
{
    size_t rows = 0, count = 0, picked, skipped = 0;
    csv->needed_cells = 1; /* for the line that sums up */
    while (csv_next(csv, err))
        rows += is_frame_row(csv);
    struct choice choices[COUNT(durations)] = { 0 };
    for (size_t i = 0; i < COUNT(durations); i++)
        if (csv_has(&csv->header, durations[i]))
            choices[count++] = (struct choice){ durations[i], rows };
    const char *stream = options->stream ? options->stream : choices->name;
    if (!csv_finish(arena, csv, run, err) || !choices_pick(choices, count, stream, &picked, err))
        return false;

    const char *name = choices[picked].name;
    struct builder *builder = builder_new();
    bool ok = read_frame_rows(builder, csv, csv_column(&csv->header, name), &skipped, err) &&
              builder_finish(builder, arena, run, err);
    builder_free(builder);
    run->source = (struct source){ "apitrace", arena_printf(arena, "of a replay, its %s", name),
                                   arena_printf(arena, "column %s in ns", name) };
    note_replay(arena, run);
    if (skipped)
        run_note(arena, run, "rows_skipped", "Left out %zu row%s without a value for %s.", skipped,
                 text_plural(skipped), name);
    return ok;
}
