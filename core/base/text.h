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

/* At most `length` characters: the start of the text, before an ellipsis. */
const char *text_head(struct arena *arena, const char *text, size_t length);

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* In a pattern, `*` stands for any text. */
bool text_matches(const char *pattern, const char *text);

/* A copy with A to Z made a to z. */
char *text_lowercase(struct arena *arena, const char *text);

/* Like strcmp, but numbers compare by value and letter case only breaks ties. */
int text_natural_order(const char *a, const char *b);

/* The candidate that `typed` most likely is a misspelling or the start of; NULL if none is near. */
const char *text_nearest(const char *typed, const char *const *candidates, size_t count);

/* A command for a message: on one line, shortened, and between backticks as Markdown has them. */
const char *text_quote_command(struct arena *arena, const char *command);

/* One word for the system's shell, quoted only if it has to be. */
const char *text_shell_word(struct arena *arena, const char *text);

/* The whole text as a finite decimal number, or as a whole one. */
MUST_USE bool text_to_number(const char *text, double *number);
MUST_USE bool text_to_integer(const char *text, int64_t *integer);

/* Without its final zero. */
struct bytes text_bytes(const char *text);

/* The pieces of text between separators, without empty ones. */
struct words text_split(struct arena *arena, const char *text, const char *separators);

char *text_join(struct arena *arena, struct words words, const char *separator);

/* "a, b and c" */
char *text_list(struct arena *arena, struct words words);

void words_add(struct arena *arena, struct words *words, const char *word);
bool words_have(struct words words, const char *word);

/* "" or "s". */
const char *text_plural(size_t count);

/* Lowercase hexadecimal. */
char *text_hex(struct arena *arena, const uint8_t *bytes, size_t size);

#endif
