#include "runner/import/readers.h"

#include "core/base/text.h"
#include "core/run/builder.h"
#include "core/run/machine.h"
#include "runner/import/tables/swap_chains.h"
#include "runner/import/text/number.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* Where a frame's time is, in order of preference. Release 2.0 has it only as two parts. */
static const struct layout {
    const char *column, *plus;
    const char *meaning;
} layouts[] = {
    { "MsBetweenPresents", NULL, "between presents" },
    { "FrameTime", NULL, "between CPU starts" },
    { "MsBetweenAppStart", NULL, "between CPU starts" },
    { "CPUBusy", "CPUWait", "between CPU starts" },
};

/* Parts of a frame become blocks. Latencies are no part of one, so they are counters. */
static const struct quantity {
    const char *name;
    const char *thread; /* NULL for a counter */
    bool wait;
    const char *columns[3]; /* its names over the releases */
} quantities[] = {
    { "cpu_busy", MAIN_THREAD, false, { "MsCPUBusy", "CPUBusy" } },
    { "cpu_wait", MAIN_THREAD, true, { "MsCPUWait", "CPUWait", "MsInPresentAPI" } },
    { "gpu_busy", "gpu", false, { "MsGPUBusy", "GPUBusy", "msGPUActive" } },
    { "gpu_wait", "gpu", true, { "MsGPUWait", "GPUWait" } },
    { "gpu_latency_ms", NULL, false, { "MsGPULatency", "GPULatency" } },
    { "display_latency_ms", NULL, false, { "DisplayLatency" } },
    { "until_displayed_ms", NULL, false, { "MsUntilDisplayed" } },
};

struct reader {
    struct csv *csv;
    struct builder *builder;
    const struct layout *layout;

    struct {
        size_t application, process, address;
        size_t time, time_plus;
        size_t dropped, display_time, frame_type;
        size_t quantities[COUNT(quantities)];
    } column;

    size_t numbers[COUNT(quantities)], not_displayed; /* in the builder */
    size_t frames, untimed_rows, generated_frames;
};

bool presentmon_is_header(const struct csv_header *header)
{
    return csv_has(header, "SwapChainAddress") || csv_has(header, "MsBetweenPresents");
}

static size_t first_column(const struct csv *csv, const char *const *names, size_t count)
{
    size_t column = CSV_NO_COLUMN;
    for (size_t i = 0; i < count && names[i] && column == CSV_NO_COLUMN; i++)
        column = csv_column(&csv->header, names[i]);
    return column;
}

static bool find_layout(struct reader *reader, struct error *err)
{
    for (const struct layout *layout = layouts; layout < layouts + COUNT(layouts); layout++) {
        reader->layout = layout;
        reader->column.time = first_column(reader->csv, &layout->column, 1);
        reader->column.time_plus = first_column(reader->csv, &layout->plus, 1);
        if (reader->column.time != CSV_NO_COLUMN &&
            (!layout->plus || reader->column.time_plus != CSV_NO_COLUMN))
            return true;
    }
    return fail(err, ERR_INPUT,
                "this PresentMon capture has no frame time: it needs the column "
                "MsBetweenPresents, FrameTime, or CPUBusy with CPUWait");
}

static bool find_columns(struct reader *reader, struct error *err)
{
    static const char *const display_times[] = { "DisplayedTime", "MsUntilDisplayed" };
    struct csv *csv = reader->csv;
    reader->column.application = csv_column(&csv->header, "Application");
    reader->column.process = csv_column(&csv->header, "ProcessID");
    reader->column.address = csv_column(&csv->header, "SwapChainAddress");
    reader->column.dropped = csv_column(&csv->header, "Dropped");
    reader->column.display_time = first_column(csv, display_times, COUNT(display_times));
    reader->column.frame_type = csv_column(&csv->header, "FrameType");

    /* OCAT describes the machine in further columns, which only its first row has. */
    csv->needed_cells = MIN(csv->needed_cells, csv_column(&csv->header, "Motherboard"));

    bool ok = builder_counter(reader->builder, "not_displayed", &reader->not_displayed, err);
    for (size_t i = 0; ok && i < COUNT(quantities); i++) {
        const struct quantity *what = &quantities[i];
        size_t *number = &reader->numbers[i];
        reader->column.quantities[i] = first_column(csv, what->columns, COUNT(what->columns));
        ok = what->thread
                 ? builder_block(reader->builder, what->thread, what->name, what->wait, number, err)
                 : builder_counter(reader->builder, what->name, number, err);
    }
    return ok && find_layout(reader, err);
}

static struct swap_chain chain_of_row(const struct reader *reader)
{
    return (struct swap_chain){
        .application = csv_cell(reader->csv, reader->column.application),
        .process = csv_cell(reader->csv, reader->column.process),
        .address = csv_cell(reader->csv, reader->column.address),
    };
}

/* OCAT and FrameView describe the machine in columns. */
static struct machine machine_of_row(struct arena *arena, const struct csv *csv)
{
    return (struct machine){
        .cpu = csv_fact(arena, csv, csv_has(&csv->header, "CPU") ? "CPU" : "Processor"),
        .os = csv_fact(arena, csv, "OS"),
        .gpu = csv_fact(arena, csv, "GPU"),
        .driver = csv_fact(arena, csv, "Base Driver Version"),
    };
}

/* CapFrameX does so above the header, with a name, an equals sign and a value after two slashes. A
 * spreadsheet pads those lines with separators. */
static void read_machine_above(struct arena *arena, const struct csv *csv, struct machine *machine)
{
    const struct {
        const char *start, **fact;
    } facts[] = { { "//Processor=", &machine->cpu },
                  { "//OS=", &machine->os },
                  { "//GPU=", &machine->gpu },
                  { "//Base Driver Version=", &machine->driver } };
    struct text_source *source = arena_new(arena, struct text_source);
    source_start(source, csv->source.file);
    while (source->line < csv->header_line && source_peek(source) != EOF) {
        char line[256];
        size_t size = 0;
        for (int byte; (byte = source_take(source)) != '\n' && byte != EOF;)
            if (size < sizeof line && byte != '"')
                line[size++] = (char)byte;
        while (size > 0 && (line[size - 1] == csv->separator || line[size - 1] == ' '))
            size--;
        const char *text = text_clean(arena, line, size);
        for (size_t i = 0; i < COUNT(facts); i++)
            if (text_starts_with(text, facts[i].start) && text[strlen(facts[i].start)])
                *facts[i].fact = text + strlen(facts[i].start);
    }
}

/* The first pass over the file. */
static bool survey(struct arena *arena, struct reader *reader, struct swap_chains *chains,
                   struct run *run, struct error *err)
{
    while (csv_next(reader->csv, err)) {
        if (reader->csv->row_count == 1)
            run->machine = machine_of_row(arena, reader->csv);
        struct swap_chain chain = chain_of_row(reader);
        if (!swap_chains_count(arena, chains, &chain, err))
            return csv_blame_row(reader->csv, err);
    }
    return csv_finish(arena, reader->csv, NULL, err);
}

static bool add_quantity(struct reader *reader, size_t which, struct error *err)
{
    double value;
    if (!csv_number(reader->csv, reader->column.quantities[which], &value, err))
        return false;

    uint32_t frame = (uint32_t)reader->frames;
    size_t number = reader->numbers[which];
    bool ok = true;
    if (!quantities[which].thread && !isnan(value)) {
        ok = builder_reading(reader->builder, number, (struct reading){ frame, value }, err);
    } else if (value >= 0 && value * NS_PER_MS <= (double)RUN_MAX_TIME_NS) {
        /* Anything else is an event that PresentMon missed, and leaves the block absent. */
        int64_t ns = llround(value * NS_PER_MS);
        ok = builder_cell(reader->builder, number, cell_of_call(frame, ns), err);
    }
    return ok || csv_blame_row(reader->csv, err);
}

static bool add_display_state(struct reader *reader, struct error *err)
{
    bool flagged = reader->column.dropped != CSV_NO_COLUMN;
    size_t column = flagged ? reader->column.dropped : reader->column.display_time;
    if (column == CSV_NO_COLUMN)
        return true;

    double value;
    if (!csv_number(reader->csv, column, &value, err))
        return false;
    bool not_displayed = flagged ? value > 0 : isnan(value) || value == 0;
    struct reading reading = { (uint32_t)reader->frames, not_displayed };
    return builder_reading(reader->builder, reader->not_displayed, reading, err);
}

static bool is_generated(const struct reader *reader)
{
    const char *type = csv_cell(reader->csv, reader->column.frame_type);
    return !number_is_absent(type) && strcasecmp(type, "Application") != 0 &&
           strcasecmp(type, "Unknown") != 0;
}

static bool add_frame(struct reader *reader, struct error *err)
{
    int64_t ns, plus_ns = 0;
    if (!csv_time(reader->csv, reader->column.time, NS_PER_MS, &ns, err) ||
        (reader->layout->plus &&
         !csv_time(reader->csv, reader->column.time_plus, NS_PER_MS, &plus_ns, err)))
        return false;
    if (ns == CSV_ABSENT || plus_ns == CSV_ABSENT) {
        reader->untimed_rows++;
        return true;
    }

    if (!builder_frame(reader->builder, ns + plus_ns, -1, err))
        return csv_blame_row(reader->csv, err);
    for (size_t i = 0; i < COUNT(quantities); i++)
        if (!add_quantity(reader, i, err))
            return false;
    if (!add_display_state(reader, err))
        return false;
    reader->generated_frames += is_generated(reader);
    reader->frames++;
    return true;
}

static bool read_chain(struct reader *reader, const struct swap_chain *chosen, struct error *err)
{
    csv_rewind(reader->csv);
    while (csv_next(reader->csv, err)) {
        struct swap_chain chain = chain_of_row(reader);
        if (swap_chain_equal(&chain, chosen) && !add_frame(reader, err))
            return false;
    }
    return reader->frames > 0 ||
           fail(err, ERR_INPUT, "there are no frames: %s has no values", reader->layout->column);
}

static void describe(struct arena *arena, const struct reader *reader, const char *stream,
                     struct run *run)
{
    const struct layout *layout = reader->layout;
    const char *plus = layout->plus ? arena_printf(arena, " + %s", layout->plus) : "";
    run->source = (struct source){
        .format = "presentmon",
        .frame_time = layout->meaning,
        .detail = arena_printf(arena, "stream %s, %s%s in ms", stream, layout->column, plus),
    };
    if (reader->untimed_rows)
        run_note(arena, run, "rows_skipped", "Left out %zu row%s without a value for %s%s.",
                 reader->untimed_rows, text_plural(reader->untimed_rows), layout->column, plus);
    if (reader->generated_frames)
        run_note(arena, run, "generated_frames",
                 "The application did not render %zu of the %zu frames. Switch frame generation "
                 "off to measure it alone.",
                 reader->generated_frames, reader->frames);
}

static bool read_capture(struct arena *arena, struct reader *reader, const char *selector,
                         struct run *run, struct error *err)
{
    struct swap_chains chains = { 0 };
    if (!find_columns(reader, err) || !survey(arena, reader, &chains, run, err))
        return false;

    read_machine_above(arena, reader->csv, &run->machine);
    run->machine.name = machine_class(arena, &run->machine);

    bool guessed;
    const struct swap_chain *chosen = swap_chains_choose(arena, &chains, selector, &guessed, err);
    if (!chosen || !read_chain(reader, chosen, err) || !csv_finish(arena, reader->csv, run, err) ||
        !builder_finish(reader->builder, arena, run, err))
        return false;

    const char *stream = swap_chain_selector(arena, chosen);
    describe(arena, reader, stream, run);
    if (guessed)
        run_note(arena, run, "stream_guessed",
                 "Of %zu streams, %.200s was taken as the busiest; --stream chooses another.",
                 chains.count, stream);
    return true;
}

bool presentmon_read(struct arena *arena, struct csv *csv, const struct import_options *options,
                     struct run *run, struct error *err)
{
    struct reader reader = { .csv = csv, .builder = builder_new() };
    bool ok = read_capture(arena, &reader, options->stream, run, err);
    builder_free(reader.builder);
    return ok;
}
