#include "runner/config/keys.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/run/submission.h"
#include "runner/measure/measure.h"

#include <math.h>
#include <string.h>

#define MAX_TEXT_BYTES 65536
#define MAX_NUMBER 1e15

void keys_add(struct arena *arena, struct keys *keys, const struct key *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *arena_push(arena, keys->items, keys->count) = table[i];
}

void keys_add_misplaced(struct arena *arena, struct keys *keys, struct keys *others,
                        const char *home)
{
    for (size_t i = 0; i < others->count; i++)
        keys_add(arena, keys, &(struct key){ others->items[i].name, .home = home }, 1);
    *others = (struct keys){ 0 };
}

const struct key *keys_find(struct keys keys, const char *name)
{
    for (size_t i = 0; i < keys.count; i++)
        if (text_equal(keys.items[i].name, name))
            return &keys.items[i];
    return NULL;
}

struct node node_as_list(struct arena *arena, const struct node *node)
{
    if (node && node->kind == NODE_LIST)
        return *node;
    struct node list = { .kind = NODE_LIST };
    if (node && node->kind != NODE_EMPTY)
        arena_push(arena, list.entries, list.count)->value = node;
    return list;
}

static const char *listed(struct arena *arena, const char *const *names, size_t count)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < count; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", names[i]);
    return buffer_finish(&text, arena);
}

const char *names_hint(struct arena *arena, const char *typed, struct words names)
{
    const char *nearest = text_nearest(typed, names.items, names.count);
    if (nearest)
        return arena_printf(arena, "did you mean \"%s\"?", nearest);
    return arena_printf(arena, "choose from: %s", listed(arena, names.items, names.count));
}

static const char *found_instead(struct arena *arena, const struct node *value)
{
    if (value->kind == NODE_TEXT)
        return arena_printf(arena, "\"%s\"", text_tail(arena, value->text, 60));
    if (value->kind == NODE_EMPTY)
        return "nothing";
    return value->kind == NODE_LIST ? "a list" : "a mapping";
}

static const char *expected(struct arena *arena, const struct key *key)
{
    if (key->flag)
        return "true or false";
    if (key->count)
        return arena_printf(arena, "%sa whole number from %.0f to %.0f",
                            key->automatic ? "auto or " : "", key->min, key->max);
    if (key->number)
        return "a number such as 16.6, without a unit";
    if (key->percent)
        return arena_printf(arena, "a percentage such as 2.5%%, %s %g",
                            key->positive ? "above 0 and up to" : "from 0 to", key->max);
    if (key->seconds)
        return "a time such as 90s, 10m or 1h";
    if (key->choice)
        return arena_printf(arena, "one of %s", listed(arena, key->choices, (size_t)key->max));
    return "text of up to 64 KiB";
}

static bool to_flag(struct arena *arena, const char *text, bool *flag)
{
    static const char *const spellings[] = { "false", "true", "no", "yes", "off", "on" };
    const char *lower = text_lowercase(arena, text);
    for (size_t i = 0; i < COUNT(spellings); i++) {
        *flag = i % 2;
        if (text_equal(lower, spellings[i]))
            return true;
    }
    return false;
}

static bool to_count(const struct key *key, const char *text)
{
    if (key->automatic && text_equal(text, "auto")) {
        *key->count = SIZE_MAX;
        return true;
    }
    int64_t count;
    if (!text_to_integer(text, &count) || (double)count < key->min || (double)count > key->max)
        return false;
    *key->count = (size_t)count;
    return true;
}

/* A number that is not negative, followed by `unit`. */
static bool to_amount(struct arena *arena, const char *text, const char *unit, double *amount)
{
    if (!text_ends_with(text, unit))
        return false;
    size_t size = strlen(text) - strlen(unit);
    size -= size > 0 && text[size - 1] == ' ';
    return text_to_number(arena_copy(arena, text, size), amount) && *amount >= 0;
}

static bool to_percent(struct arena *arena, const struct key *key, const char *text)
{
    if (!to_amount(arena, text, text_ends_with(text, "%") ? "%" : "", key->percent))
        return false;
    return *key->percent <= key->max && (*key->percent > 0 || !key->positive);
}

static bool to_seconds(struct arena *arena, const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = { { "", 1 }, { "s", 1 }, { "m", 60 }, { "min", 60 }, { "h", 3600 } };
    for (size_t i = 0; i < COUNT(units); i++) {
        if (to_amount(arena, text, units[i].name, seconds)) {
            *seconds *= units[i].seconds;
            return *seconds > 0 && *seconds <= MEASURE_MAX_TIMEOUT_S;
        }
    }
    return false;
}

static bool to_choice(const struct key *key, const char *text)
{
    for (int i = 0; i < (int)key->max; i++) {
        *key->choice = i;
        if (text_equal(text, key->choices[i]))
            return true;
    }
    return false;
}

static bool convert(struct arena *arena, const struct key *key, const char *text)
{
    if (key->flag)
        return to_flag(arena, text, key->flag);
    if (key->count)
        return to_count(key, text);
    if (key->number)
        return to_amount(arena, text, "", key->number) && *key->number <= MAX_NUMBER;
    if (key->percent)
        return to_percent(arena, key, text);
    if (key->seconds)
        return to_seconds(arena, text, key->seconds);
    if (key->choice)
        return to_choice(key, text);
    *(key->label ? key->label : key->text) = text;
    return *text && strlen(text) <= MAX_TEXT_BYTES;
}

static bool read_words(struct arena *arena, const struct key *key, const struct node *value,
                       struct error *err)
{
    struct node list = node_as_list(arena, value);
    *key->words = (struct words){ arena_array(arena, const char *, list.count), list.count };
    for (size_t i = 0; i < list.count; i++) {
        const struct key word = { key->name, .text = &key->words->items[i] };
        const struct node *item = list.entries[i].value;
        if (!key_read(arena, &word, item, err))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (text_equal(key->words->items[earlier], item->text))
                return fail_at(item, err, "\"%s\" names \"%.100s\" twice", key->name, item->text);
    }
    return true;
}

bool key_read(struct arena *arena, const struct key *key, const struct node *value,
              struct error *err)
{
    if (key->node) {
        *key->node = value;
        return true;
    }
    if (key->words)
        return read_words(arena, key, value, err);
    if (value->kind != NODE_TEXT || !convert(arena, key, value->text))
        return fail_at(value, err, "\"%s\" takes %s; found %s", key->name, expected(arena, key),
                       found_instead(arena, value));
    return !key->label || label_check(key->name, *key->label, err) ||
           fail_within(err, "%zu", value->line);
}

static bool names_collector(struct arena *arena, const char *name)
{
    const char *lower = text_lowercase(arena, name);
    return text_ends_with(lower, "url") || text_ends_with(lower, "token") ||
           text_equal(lower, "collector") || text_equal(lower, "project");
}

static bool refuse_key(struct arena *arena, const struct node *key, const char *what,
                       struct keys keys, struct error *err)
{
    if (names_collector(arena, key->text))
        return fail_at(key, err,
                       "\"%.100s\" does not belong here: the collector's address and token never "
                       "come from the checkout, where a pull request could change them. Set "
                       "FRAMEGATE_URL, FRAMEGATE_PROJECT and FRAMEGATE_TOKEN in your CI's settings",
                       key->text);

    struct words names = { 0 };
    for (size_t i = 0; i < keys.count; i++)
        if (!keys.items[i].home)
            *arena_push(arena, names.items, names.count) = keys.items[i].name;
    return fail_at(key, err, "%s has no key \"%.100s\"; %s", what, key->text,
                   names_hint(arena, key->text, names));
}

bool keys_read(struct arena *arena, const struct node *map, const char *what, struct keys keys,
               struct error *err)
{
    if (map->kind != NODE_MAP && map->kind != NODE_EMPTY)
        return fail_at(map, err, "%s is made of \"key: value\" lines; found %s", what,
                       found_instead(arena, map));

    for (size_t i = 0; i < map->count; i++) {
        const struct entry *entry = &map->entries[i];
        const struct key *key = keys_find(keys, entry->key->text);
        if (!key)
            return refuse_key(arena, entry->key, what, keys, err);
        if (key->home)
            return fail_at(entry->key, err, "\"%s\" belongs %s, not in %s", key->name, key->home,
                           what);
        if (!key_read(arena, key, entry->value, err))
            return false;
    }
    return true;
}
