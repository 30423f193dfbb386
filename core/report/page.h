/* Lines and tables, for a terminal or as Markdown. All text given here is printable
 * (text_printable), and stays text. */
#ifndef CORE_REPORT_PAGE_H
#define CORE_REPORT_PAGE_H

#include "core/base/buffer.h"

enum page_format {
    PAGE_PLAIN,
    PAGE_COLOUR,
    PAGE_MARKDOWN,
};

struct page {
    struct arena *arena;
    struct buffer *out;
    enum page_format format;
};

enum tone {
    TONE_PLAIN,
    TONE_QUIET,
    TONE_STRONG,
    TONE_GOOD,
    TONE_WARNING,
    TONE_BAD,
    TONE_VERBATIM, /* Markdown that the caller wrote or escaped */
};

/* The text with its colour, or escaped for Markdown. */
const char *page_toned(const struct page *page, const char *text, enum tone tone);

/* For a terminal: indented, and without trailing spaces. */
void page_line(const struct page *page, const char *text);

/* A terminal's paragraph is broken at spaces. */
void page_paragraph(const struct page *page, const char *text);
void page_warning(const struct page *page, const char *text);

struct column {
    const char *title;
    bool right;
    size_t width; /* in a terminal; 0 fits the cells. A longer cell pushes the next ones along */
    size_t gap;   /* spaces before it; 0 gives two */
};

/* Cells are added row by row. */
struct grid {
    const struct column *columns;
    size_t column_count;
    enum tone title_tone; /* quiet by default */
    size_t end;           /* if not 0, rows that take the page past this size are only counted */
    struct grid_cell *cells;
    size_t cell_count;
};

/* NULL is an empty cell. */
void grid_add(const struct page *page, struct grid *grid, const char *text, enum tone tone);
void page_grid(const struct page *page, const struct grid *grid);

#endif
