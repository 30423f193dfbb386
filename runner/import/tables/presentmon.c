#include "runner/import/readers.h"

#include "core/base/text.h"
#include "core/run/machine.h"
#include "runner/import/presents.h"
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

struct reader {
    struct csv *csv;
    struct presents presents;
    const struct layout *layout;
    double last_clock;

    struct {
        size_t application, process, address;
        size_t time, time_plus, clock;
        size_t dropped, display_time, frame_type, multiplier;
        size_t quantities[PRESENT_QUANTITIES];
    } column;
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
    static const char *const clocks[] = { "TimeInSeconds", "TimeInMs", "TimeInQPC" };
    struct csv *csv = reader->csv;
    reader->column.application = csv_column(&csv->header, "Application");
    reader->column.process = csv_column(&csv->header, "ProcessID");
    reader->column.address = csv_column(&csv->header, "SwapChainAddress");
    reader->column.dropped = csv_column(&csv->header, "Dropped");
    reader->column.display_time = first_column(csv, display_times, COUNT(display_times));
    reader->column.frame_type = csv_column(&csv->header, "FrameType");
    reader->column.multiplier = csv_column(&csv->header, "Frame Gen Multiplier");
    reader->column.clock = first_column(csv, clocks, COUNT(clocks));

    /* OCAT describes the machine in further columns, which only its first row has. */
    csv->needed_cells = MIN(csv->needed_cells, csv_column(&csv->header, "Motherboard"));

    for (size_t i = 0; i < PRESENT_QUANTITIES; i++)
        reader->column.quantities[i] =
            first_column(csv, present_quantities[i].columns, PRESENT_NAMES);
    return find_layout(reader, err);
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

/* FrameView writes "Error" for what it lost track of. */
static bool read_figure(const struct csv *csv, size_t column, double *figure, struct error *err)
{
    *figure = NAN;
    return strcasecmp(csv_cell(csv, column), "Error") == 0 || csv_number(csv, column, figure, err);
}

static bool read_time(const struct reader *reader, size_t column, double *ms, struct error *err)
{
    int64_t ns;
    return read_figure(reader->csv, column, ms, err) &&
           (isnan(*ms) || csv_time(reader->csv, column, NS_PER_MS, &ns, err));
}

static bool read_display_state(const struct reader *reader, double *not_displayed,
                               struct error *err)
{
    if (reader->column.dropped != CSV_NO_COLUMN || reader->column.display_time == CSV_NO_COLUMN) {
        bool ok = read_figure(reader->csv, reader->column.dropped, not_displayed, err);
        *not_displayed = isnan(*not_displayed) ? NAN : *not_displayed > 0;
        return ok;
    }
    double ms;
    bool ok = read_figure(reader->csv, reader->column.display_time, &ms, err);
    *not_displayed = isnan(ms) || ms == 0;
    return ok;
}

static bool add_row(struct reader *reader, struct error *err)
{
    const struct csv *csv = reader->csv;
    struct present present = { .origin =
                                   present_origin_of(csv_cell(csv, reader->column.frame_type)) };
    double plus_ms = 0, clock = NAN;
    bool ok =
        read_time(reader, reader->column.time, &present.ms, err) &&
        (!reader->layout->plus || read_time(reader, reader->column.time_plus, &plus_ms, err)) &&
        read_display_state(reader, &present.not_displayed, err) &&
        read_figure(csv, reader->column.multiplier, &present.multiplier, err);
    for (size_t i = 0; ok && i < PRESENT_QUANTITIES; i++)
        ok = read_figure(csv, reader->column.quantities[i], &present.quantities[i], err);
    if (!ok)
        return false;
    present.ms += plus_ms;

    /* What a driver generates from one present has rows that repeat its time. */
    bool has_clock = number_read(csv_cell(csv, reader->column.clock), csv->decimal_mark, &clock);
    if (has_clock && clock == reader->last_clock && reader->presents.summed > 0 &&
        present.ms == reader->presents.sum.ms)
        present.ms = 0;
    reader->last_clock = clock;
    return presents_add(&reader->presents, present, err) || csv_blame_row(csv, err);
}

static bool read_chain(struct reader *reader, const struct swap_chain *chosen, struct error *err)
{
    csv_rewind(reader->csv);
    while (csv_next(reader->csv, err)) {
        struct swap_chain chain = chain_of_row(reader);
        if (swap_chain_equal(&chain, chosen) && !add_row(reader, err))
            return false;
    }
    return true;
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
    const struct layout *layout = reader->layout;
    const char *column = layout->plus ? arena_printf(arena, "%s + %s", layout->column, layout->plus)
                                      : layout->column;
    if (!chosen || !read_chain(reader, chosen, err) || !csv_finish(arena, reader->csv, run, err) ||
        !presents_finish(arena, &reader->presents, column, run, err))
        return false;

    const char *stream = swap_chain_selector(arena, chosen);
    run->source = (struct source){
        .format = "presentmon",
        .frame_time = layout->meaning,
        .detail = arena_printf(arena, "stream %s, %s in ms", stream, column),
    };
    if (guessed)
        run_note(arena, run, "stream_guessed",
                 "Of %zu streams, %.200s was taken as the busiest; --stream chooses another.",
                 chains.count, stream);
    return true;
}

bool presentmon_read(struct arena *arena, struct csv *csv, const struct import_options *options,
                     struct run *run, struct error *err)
{
    struct reader reader = { .csv = csv };
    bool ok = presents_begin(&reader.presents, err) &&
              read_capture(arena, &reader, options->stream, run, err);
    presents_free(&reader.presents);
    return ok;
}
