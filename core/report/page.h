/* Lines of text for a terminal or a log. Private to core/report. */
#ifndef CORE_REPORT_PAGE_H
#define CORE_REPORT_PAGE_H

#include "core/base/buffer.h"

#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"
#define BOLD "1"
#define FAINT "2"

struct page {
    struct arena *arena;
    struct buffer *out;
    bool colour;
};

const char *paint(const struct page *page, const char *style, const char *text);
const char *padded(const struct page *page, const char *text, size_t width);

/* Indented, and without trailing spaces. */
void put_line(const struct page *page, const char *text);

/* Breaks at spaces; later lines are indented under the first one's text. */
void put_paragraph(const struct page *page, const char *bullet, const char *style,
                   const char *text);

#endif
