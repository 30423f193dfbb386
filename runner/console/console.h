/* All that the runner writes to standard output and standard error. */
#ifndef RUNNER_CONSOLE_CONSOLE_H
#define RUNNER_CONSOLE_CONSOLE_H

#include "core/report/page.h"

#include <jansson.h>
#include <stdio.h>

/* For a CI system's log: from now on, text that the system would take for a command is escaped. */
void console_escape_commands(void);

/* An empty page for standard output; print its `out`. It has colour only on a terminal, and never
 * under NO_COLOR. */
struct page console_page(struct arena *arena);
bool console_colour(FILE *stream);

/* Write to standard output, and release what they are given. */
void console_print(struct buffer *text);
void console_print_json(json_t *document);

/* A line on standard error, so also under --json. Users' text is made safe to print. */
void console_warn(const char *format, ...) PRINTF_LIKE(1, 2);
void console_note(const char *message);

/* A line that the next one replaces, shown only on a terminal. Other output clears it. */
void console_progress(const char *format, ...) PRINTF_LIKE(1, 2);
void console_progress_clear(void);

#endif
