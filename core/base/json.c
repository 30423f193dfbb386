#include "core/base/json.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>

/* An upper bound: every value but the first follows a bracket or a comma. */
static size_t count_values(struct bytes text)
{
    size_t count = 1;
    bool quoted = false;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (quoted && byte == '\\')
            at++;
        else if (byte == '"')
            quoted = !quoted;
        else if (!quoted && (byte == '{' || byte == '[' || byte == ','))
            count++;
    }
    return count;
}

json_t *json_parse(struct bytes text, size_t max_values, struct error *err)
{
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0)
        text = (struct bytes){ text.data + 3, text.size - 3 };
    if (count_values(text) > max_values) {
        error_set(err, ERR_LIMIT, "the JSON holds more than %zu values", max_values);
        return NULL;
    }

    json_error_t why;
    const char *start = text.size ? (const char *)text.data : "";
    json_t *document = json_loadb(start, text.size, JSON_REJECT_DUPLICATES, &why);
    if (!document)
        error_set(err, ERR_INPUT, "invalid JSON at line %d, column %d: %s", why.line, why.column,
                  why.text);
    return document;
}

static int append_piece(const char *piece, size_t size, void *out)
{
    buffer_append(out, piece, size);
    return 0;
}

void json_write(struct buffer *out, const json_t *document, bool indented)
{
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(10);
    flags |= indented ? JSON_INDENT(2) : JSON_COMPACT;
    json_dump_callback(document, append_piece, out, flags);
}

json_t *json_figure(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *json_count(size_t count)
{
    return json_integer((json_int_t)count);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *value = json_string(text);
    if (!value) {
        struct arena scratch = { 0 };
        value = json_string(text_clean(&scratch, text, strlen(text)));
        arena_free(&scratch);
    }
    return value;
}

double json_get_figure(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *json_get_text(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

json_t *json_named(const json_t *array, const char *name)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (text_equal(json_get_text(json_array_get(array, i), "name"), name))
            return json_array_get(array, i);
    return NULL;
}

json_t *json_from_error(const struct error *err)
{
    return json_pack("{s:{s:s, s:o}}", "error", "code", error_code(err->kind), "message",
                     json_text(err->message));
}
