/* Values on their way to and from PostgreSQL's text format. */
#include "collector/db/db.h"

#include "core/base/json.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct db_arg db_text(const char *text)
{
    return (struct db_arg){ .data = text };
}

struct db_arg db_i64(int64_t number)
{
    struct db_arg arg = { 0 };
    snprintf(arg.number, sizeof arg.number, "%" PRId64, number);
    return arg;
}

struct db_arg db_id(int64_t id)
{
    return id ? db_i64(id) : db_text(NULL);
}

struct db_arg db_figure(double number)
{
    struct db_arg arg = { 0 };
    if (isfinite(number))
        snprintf(arg.number, sizeof arg.number, "%.17g", number);
    return arg;
}

struct db_arg db_bool(bool flag)
{
    return db_text(flag ? "t" : "f");
}

struct db_arg db_bytes(struct bytes bytes)
{
    return (struct db_arg){ .data = bytes.data, .binary_size = bytes.size };
}

struct db_arg db_json(struct arena *arena, const json_t *document)
{
    struct buffer text = { 0 };
    json_write(&text, document, false);
    return db_text(buffer_finish(&text, arena));
}

struct db_arg db_document(struct arena *arena, json_t *document)
{
    struct db_arg arg = db_json(arena, document);
    json_decref(document);
    return arg;
}

struct db_arg db_figures(struct arena *arena, const double *numbers, size_t count)
{
    struct buffer text = { 0 };
    db_write_figures(&text, numbers, count);
    return db_text(buffer_finish(&text, arena));
}

struct db_arg db_ids(struct arena *arena, const int64_t *ids, size_t count)
{
    struct buffer text = { 0 };
    buffer_putc(&text, '{');
    for (size_t i = 0; i < count; i++)
        buffer_printf(&text, "%s%" PRId64, i ? "," : "", ids[i]);
    buffer_putc(&text, '}');
    return db_text(buffer_finish(&text, arena));
}

void db_write_figure(struct buffer *out, double number)
{
    if (isfinite(number))
        buffer_printf(out, "%.17g", number);
    else
        buffer_puts(out, "NaN");
}

void db_write_figures(struct buffer *out, const double *numbers, size_t count)
{
    buffer_putc(out, '{');
    for (size_t i = 0; i < count; i++) {
        if (i)
            buffer_putc(out, ',');
        db_write_figure(out, numbers[i]);
    }
    buffer_putc(out, '}');
}

const char *row_text(struct rows rows, size_t row, int column)
{
    if (PQgetisnull(rows.result, (int)row, column))
        return NULL;
    return PQgetvalue(rows.result, (int)row, column);
}

int64_t row_i64(struct rows rows, size_t row, int column)
{
    const char *text = row_text(rows, row, column);
    return text ? strtoll(text, NULL, 10) : 0;
}

bool row_bool(struct rows rows, size_t row, int column)
{
    const char *text = row_text(rows, row, column);
    return text && text[0] == 't';
}

/* strtod, but quicker for the plain short decimals that most figures are. Their digits and the
 * power of ten are both exact as doubles, so one division rounds as strtod does. */
static double read_figure(const char *text)
{
    double digits = 0, divisor = 1;
    bool in_fraction = false;
    for (size_t i = 0; text[i]; i++) {
        if (text[i] == '.') {
            in_fraction = true;
        } else if (text[i] >= '0' && text[i] <= '9' && i < DBL_DIG) {
            digits = digits * 10 + (text[i] - '0');
            divisor *= in_fraction ? 10 : 1;
        } else {
            return strtod(text, NULL);
        }
    }
    return digits / divisor;
}

double row_figure(struct rows rows, size_t row, int column)
{
    const char *text = row_text(rows, row, column);
    return text ? read_figure(text) : NAN;
}

json_t *row_json(struct rows rows, size_t row, int column)
{
    const char *text = row_text(rows, row, column);
    json_t *document = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    return document ? document : json_null();
}

double *row_figures(struct arena *arena, struct rows rows, size_t row, int column, size_t count)
{
    double *numbers = arena_array(arena, double, count);
    char *at = PQgetvalue(rows.result, (int)row, column);
    for (size_t i = 0; i < count; i++)
        numbers[i] = *at == '{' || *at == ',' ? strtod(at + 1, &at) : NAN;
    return numbers;
}

json_t *rows_json(struct rows rows)
{
    json_t *array = json_array();
    for (size_t row = 0; row < rows.count; row++)
        json_array_append_new(array, row_json(rows, row, 0));
    return array;
}
