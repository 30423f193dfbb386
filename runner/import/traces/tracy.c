/* What `tracy-csvexport -u` writes: a row for each zone, and with -p for each point of a plot. It
 * quotes nothing, so a separator in a name moves the other cells along. */
#include "runner/import/readers.h"

#include "core/base/text.h"
#include "runner/import/text/number.h"
#include "runner/import/traces/trace.h"

#include <math.h>

struct reader {
    struct csv *csv;
    struct trace trace;
    struct buffer name;
    size_t title, file, line, start, duration, thread, value; /* columns */
};

bool tracy_is_header(const struct csv_header *header)
{
    return csv_has(header, "name") && csv_has(header, "ns_since_start") &&
           csv_has(header, "exec_time_ns");
}

static bool number_at(const struct reader *reader, size_t column, size_t shift, double *number)
{
    return column != CSV_NO_COLUMN &&
           number_read(csv_cell(reader->csv, column + shift), reader->csv->decimal_mark, number);
}

/* How many separators the name holds: the fewest after which the other cells make sense. */
static bool find_shift(const struct reader *reader, size_t *shift)
{
    const struct csv *csv = reader->csv;
    for (*shift = 0; *shift + csv->needed_cells <= csv->row.count; ++*shift) {
        double number;
        bool has_line = reader->line == CSV_NO_COLUMN || !*csv_cell(csv, reader->line + *shift) ||
                        number_at(reader, reader->line, *shift, &number);
        if (has_line && !number_at(reader, reader->file, *shift, &number) &&
            number_at(reader, reader->start, *shift, &number) &&
            (number_at(reader, reader->duration, *shift, &number) ||
             number_at(reader, reader->value, *shift, &number)))
            return true;
    }
    return false;
}

static bool add_row(struct reader *reader, struct error *err)
{
    const struct csv *csv = reader->csv;
    struct event event = { .kind = EVENT_SPAN };
    size_t shift;
    double start, duration;
    if (!find_shift(reader, &shift) || !number_at(reader, reader->start, shift, &start) ||
        !trace_time(start, 1, &event.time_ns))
        return fail(err, ERR_INPUT, "expected a zone's name, file, line, start and duration");

    if (!number_at(reader, reader->duration, shift, &duration)) {
        event.kind = EVENT_COUNTER;
        if (!number_at(reader, reader->value, shift, &event.value))
            return true;
    } else if (duration < 0 || !trace_time(duration, 1, &event.duration_ns)) {
        event.kind = EVENT_INSTANT; /* the zone never ended */
    }

    buffer_truncate(&reader->name, 0);
    for (size_t i = 0; i <= shift; i++)
        buffer_printf(&reader->name, "%s%s", i ? "," : "", csv_cell(csv, reader->title + i));
    const char *thread =
        reader->thread == CSV_NO_COLUMN ? "" : csv_cell(csv, reader->thread + shift);
    return trace_name(&reader->trace, buffer_text(&reader->name), &event.name, err) &&
           trace_thread(&reader->trace, "", thread, &event.thread, err) &&
           trace_add(&reader->trace, event, err);
}

bool tracy_read(struct arena *arena, struct csv *csv, const struct import_options *options,
                struct run *run, struct error *err)
{
    const struct csv_header *header = &csv->header;
    struct reader reader = {
        .csv = csv,
        .trace = trace_begin(),
        .title = csv_column(header, "name"),
        .file = csv_column(header, "src_file"),
        .line = csv_column(header, "src_line"),
        .start = csv_column(header, "ns_since_start"),
        .duration = csv_column(header, "exec_time_ns"),
        .thread = csv_column(header, "thread"),
        .value = csv_column(header, "value"),
    };
    csv->takes_longer_rows = csv->has_any_names = true;
    bool ok = true;
    while (ok && csv_next(csv, err))
        ok = add_row(&reader, err) || csv_blame_row(csv, err);
    ok = ok && csv_finish(arena, csv, run, err) &&
         trace_to_run(arena, &reader.trace, options, "tracy", "ns", run, err);
    buffer_free(&reader.name);
    trace_free(&reader.trace);
    return ok;
}
