#include "core/base/fields.h"

#include "core/base/buffer.h"
#include "core/base/text.h"

#include <math.h>

#define LARGEST_EXACT_INTEGER 0x1p53

static bool exceeds(const struct field *field, double size)
{
    return field->max > 0 && size > field->max;
}

static bool read_text(struct arena *arena, const struct field *field, const json_t *value,
                      struct error *err)
{
    if (!json_is_string(value))
        return fail(err, ERR_INPUT, "\"%s\" must be text", field->name);
    if (field->required && json_string_length(value) == 0)
        return fail(err, ERR_INPUT, "\"%s\" is empty", field->name);
    if (exceeds(field, (double)json_string_length(value)))
        return fail(err, ERR_LIMIT, "\"%s\" is longer than %.0f bytes", field->name, field->max);
    *field->text = arena_text(arena, json_string_value(value));
    return true;
}

static bool read_number(const struct field *field, const json_t *value, struct error *err)
{
    double number = json_number_value(value);
    double max = field->max > 0 ? field->max : LARGEST_EXACT_INTEGER;
    bool in_range = json_is_number(value) && number >= 0 && number <= max;
    if (!in_range || (field->count && number != floor(number)))
        return fail(err, ERR_INPUT, "\"%s\" must be a %snumber from 0 to %.0f", field->name,
                    field->count ? "whole " : "", max);
    if (field->count)
        *field->count = (size_t)number;
    else
        *field->number = number;
    return true;
}

static bool read_choice(struct arena *arena, const struct field *field, const json_t *value,
                        struct error *err)
{
    struct buffer names = { 0 };
    for (int i = 0; i < field->max; i++) {
        if (!field->choices[i])
            continue;
        if (text_equal(field->choices[i], json_string_value(value))) {
            buffer_free(&names);
            *field->choice = i;
            return true;
        }
        buffer_printf(&names, "%s%s", names.size ? ", " : "", field->choices[i]);
    }
    return fail(err, ERR_INPUT, "\"%s\" must be one of: %s", field->name,
                buffer_finish(&names, arena));
}

static bool read_field(struct arena *arena, const struct field *field, json_t *value,
                       struct error *err)
{
    if (field->text)
        return read_text(arena, field, value, err);
    if (field->number || field->count)
        return read_number(field, value, err);
    if (field->choice)
        return read_choice(arena, field, value, err);

    if (field->flag) {
        if (!json_is_boolean(value))
            return fail(err, ERR_INPUT, "\"%s\" must be true or false", field->name);
        *field->flag = json_is_true(value);
    } else if (field->object) {
        if (!json_is_object(value))
            return fail(err, ERR_INPUT, "\"%s\" must be an object", field->name);
        *field->object = value;
    } else if (field->array) {
        if (!json_is_array(value))
            return fail(err, ERR_INPUT, "\"%s\" must be an array", field->name);
        if (exceeds(field, (double)json_array_size(value)))
            return fail(err, ERR_LIMIT, "\"%s\" has more than %.0f entries", field->name,
                        field->max);
        *field->array = value;
    } else {
        *field->any = value;
    }
    return true;
}

bool fields_read_known(struct arena *arena, const json_t *object, const struct field *fields,
                       size_t count, struct error *err)
{
    if (!json_is_object(object))
        return fail(err, ERR_INPUT, "expected a JSON object");

    for (const struct field *field = fields; field < fields + count; field++) {
        json_t *value = json_object_get(object, field->name);
        bool absent = !value || json_is_null(value);
        if (absent && field->required)
            return fail(err, ERR_INPUT, "\"%s\" is missing", field->name);
        if (!absent && !read_field(arena, field, value, err))
            return false;
    }
    return true;
}

static bool is_named(const struct field *fields, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(fields[i].name, name))
            return true;
    return false;
}

bool fields_read(struct arena *arena, const json_t *object, const struct field *fields,
                 size_t count, struct error *err)
{
    json_t *members = (json_t *)object; /* jansson iterates only over mutable objects */
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at))
        if (!is_named(fields, count, json_object_iter_key(at)))
            return fail(err, ERR_INPUT, "unknown field \"%.200s\"", json_object_iter_key(at));
    return fields_read_known(arena, object, fields, count, err);
}
