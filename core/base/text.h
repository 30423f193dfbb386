/* Users' text: making it valid, safe to print and comparable. */
#ifndef CORE_BASE_TEXT_H
#define CORE_BASE_TEXT_H

#include "core/base/arena.h"

bool text_is_utf8(const char *text, size_t size);

/* A valid UTF-8 copy. A stray byte is read as Latin-1, so different names stay different; a zero
 * byte becomes U+FFFD. */
char *text_clean(struct arena *arena, const char *text, size_t size);

/* A copy that cannot steer a terminal or start a line: control characters, line separators and
 * direction overrides are spelt out as \x1b or \u202e. NULL becomes "". */
char *text_printable(struct arena *arena, const char *text);

/* The number of characters in valid UTF-8. */
size_t text_length(const char *text);

/* At most `length` characters: the end of the text, after an ellipsis. */
const char *text_tail(struct arena *arena, const char *text, size_t length);

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* The whole text as a finite decimal number, or as a whole one. */
MUST_USE bool text_to_number(const char *text, double *number);
MUST_USE bool text_to_integer(const char *text, int64_t *integer);

/* "" or "s". */
const char *text_plural(size_t count);

/* Lowercase hexadecimal. */
char *text_hex(struct arena *arena, const uint8_t *bytes, size_t size);

#endif
