/* What the text of a source file says, in C, C++ and the languages that write comments as they do.
 */
#ifndef RUNNER_SAMPLE_SOURCE_TEXT_H
#define RUNNER_SAMPLE_SOURCE_TEXT_H

#include "core/base/arena.h"

/* Whether a compiler reads such a file, going by its name. */
bool source_is_compiled(const char *path);

/* The text with spaces in place of its comments, and its lines where they were. With
 * `without_literals`, strings and characters become spaces too. */
char *source_without_comments(struct arena *arena, const char *text, bool without_literals);

/* The same of a file; NULL if it cannot be read. */
char *source_read_code(struct arena *arena, const char *path, bool without_literals);

/* Something known of each line, by its number. Item 0 is unused, and counts. */
struct source_lines {
    size_t *items;
    size_t count;
};

/* How many characters other than spaces each line has. */
struct source_lines source_widths(struct arena *arena, const char *code);

/* The line where the innermost lambda that a line is part of begins, or 0. `code` has no comments
 * and no literals. */
struct source_lines source_lambdas(struct arena *arena, const char *code);

#endif
