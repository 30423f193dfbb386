/* The one reader of tables. It works out the separator and decimal mark, steps over
 * titles and empty rows, and streams the rest a row at a time:
 *
 *     while (csv_next(csv, err))
 *         if (!csv_time(csv, column, NS_PER_MS, &ns, err))
 *             return false;
 *     return csv_finish(arena, csv, run, err);
 *
 * Its errors begin with the line.
 */
#ifndef RUNNER_IMPORT_TEXT_CSV_H
#define RUNNER_IMPORT_TEXT_CSV_H

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/run/builder.h"
#include "runner/import/text/source.h"

#define CSV_NO_COLUMN SIZE_MAX
#define CSV_ABSENT (-1) /* a time */

struct csv_header {
    const char **names; /* valid UTF-8; "" for a column without one */
    size_t count;
};

/* One line's cells, or several lines' when quotes hold line ends. */
struct csv_record {
    struct buffer text;   /* the cells, each followed by a zero byte */
    struct buffer starts; /* size_t offsets into it */
    size_t count;
    size_t filled; /* up to the last cell that is not empty */
    size_t line;
    bool at_end;   /* the file ended before the line did */
    bool in_quote; /* and inside a quoted cell */
};

struct csv {
    struct csv_header header;
    size_t needed_cells;    /* a shorter row is damaged; a format may lower this */
    bool takes_longer_rows; /* a format may let rows outgrow the header */
    size_t row_count;       /* read so far */
    size_t title_rows;      /* that csv_open found above the header */

    struct arena arena;
    struct text_source source;
    struct csv_record row;
    struct buffer line;
    char separator;
    char decimal_mark;
    bool mark_guessed; /* nothing in the file tells 1,234 from 1.234 */
    size_t header_line, cut_line;
    bool header_too_long, failed;
};

typedef bool csv_header_test(const struct csv_header *header);

/* Looks near the top of a seekable file for a row that passes the test. NULL if there is none. */
struct csv *csv_open(FILE *file, csv_header_test *is_header);

/* The same for a row with a column of this name or, for NULL, any words that stand over numbers. */
struct csv *csv_open_column(FILE *file, const char *name);

void csv_close(struct csv *csv);

/* In any letter case, and however the words are joined. */
bool csv_same_name(const char *a, const char *b);

/* The column of that same name; or CSV_NO_COLUMN. */
size_t csv_column(const struct csv_header *header, const char *name);

bool csv_has(const struct csv_header *header, const char *name);

/* Takes the current row for the header. Rewinding still goes to the row after the first header. */
void csv_adopt_header(struct csv *csv);

/* False at the end and on a damaged row; csv_finish tells which. A last line that was cut short is
 * left out. */
bool csv_next(struct csv *csv, struct error *err);

/* The two halves of csv_next, for tables among other text. The first reads the next row that is not
 * empty. The second checks and counts it, and is false for a remark, a cut line or damage. */
bool csv_next_record(struct csv *csv);
bool csv_take_record(struct csv *csv, struct error *err);

/* For a tool that quotes nothing: the next line that is not empty, unchecked. Its cells are as they
 * were written, except one that is wholly in quotes, as after a spreadsheet has saved it. */
bool csv_next_line(struct csv *csv);

/* False if a row was damaged or there was none. Notes a cut line in the run, unless that is NULL.
 */
MUST_USE bool csv_finish(struct arena *arena, const struct csv *csv, struct run *run,
                         struct error *err);

/* Back to the first row. */
void csv_rewind(struct csv *csv);

/* Makes the file's first line the first row, and goes there. */
void csv_start_at_top(struct csv *csv);

/* Without padding or quotes, and valid until the next row. "" if the row has no such cell. */
const char *csv_cell(const struct csv *csv, size_t column);

/* NaN for a cell without a value. */
MUST_USE bool csv_number(const struct csv *csv, size_t column, double *number, struct error *err);

/* A duration, in a unit of `unit_ns` nanoseconds. CSV_ABSENT for a cell without a value. */
MUST_USE bool csv_time(const struct csv *csv, size_t column, double unit_ns, int64_t *ns,
                       struct error *err);

/* Adds a frame of the time in that column, which must have one. */
MUST_USE bool csv_frame(const struct csv *csv, size_t column, double unit_ns,
                        struct builder *builder, struct error *err);

/* The named column's cell as a fact about the machine; NULL if there is none. */
const char *csv_fact(struct arena *arena, const struct csv *csv, const char *column);
const char *csv_fact_at(struct arena *arena, const struct csv *csv, size_t column);

/* Puts the line before an error from elsewhere, and yields false. */
bool csv_blame_row(const struct csv *csv, struct error *err);

#endif
