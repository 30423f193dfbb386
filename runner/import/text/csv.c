#include "runner/import/text/csv.h"

#include "core/base/text.h"
#include "runner/import/text/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_ROW_BYTES ((size_t)32 << 20)
#define MAX_CELLS (2 * RUN_MAX_BLOCKS)
#define BETWEEN_WORDS " _-.:"

/* How far to look for the header, and for signs of the decimal mark. */
#define MAX_TITLE_LINES 1000
#define MAX_HEADER_BYTES ((size_t)8 << 20)
#define MAX_SAMPLE_ROWS 500
#define MAX_SAMPLE_BYTES ((size_t)1 << 20)

static bool is_padding(const struct csv *csv, int byte)
{
    return byte == ' ' || (byte == '\t' && csv->separator != '\t');
}

static bool is_oversized(const struct csv_record *row)
{
    return row->text.size > MAX_ROW_BYTES || row->count > MAX_CELLS;
}

/* After the opening quote. */
static void read_quoted(struct csv *csv)
{
    while (!is_oversized(&csv->row)) {
        int byte = source_take(&csv->source);
        csv->row.in_quote = byte == EOF;
        if (byte == EOF || (byte == '"' && source_peek(&csv->source) != '"'))
            return;
        if (byte == '"')
            source_take(&csv->source);
        buffer_putc(&csv->row.text, (char)byte);
    }
}

static void end_cell(struct csv_record *row, size_t start)
{
    bool filled = start < row->text.size;
    buffer_putc(&row->text, '\0');
    buffer_append(&row->starts, &start, sizeof start);
    row->count++;
    if (filled)
        row->filled = row->count;
}

/* Returns what ended the cell. */
static int read_cell(struct csv *csv)
{
    struct csv_record *row = &csv->row;
    size_t start = row->text.size;

    int byte = source_take(&csv->source);
    while (is_padding(csv, byte))
        byte = source_take(&csv->source);
    if (byte == '"') {
        read_quoted(csv);
        byte = source_take(&csv->source);
    }
    while (byte != csv->separator && byte != '\n' && byte != EOF && !is_oversized(row)) {
        buffer_putc(&row->text, (char)byte);
        byte = source_take(&csv->source);
    }

    size_t end = row->text.size;
    while (start < end && isspace((unsigned char)row->text.data[start]))
        start++;
    while (start < end && isspace((unsigned char)row->text.data[end - 1]))
        end--;
    buffer_truncate(&row->text, end);
    end_cell(row, start);
    return byte;
}

static void begin_record(struct csv *csv)
{
    struct csv_record *row = &csv->row;
    *row = (struct csv_record){ row->text, row->starts, .line = csv->source.line };
    buffer_truncate(&row->text, 0);
    buffer_truncate(&row->starts, 0);
}

/* The next record with anything in it. */
static bool read_record(struct csv *csv)
{
    struct csv_record *row = &csv->row;
    while (source_peek(&csv->source) != EOF) {
        if (source_peek(&csv->source) == '\n') {
            source_take(&csv->source);
            continue;
        }
        begin_record(csv);
        int ending = read_cell(csv);
        while (ending == csv->separator && !is_oversized(row))
            ending = read_cell(csv);
        row->at_end = ending == EOF;
        if (row->filled || is_oversized(row))
            return true;
    }
    return false;
}

/* The closing quote of a cell that is wholly in quotes; or NULL. */
static const char *closing_quote(const char *cell, char separator)
{
    const char *quote = *cell == '"' ? strchr(cell + 1, '"') : NULL;
    while (quote && quote[1] == '"')
        quote = strchr(quote + 2, '"');
    return quote && (!quote[1] || quote[1] == separator) ? quote : NULL;
}

static void split_line(struct csv *csv, const char *line)
{
    const char separators[] = { csv->separator, '\0' };
    struct csv_record *row = &csv->row;
    do {
        size_t start = row->text.size;
        const char *quote = closing_quote(line, csv->separator);
        const char *end = quote ? quote : line + strcspn(line, separators);
        for (line += quote != NULL; line < end; line += 1 + (quote && *line == '"'))
            buffer_putc(&row->text, *line);
        end_cell(row, start);
        line += quote != NULL;
    } while (*line++ && !is_oversized(row));
}

bool csv_next_record(struct csv *csv)
{
    return read_record(csv);
}

bool csv_next_line(struct csv *csv)
{
    struct buffer *line = &csv->line;
    do {
        if (source_peek(&csv->source) == EOF)
            return false;
        begin_record(csv);
        buffer_truncate(line, 0);
        int byte;
        while ((byte = source_take(&csv->source)) != '\n' && byte != EOF)
            if (line->size < MAX_ROW_BYTES)
                buffer_putc(line, (char)byte);
        csv->row.at_end = byte == EOF;
    } while (strspn(buffer_text(line), " \t,;") == line->size);
    split_line(csv, buffer_text(line));
    csv->row_count++;
    return true;
}

const char *csv_cell(const struct csv *csv, size_t column)
{
    if (column >= csv->row.count)
        return "";
    size_t start;
    memcpy(&start, csv->row.starts.data + column * sizeof start, sizeof start);
    return csv->row.text.data + start;
}

/* NumPy and gnuplot write the header as a comment. */
static struct csv_header header_from_row(struct arena *arena, const struct csv *csv)
{
    struct csv_header header = { arena_array(arena, const char *, csv->row.count), csv->row.count };
    for (size_t i = 0; i < header.count; i++) {
        const char *name = csv_cell(csv, i);
        if (i == 0)
            name += strspn(name, "# ");
        header.names[i] = text_clean(arena, name, strlen(name));
    }
    return header;
}

/* What tells the header: a test, or a column that it has, or else the numbers below it. */
struct search {
    csv_header_test *test;
    const char *column;
};

static bool has_number(const struct csv *csv)
{
    double number;
    for (size_t i = 0; i < csv->row.filled; i++)
        if (number_read(csv_cell(csv, i), '.', &number) ||
            number_read(csv_cell(csv, i), ',', &number))
            return true;
    return false;
}

static bool find_header(struct csv *csv, struct search search)
{
    csv->source.max_bytes = MAX_HEADER_BYTES;
    bool may_be_header = false; /* the row before */
    for (; csv->source.bytes_read < MAX_SAMPLE_BYTES && read_record(csv) &&
           csv->row.line <= MAX_TITLE_LINES;
         csv->title_rows++) {
        bool is_data = !search.test && !search.column && has_number(csv);
        if (is_data && may_be_header && csv->row.count >= csv->needed_cells &&
            csv->row.filled <= csv->header.count)
            return true;
        may_be_header = !is_data;

        arena_free(&csv->arena);
        csv->header = header_from_row(&csv->arena, csv);
        csv->header_line = csv->row.line;
        csv->header_too_long = csv->row.at_end && csv->source.bytes_read >= MAX_HEADER_BYTES;
        csv->needed_cells = csv->row.filled;
        if (search.test ? search.test(&csv->header)
                        : search.column && csv_has(&csv->header, search.column))
            return true;
    }
    return false;
}

/* 1,234 can be read in two ways, but 12,5 and 0,125 in only one, and such cells vote. Without
 * votes, commas are decimal between semicolons, which exist to make room for them. */
static void learn_decimal_mark(struct csv *csv)
{
    size_t for_point = 0, for_comma = 0, unclear_commas = 0;
    size_t end = csv->source.bytes_read + MAX_SAMPLE_BYTES;
    for (size_t rows = 0; rows < MAX_SAMPLE_ROWS && csv->source.bytes_read < end; rows++) {
        if (!read_record(csv))
            break;
        for (size_t i = 0; i < csv->row.filled; i++) {
            double number;
            bool with_point = number_read(csv_cell(csv, i), '.', &number);
            bool with_comma = number_read(csv_cell(csv, i), ',', &number);
            for_point += with_point && !with_comma;
            for_comma += with_comma && !with_point;
            unclear_commas += with_point && with_comma && strchr(csv_cell(csv, i), ',');
        }
    }
    bool tied = for_point == for_comma;
    bool comma = tied ? unclear_commas && csv->separator == ';' : for_comma > for_point;
    csv->decimal_mark = comma ? ',' : '.';
    csv->mark_guessed = tied;
}

static struct csv *open_with(FILE *file, char separator, struct search search)
{
    struct csv *csv = memory_resize(NULL, sizeof *csv);
    *csv = (struct csv){ .separator = separator };
    source_start(&csv->source, file);
    if (find_header(csv, search))
        return csv;
    csv_close(csv);
    return NULL;
}

/* The right separator splits the header into the most names. With one column any will do, and the
 * semicolon, coming first, leaves decimal commas whole. */
static struct csv *open_best(FILE *file, struct search search)
{
    struct csv *best = NULL;
    for (const char *separator = ";,\t|"; *separator; separator++) {
        struct csv *csv = open_with(file, *separator, search);
        bool better = csv && (!best || csv->header.count > best->header.count);
        csv_close(better ? best : csv);
        if (better)
            best = csv;
    }
    if (best) {
        csv_rewind(best);
        learn_decimal_mark(best);
        csv_rewind(best);
    }
    return best;
}

struct csv *csv_open(FILE *file, csv_header_test *is_header)
{
    return open_best(file, (struct search){ .test = is_header });
}

struct csv *csv_open_column(FILE *file, const char *name)
{
    return open_best(file, (struct search){ .column = name });
}

void csv_close(struct csv *csv)
{
    if (!csv)
        return;
    buffer_free(&csv->line);
    buffer_free(&csv->row.text);
    buffer_free(&csv->row.starts);
    arena_free(&csv->arena);
    free(csv);
}

void csv_rewind(struct csv *csv)
{
    source_start(&csv->source, csv->source.file);
    while (csv->header_line && read_record(csv) && csv->row.line < csv->header_line)
        continue;
    csv->row_count = 0;
}

void csv_start_at_top(struct csv *csv)
{
    csv->header_line = 0;
    csv_rewind(csv);
    learn_decimal_mark(csv);
    csv_rewind(csv);
}

bool csv_same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, BETWEEN_WORDS);
        b += strspn(b, BETWEEN_WORDS);
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

size_t csv_column(const struct csv_header *header, const char *name)
{
    for (size_t i = 0; i < header->count; i++)
        if (csv_same_name(header->names[i], name))
            return i;
    return CSV_NO_COLUMN;
}

bool csv_has(const struct csv_header *header, const char *name)
{
    return csv_column(header, name) != CSV_NO_COLUMN;
}

void csv_adopt_header(struct csv *csv)
{
    csv->header = header_from_row(&csv->arena, csv);
}

static bool is_remark(const struct csv *csv)
{
    return text_starts_with(csv_cell(csv, 0), "# ") || text_starts_with(csv_cell(csv, 0), "```");
}

/* Read as a frame, a spreadsheet's total would be one enormous hitch. */
static bool is_total(const struct csv *csv)
{
    static const char *const labels[] = { "total", "totals", "grand total", "sum", "average" };
    for (size_t i = 0; i < COUNT(labels) && csv->row_count > 0; i++)
        if (csv_same_name(csv_cell(csv, 0), labels[i]))
            return true;
    return false;
}

static bool is_cut(const struct csv *csv)
{
    const struct csv_record *row = &csv->row;
    bool one_line = row->line == csv->source.line;
    return row->at_end && one_line && (row->in_quote || row->count < csv->needed_cells);
}

static bool check_row(const struct csv *csv, struct error *err)
{
    const struct csv_record *row = &csv->row;
    if (is_oversized(row))
        return fail(err, ERR_LIMIT, "the row is over the limit of %zu MiB or %d cells",
                    MAX_ROW_BYTES >> 20, MAX_CELLS);
    if (csv->header_too_long)
        return fail(err, ERR_LIMIT, "the header above is over the limit of %zu MiB",
                    MAX_HEADER_BYTES >> 20);
    if (row->in_quote)
        return fail(err, ERR_INPUT, "a quote is opened and never closed");
    if (row->count < csv->needed_cells)
        return fail(err, ERR_INPUT, "expected %zu columns, found %zu", csv->needed_cells,
                    row->count);
    if (row->filled > csv->header.count && !csv->takes_longer_rows)
        return fail(err, ERR_INPUT,
                    "expected %zu columns, found %zu; put quotes around a cell that holds the "
                    "separator",
                    csv->header.count, row->filled);
    if (is_total(csv))
        return fail(err, ERR_INPUT, "the row \"%.40s\" is not a frame; remove it",
                    csv_cell(csv, 0));
    return true;
}

bool csv_take_record(struct csv *csv, struct error *err)
{
    if (is_remark(csv) && !csv->row.in_quote)
        return false;
    if (is_cut(csv)) {
        csv->cut_line = csv->row.line;
        return false;
    }
    csv->failed = !check_row(csv, err);
    csv->row_count++;
    return !csv->failed || csv_blame_row(csv, err);
}

bool csv_next(struct csv *csv, struct error *err)
{
    while (read_record(csv)) {
        if (csv_take_record(csv, err))
            return true;
        if (csv->failed)
            break;
    }
    return false;
}

bool csv_finish(struct arena *arena, const struct csv *csv, struct run *run, struct error *err)
{
    if (csv->failed)
        return false;
    if (ferror(csv->source.file))
        return fail(err, ERR_SYSTEM, "reading failed at line %zu", csv->source.line);
    if (csv->row_count == 0)
        return fail(err, ERR_INPUT, "there are no frames below the header; record for longer");
    if (csv->cut_line && run)
        run_note(arena, run, "cut_line",
                 "The file ends in the middle of line %zu, which was left out.", csv->cut_line);
    return true;
}

bool csv_blame_row(const struct csv *csv, struct error *err)
{
    return fail_within(err, "line %zu", csv->row.line);
}

static bool refuse_cell(const struct csv *csv, size_t column, const char *why, struct error *err)
{
    return fail(err, ERR_INPUT, "line %zu: %.200s is \"%.60s\", %s", csv->row.line,
                csv->header.names[column], csv_cell(csv, column), why);
}

static bool refuse_unclear(const struct csv *csv, size_t column, struct error *err)
{
    return refuse_cell(csv, column,
                       "where the mark could be for decimals or for thousands; save the file with "
                       "commas between cells and without grouped digits",
                       err);
}

bool csv_number(const struct csv *csv, size_t column, double *number, struct error *err)
{
    const char *cell = csv_cell(csv, column);
    *number = NAN;
    if (number_is_absent(cell))
        return true;

    if (number_read(cell, csv->decimal_mark, number)) {
        bool unclear = csv->mark_guessed && csv->decimal_mark == '.' && strchr(cell, ',');
        return !unclear || refuse_unclear(csv, column, err);
    }
    if (number_read(cell, csv->decimal_mark == '.' ? ',' : '.', number))
        return refuse_cell(csv, column, "but other cells use the other decimal mark", err);
    return refuse_cell(csv, column, "which is not a number", err);
}

bool csv_time(const struct csv *csv, size_t column, double unit_ns, int64_t *ns, struct error *err)
{
    double number;
    if (!csv_number(csv, column, &number, err))
        return false;

    /* 16.667 ms can only be a fraction, but a spreadsheet may well have grouped 16667 us. */
    if (csv->mark_guessed && csv->separator != ',' && unit_ns < NS_PER_MS && !isnan(number) &&
        strchr(csv_cell(csv, column), csv->decimal_mark))
        return refuse_unclear(csv, column, err);
    if (number < 0)
        return refuse_cell(csv, column, "but a time cannot be negative", err);
    if (number * unit_ns > (double)RUN_MAX_TIME_NS)
        return refuse_cell(csv, column, "which is over eleven days; check the unit", err);
    *ns = isnan(number) ? CSV_ABSENT : llround(number * unit_ns);
    return true;
}

bool csv_frame(const struct csv *csv, size_t column, double unit_ns, struct builder *builder,
               struct error *err)
{
    int64_t ns;
    if (!csv_time(csv, column, unit_ns, &ns, err))
        return false;
    if (ns == CSV_ABSENT)
        return fail(err, ERR_INPUT,
                    "line %zu: %.200s has no value; give the frame a time or remove the row",
                    csv->row.line, csv->header.names[column]);
    return builder_frame(builder, ns, -1, err) || csv_blame_row(csv, err);
}

const char *csv_fact(struct arena *arena, const struct csv *csv, const char *column)
{
    return csv_fact_at(arena, csv, csv_column(&csv->header, column));
}

const char *csv_fact_at(struct arena *arena, const struct csv *csv, size_t column)
{
    const char *cell = csv_cell(csv, column);
    size_t size = MIN(strlen(cell), RUN_MAX_NAME_BYTES / 2);
    return number_is_absent(cell) ? NULL : text_clean(arena, cell, size);
}
