/* jansson, with its traps closed: nothing here loses a value or returns NULL unannounced. */
#ifndef CORE_BASE_JSON_H
#define CORE_BASE_JSON_H

#include "core/base/buffer.h"
#include "core/base/error.h"

#include <jansson.h>

/* Parses an object or array, after any byte-order mark. jansson can need 80 times a document's
 * size, so one with more than `max_values` values is refused before parsing. NULL on failure. */
MUST_USE json_t *json_parse(struct bytes text, size_t max_values, struct error *err);

/* Appends the document, with numbers to ten significant digits. */
void json_write(struct buffer *out, const json_t *document, bool indented);

/* The same for a number alone, or null if it is not finite. */
void json_write_figure(struct buffer *out, double number);

/* And for an integer, and for UTF-8 without control characters. */
void json_write_integer(struct buffer *out, int64_t number);
void json_write_label(struct buffer *out, const char *label);

/* null for NaN and infinity. */
json_t *json_figure(double number);
json_t *json_count(size_t count);
/* null for NULL; invalid UTF-8 is repaired. */
json_t *json_text(const char *text);

/* A member's value: NaN, or NULL, when it is absent or of another type. */
double json_get_figure(const json_t *object, const char *name);
const char *json_get_text(const json_t *object, const char *name);

/* An array of texts, or null for a list that is unknown. Reading skips what is not text. */
json_t *words_to_json(struct words words);
struct words words_from_json(struct arena *arena, const json_t *array);

/* { "error": { "code": ..., "message": ... } } */
json_t *json_from_error(const struct error *err);

#endif
