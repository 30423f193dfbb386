/* What `tracy-csvexport -u` writes: a row for each zone, and with -p for each point of a plot. It
 * quotes nothing, so a separator in a name moves the other cells along, and a zone's text, which
 * comes last, may go on for several lines. */
#include "runner/import/readers.h"

#include "core/base/text.h"
#include "runner/import/text/number.h"
#include "runner/import/traces/trace.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

struct reader {
    struct csv *csv;
    struct trace trace;
    struct buffer name;
    size_t title, file, line, start, duration, thread, value; /* columns */
    bool in_text; /* the last zone had some, so a line that is no zone continues it */
};

bool tracy_is_header(const struct csv_header *header)
{
    return csv_has(header, "name") && csv_has(header, "ns_since_start") &&
           csv_has(header, "exec_time_ns");
}

static bool number_at(const struct reader *reader, size_t column, size_t shift, double *number)
{
    const char *cell = column == CSV_NO_COLUMN ? "" : csv_cell(reader->csv, column + shift);
    char digits[64];
    cell += strspn(cell, " \t");
    size_t size = strlen(cell);
    while (size > 0 && isspace((unsigned char)cell[size - 1]))
        size--;
    return size < sizeof digits && snprintf(digits, size + 1, "%s", cell) >= 0 &&
           number_read(digits, reader->csv->decimal_mark, number);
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
    struct csv *csv = reader->csv;
    struct event event = { .kind = EVENT_SPAN };
    size_t shift;
    double start, duration;
    if (!find_shift(reader, &shift) || !number_at(reader, reader->start, shift, &start) ||
        !trace_time(start, 1, &event.time_ns)) {
        if (csv->row.at_end && !reader->in_text)
            csv->cut_line = csv->row.line;
        return reader->in_text || csv->row.at_end ||
               fail(err, ERR_INPUT, "expected a zone's name, file, line, start and duration");
    }
    reader->in_text = reader->value != CSV_NO_COLUMN && csv->row.filled > reader->value + shift;

    if (!number_at(reader, reader->duration, shift, &duration)) {
        event.kind = EVENT_COUNTER;
        if (!number_at(reader, reader->value, shift, &event.value))
            return true;
    } else if (duration < 0 || !trace_time(duration, 1, &event.duration_ns)) {
        event.kind = EVENT_INSTANT; /* the zone never ended */
    }

    buffer_truncate(&reader->name, 0);
    buffer_puts(&reader->name, csv_cell(csv, reader->title));
    for (size_t i = 1; i <= shift; i++)
        buffer_printf(&reader->name, "%c%s", csv->separator, csv_cell(csv, reader->title + i));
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
    bool ok = true;
    while (ok && csv_next_line(csv))
        ok = add_row(&reader, err) || csv_blame_row(csv, err);
    ok = ok && csv_finish(arena, csv, run, err) &&
         trace_to_run(arena, &reader.trace, options, "tracy", "ns", run, err);
    buffer_free(&reader.name);
    trace_free(&reader.trace);
    return ok;
}
