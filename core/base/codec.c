#include "core/base/codec.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <string.h>

struct codec codec_writer(void)
{
    return (struct codec){ json_object(), NULL };
}

struct codec codec_reader(struct arena *arena, const json_t *object)
{
    return (struct codec){ (json_t *)object, arena };
}

void codec_text(struct codec codec, const char *name, const char **text)
{
    if (codec.arena)
        *text = arena_text(codec.arena, json_get_text(codec.json, name));
    else
        json_object_set_new(codec.json, name, json_text(*text));
}

void codec_words(struct codec codec, const char *name, struct words *words)
{
    if (codec.arena)
        *words = words_from_json(codec.arena, json_object_get(codec.json, name));
    else
        json_object_set_new(codec.json, name, words->count ? words_to_json(*words) : json_array());
}

void codec_figure(struct codec codec, const char *name, double *figure)
{
    if (codec.arena)
        *figure = json_get_figure(codec.json, name);
    else
        json_object_set_new(codec.json, name, json_figure(*figure));
}

void codec_count(struct codec codec, const char *name, size_t *count)
{
    if (codec.arena)
        *count = (size_t)MAX(json_integer_value(json_object_get(codec.json, name)), 0);
    else
        json_object_set_new(codec.json, name, json_count(*count));
}

void codec_flag(struct codec codec, const char *name, bool *flag)
{
    if (codec.arena)
        *flag = json_is_true(json_object_get(codec.json, name));
    else
        json_object_set_new(codec.json, name, json_boolean(*flag));
}

void codec_choice(struct codec codec, const char *name, int *choice, const char *const *names,
                  size_t count, int unknown)
{
    if (!codec.arena) {
        json_object_set_new(codec.json, name, json_text(names[*choice]));
        return;
    }
    *choice = unknown;
    for (size_t i = 0; i < count; i++)
        if (text_equal(names[i], json_get_text(codec.json, name)))
            *choice = (int)i;
}

struct codec codec_object(struct codec codec, const char *name)
{
    return codec_optional(codec, name, &(bool){ true });
}

struct codec codec_optional(struct codec codec, const char *name, bool *present)
{
    if (!codec.arena)
        json_object_set_new(codec.json, name, *present ? json_object() : json_null());
    json_t *member = json_object_get(codec.json, name);
    if (codec.arena)
        *present = json_is_object(member);
    return (struct codec){ *present ? member : NULL, codec.arena };
}

struct codec codec_list(struct codec codec, const char *name, void *items, size_t *count,
                        size_t size)
{
    if (codec.arena) {
        *count = json_array_size(json_object_get(codec.json, name));
        void *array = arena_alloc(codec.arena, *count, size);
        memcpy(items, &array, sizeof array);
    } else {
        json_object_set_new(codec.json, name, json_array());
    }
    return (struct codec){ json_object_get(codec.json, name), codec.arena };
}

struct codec codec_item(struct codec list, size_t index)
{
    if (!list.arena)
        json_array_append_new(list.json, json_object());
    return (struct codec){ json_array_get(list.json, index), list.arena };
}
