/* Unreal Engine's CSV profiler. A statistic that first appears during the capture lengthens the
 * rows from there on, and only the header that is repeated at the end names it. */
#include "runner/import/readers.h"

#include "core/base/text.h"
#include "core/run/builder.h"
#include "core/run/machine.h"
#include "core/run/path.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum use {
    USE_NONE,
    USE_BLOCK,
    USE_COUNTER,
};

struct statistic {
    enum use use;
    size_t number; /* in the builder */
};

struct reader {
    struct arena *arena;
    struct csv *csv;
    struct builder *builder;
    struct statistic *statistics; /* of each column */
    size_t time_column;
    bool finished;
};

bool unreal_is_header(const struct csv_header *header)
{
    return strcasecmp(header->names[0], "EVENTS") == 0 && csv_has(header, "FrameTime");
}

static bool at_last_header(const struct csv *csv)
{
    return strcasecmp(csv_cell(csv, 0), "EVENTS") == 0;
}

/* What follows the prefix, in any letter case; or NULL. */
static const char *after(const char *text, const char *prefix)
{
    size_t size = strlen(prefix);
    return strncasecmp(text, prefix, size) == 0 && text[size] ? text + size : NULL;
}

static const char *role_of(struct arena *arena, const char *thread, size_t size)
{
    const char *role = arena_copy(arena, thread, size);
    return strcasecmp(role, "GameThread") == 0 ? MAIN_THREAD : role;
}

/* Exclusive/THREAD/NAME and GPU/PASS are self times in ms. Nothing tells the unit of the rest. */
static bool register_statistic(struct reader *reader, const char *title,
                               struct statistic *statistic, struct error *err)
{
    const char *thread = "gpu", *name = after(title, "GPU/");
    const char *exclusive = after(title, "Exclusive/");
    const char *slash = exclusive ? strchr(exclusive, '/') : NULL;
    if (slash && slash > exclusive && slash[1]) {
        thread = role_of(reader->arena, exclusive, (size_t)(slash - exclusive));
        name = slash + 1;
    }
    statistic->use = name && strcasecmp(name, "Total") != 0 ? USE_BLOCK : USE_COUNTER;
    if (statistic->use == USE_COUNTER)
        return builder_counter(reader->builder, title, &statistic->number, err);
    return builder_block(reader->builder, thread, path_join(reader->arena, NULL, name),
                         strncasecmp(name, "EventWait", strlen("EventWait")) == 0,
                         &statistic->number, err);
}

/* The last row has keys in brackets, each followed by its value. A processor is "VENDOR|NAME". */
static struct machine machine_of_row(struct arena *arena, const struct csv *csv)
{
    struct machine machine = { 0 };
    const struct {
        const char *key, **fact;
    } facts[] = { { "[cpu]", &machine.cpu },
                  { "[os]", &machine.os },
                  { "[gpu]", &machine.gpu },
                  { "[gpudriver]", &machine.driver } };
    for (size_t column = 0; column < csv->row.count; column++)
        for (size_t i = 0; i < COUNT(facts); i++)
            if (strcasecmp(csv_cell(csv, column), facts[i].key) == 0)
                *facts[i].fact = csv_fact_at(arena, csv, column + 1);
    if (machine.cpu && strchr(machine.cpu, '|'))
        machine.cpu = strchr(machine.cpu, '|') + 1;
    machine.name = machine_class(arena, &machine);
    return machine;
}

static bool read_header(struct reader *reader, struct run *run, struct error *err)
{
    struct csv *csv = reader->csv;
    csv->takes_longer_rows = true;
    while (!reader->finished && csv_next(csv, err))
        reader->finished = at_last_header(csv);
    if (csv->failed)
        return false;
    if (reader->finished)
        csv_adopt_header(csv);

    reader->time_column = csv_column(&csv->header, "FrameTime");
    if (reader->time_column == CSV_NO_COLUMN)
        return fail(err, ERR_INPUT, "line %zu: the last header lacks FrameTime", csv->row.line);
    if (reader->finished && csv_next_line(csv))
        run->machine = machine_of_row(reader->arena, csv);
    reader->statistics = arena_array(reader->arena, struct statistic, csv->header.count);
    for (size_t i = 1; i < csv->header.count; i++)
        if (i != reader->time_column && *csv->header.names[i] &&
            !register_statistic(reader, csv->header.names[i], &reader->statistics[i], err))
            return false;
    return true;
}

/* Timers that overlap can come out a little below zero. */
static bool add_value(struct reader *reader, size_t column, uint32_t frame, struct error *err)
{
    struct statistic statistic = reader->statistics[column];
    double value = NAN;
    if (statistic.use != USE_NONE && !csv_number(reader->csv, column, &value, err))
        return false;
    if (isnan(value))
        return true;

    int64_t ns = llround(fmin(fmax(value, 0) * NS_PER_MS, (double)RUN_MAX_TIME_NS));
    struct builder *builder = reader->builder;
    bool ok =
        statistic.use == USE_BLOCK
            ? builder_cell(builder, statistic.number, cell_of_call(frame, ns), err)
            : builder_reading(builder, statistic.number, (struct reading){ frame, value }, err);
    return ok || csv_blame_row(reader->csv, err);
}

/* A cell has names joined by ";", each perhaps followed by "##" and a time. */
static void add_events(struct reader *reader, const char *cell, size_t frame, struct run *run)
{
    struct arena scratch = { 0 };
    struct words events = text_split(&scratch, cell, ";");
    for (size_t i = 0; i < events.count; i++) {
        const char *name = events.items[i], *time = strstr(name, "##");
        if (time && time > name)
            name = arena_copy(&scratch, name, (size_t)(time - name));
        run_log(reader->arena, run, (struct log_message){ frame, 0, MAIN_THREAD, name });
    }
    arena_free(&scratch);
}

static bool read_frames(struct reader *reader, struct run *run, struct error *err)
{
    struct csv *csv = reader->csv;
    csv_rewind(csv);
    for (uint32_t frame = 0; csv_next(csv, err) && !at_last_header(csv); frame++) {
        if (!csv_frame(csv, reader->time_column, NS_PER_MS, reader->builder, err))
            return false;
        for (size_t i = 1; i < MIN(csv->header.count, csv->row.count); i++)
            if (!add_value(reader, i, frame, err))
                return false;
        add_events(reader, csv_cell(csv, 0), frame, run);
    }
    return true;
}

/* An event's time is the start of its frame. */
static void place_events(struct run *run)
{
    int64_t start_ns = 0;
    for (size_t frame = 0, log = 0; log < run->log_count; frame++) {
        while (log < run->log_count && run->logs[log].frame == frame)
            run->logs[log++].time_ns = start_ns;
        start_ns = MIN(start_ns + run->frame_ns[frame], RUN_MAX_TIME_NS);
    }
}

bool unreal_read(struct arena *arena, struct csv *csv, const struct import_options *options,
                 struct run *run, struct error *err)
{
    (void)options;
    struct reader reader = { .arena = arena, .csv = csv, .builder = builder_new() };
    bool ok = read_header(&reader, run, err) && read_frames(&reader, run, err) &&
              csv_finish(arena, csv, run, err) && builder_finish(reader.builder, arena, run, err);
    builder_free(reader.builder);
    if (!ok)
        return false;

    place_events(run);
    run->source =
        (struct source){ "unreal", "as the program reported it", "column FrameTime in ms" };
    if (!reader.finished)
        run_note(arena, run, "cut_short",
                 "The capture was not finished, so statistics that began during it have no names "
                 "and were left out.");
    return true;
}
