#include "core/base/json.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>

#define FIGURE_DIGITS 10
#define SMALLEST_WITH_ALL_DIGITS 1e9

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
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(FIGURE_DIGITS);
    flags |= indented ? JSON_INDENT(2) : JSON_COMPACT;
    json_dump_callback(document, append_piece, out, flags);
}

/* Goes through an integer, several times faster than printf. It declines what printf would give an
 * exponent, and what lies so near a tie that scaling might round it the other way. */
static bool write_usual_figure(struct buffer *out, double number)
{
    if (number < 1e-4 || number >= 1e9)
        return false;
    int decimals = 0;
    double scale = 1;
    for (; number * scale < SMALLEST_WITH_ALL_DIGITS; decimals++)
        scale *= 10;
    double rounded = rint(number * scale);
    if (fabs(number * scale - rounded) > 0.499)
        return false;

    uint64_t digits = (uint64_t)rounded;
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char text[24], *start = text + sizeof text;
    for (; digits > 0 || decimals >= 0; digits /= 10) {
        *--start = (char)('0' + digits % 10);
        if (--decimals == 0)
            *--start = '.';
    }
    buffer_append(out, start, (size_t)(text + sizeof text - start));
    return true;
}

void json_write_figure(struct buffer *out, double number)
{
    if (!isfinite(number))
        buffer_puts(out, "null");
    else if (!write_usual_figure(out, number))
        buffer_printf(out, "%.*g", FIGURE_DIGITS, number);
}

void json_write_integer(struct buffer *out, int64_t number)
{
    char text[24], *start = text + sizeof text;
    uint64_t digits = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    do
        *--start = (char)('0' + digits % 10);
    while (digits /= 10);
    if (number < 0)
        *--start = '-';
    buffer_append(out, start, (size_t)(text + sizeof text - start));
}

void json_write_label(struct buffer *out, const char *label)
{
    buffer_putc(out, '"');
    for (size_t plain; *label; label += plain) {
        if (*label == '"' || *label == '\\')
            buffer_putc(out, '\\');
        plain = 1 + strcspn(label + 1, "\"\\");
        buffer_append(out, label, plain);
    }
    buffer_putc(out, '"');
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

json_t *words_to_json(struct words words)
{
    json_t *array = words.items ? json_array() : json_null();
    for (size_t i = 0; words.items && i < words.count; i++)
        json_array_append_new(array, json_text(words.items[i]));
    return array;
}

struct words words_from_json(struct arena *arena, const json_t *array)
{
    struct words words = { 0 };
    if (!json_is_array(array))
        return words;
    words.items = arena_array(arena, const char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *word = json_string_value(json_array_get(array, i));
        if (word)
            words.items[words.count++] = arena_text(arena, word);
    }
    return words;
}

json_t *json_from_error(const struct error *err)
{
    return json_pack("{s:{s:s, s:o}}", "error", "code", error_code(err->kind), "message",
                     json_text(err->message));
}
