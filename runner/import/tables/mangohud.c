/* MangoHud's log. Its header says neither the unit of a frame's time nor whether every frame has a
 * row, so a first pass works those out from the other columns. */
#include "runner/import/readers.h"

#include "core/base/text.h"
#include "core/run/builder.h"
#include "core/run/machine.h"

#include <math.h>

/* fps times frametime is near a thousand for milliseconds, and near a million for microseconds. */
#define UNIT_DIVIDE 30000

/* A row that comes this many frame times after the one before has skipped a frame. */
#define SKIPPING_STEP 1.5

struct log {
    size_t fps, time, elapsed; /* columns */
    double unit_ns;
    bool sampled, first_is_bogus;
};

bool mangohud_is_header(const struct csv_header *header)
{
    return csv_has(header, "fps") && csv_has(header, "cpu_load");
}

static bool is_system_header(const struct csv_header *header)
{
    return csv_has(header, "os") && csv_has(header, "kernel");
}

static struct machine read_machine(struct arena *arena, FILE *file)
{
    struct machine machine = { 0 };
    struct error ignored;
    struct csv *system = csv_open(file, is_system_header);
    if (system && csv_next(system, &ignored)) {
        machine.cpu = csv_fact(arena, system, "cpu");
        machine.gpu = csv_fact(arena, system, "gpu");
        machine.os = csv_fact(arena, system, "os");
        machine.driver = csv_fact(arena, system, "driver");
        machine.name = machine_class(arena, &machine);
    }
    csv_close(system);
    return machine;
}

static bool survey(struct csv *csv, struct log *log, struct error *err)
{
    size_t in_us = 0, skipping_if_ms = 0, skipping_if_us = 0;
    double first_time = NAN, first_elapsed = NAN, previous = NAN;
    csv_rewind(csv);
    while (csv_next(csv, err)) {
        double fps, time, elapsed;
        if (!csv_number(csv, log->fps, &fps, err) || !csv_number(csv, log->time, &time, err) ||
            !csv_number(csv, log->elapsed, &elapsed, err))
            return false;
        in_us += fps * time > UNIT_DIVIDE;
        skipping_if_ms += elapsed - previous > SKIPPING_STEP * time * NS_PER_MS;
        skipping_if_us += elapsed - previous > SKIPPING_STEP * time * NS_PER_US;
        previous = elapsed;
        if (csv->row_count == 1) {
            first_time = time;
            first_elapsed = elapsed;
        }
    }
    bool microseconds = 2 * in_us > csv->row_count;
    log->unit_ns = microseconds ? NS_PER_US : NS_PER_MS;
    log->sampled = 2 * (microseconds ? skipping_if_us : skipping_if_ms) >= csv->row_count;
    log->first_is_bogus = first_time * log->unit_ns > fmax(first_elapsed, 1000 * NS_PER_MS);
    return csv_finish(NULL, csv, NULL, err);
}

struct sensor {
    size_t counter;
    bool has_numbers; /* until then, text in its column is somebody's remark */
};

static bool add_counters(struct builder *builder, const struct csv *csv, const struct log *log,
                         struct sensor *sensors, struct error *err)
{
    for (size_t i = 0; i < csv->header.count; i++) {
        struct reading reading = { .frame = (uint32_t)csv->row_count - 1 };
        if (i == log->fps || i == log->time || i == log->elapsed || !*csv->header.names[i])
            continue;
        bool readable = csv_number(csv, i, &reading.value, err);
        if (!readable && sensors[i].has_numbers)
            return false;
        if (!readable || isnan(reading.value))
            continue;
        sensors[i].has_numbers = true;
        if (!builder_reading(builder, sensors[i].counter, reading, err))
            return csv_blame_row(csv, err);
    }
    return true;
}

static bool read_frames(struct arena *arena, struct builder *builder, struct csv *csv,
                        const struct log *log, struct error *err)
{
    struct sensor *sensors = arena_array(arena, struct sensor, csv->header.count);
    for (size_t i = 0; i < csv->header.count; i++)
        if (*csv->header.names[i] &&
            !builder_counter(builder, text_lowercase(arena, csv->header.names[i]),
                             &sensors[i].counter, err))
            return false;

    csv_rewind(csv);
    while (csv_next(csv, err))
        if (!csv_frame(csv, log->time, log->unit_ns, builder, err) ||
            !add_counters(builder, csv, log, sensors, err))
            return false;
    return true;
}

static void describe(struct arena *arena, const struct log *log, struct run *run)
{
    run->source = (struct source){
        .format = "mangohud",
        .frame_time = log->sampled ? "between presents, sampled" : "between presents",
        .detail = log->unit_ns == NS_PER_MS ? "column frametime in ms" : "column frametime in us",
    };
    if (log->sampled)
        run_note(arena, run, "sampled",
                 "The rows are samples, not consecutive frames, so most hitches are missing. Set "
                 "log_interval=0 to log every frame.");
    if (log->first_is_bogus)
        run_note(arena, run, "bogus_value",
                 "The first row's frametime is bogus: it is longer than the program had run. "
                 "--warmup 1 leaves it out.");
}

bool mangohud_read(struct arena *arena, struct csv *csv, const struct import_options *options,
                   struct run *run, struct error *err)
{
    (void)options;
    struct log log = {
        .fps = csv_column(&csv->header, "fps"),
        .time = csv_column(&csv->header, "frametime"),
        .elapsed = csv_column(&csv->header, "elapsed"),
    };
    if (log.time == CSV_NO_COLUMN)
        return fail(err, ERR_INPUT,
                    "this MangoHud log holds only samples of the frame rate; record it with "
                    "MangoHud 0.6 or later and log_interval=0");

    run->machine = read_machine(arena, csv->source.file);
    struct builder *builder = builder_new();
    bool ok = survey(csv, &log, err) && read_frames(arena, builder, csv, &log, err) &&
              csv_finish(arena, csv, run, err) && builder_finish(builder, arena, run, err);
    builder_free(builder);
    if (ok)
        describe(arena, &log, run);
    return ok;
}
