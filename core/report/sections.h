/* The parts of a report, written alike for a terminal and as Markdown. All text is printable
 * (text_printable), and stays text. */
#ifndef CORE_REPORT_SECTIONS_H
#define CORE_REPORT_SECTIONS_H

#include "core/base/buffer.h"

enum report_format {
    REPORT_PLAIN,
    REPORT_COLOUR,
    REPORT_MARKDOWN,
};

struct report {
    struct arena *arena;
    struct buffer *out;
    enum report_format format;
};

enum tone {
    TONE_PLAIN,
    TONE_QUIET,
    TONE_GOOD,
    TONE_BAD,
};

struct grid_cell {
    const char *text; /* NULL for none */
    enum tone tone;
};

/* Cells row by row, with the titles first. */
struct grid {
    const char *alignment; /* 'l' or 'r' for each column */
    struct grid_cell *cells;
    size_t cell_count;
};

void grid_add(const struct report *report, struct grid *grid, const char *text, enum tone tone);

/* A title is for the whole report, and a heading for a part. */
void section_title(const struct report *report, const char *text, enum tone tone);
void section_heading(const struct report *report, const char *text, const char *detail);
void section_grid(const struct report *report, const struct grid *grid);
void section_remark(const struct report *report, const char *text);
void section_warnings(const struct report *report, const char *const *texts, size_t count);
void section_link(const struct report *report, const char *label, const char *url);

#endif
