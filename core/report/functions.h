/* The functions that changed, for a terminal or as Markdown. */
#ifndef CORE_REPORT_FUNCTIONS_H
#define CORE_REPORT_FUNCTIONS_H

#include "core/explain/explanation.h"
#include "core/report/page.h"

/* "src/solver.c:212", as much of it as is known, and printable. "" if nothing is. */
const char *report_line_text(struct arena *arena, struct source_line line);

/* A table, after an empty line, of up to `limit` that are clearly slower and as many that are
 * faster. It writes nothing, and gives false, if there are none. */
bool report_functions(const struct page *page, const char *title,
                      const struct function_change *functions, size_t count, size_t limit);

/* That table, and how the functions were sampled or why they were not. */
void report_explanation(const struct page *page, const struct explanation *explanation,
                        size_t limit);

#endif
