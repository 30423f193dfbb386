#include "collector/model/renames.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/path.h"

#include <string.h>

#define MAX_RENAMES 1024

static void remove_at(struct line_renames *renames, size_t index)
{
    size_t later = --renames->count - index;
    memmove(renames->items + index, renames->items + index + 1, later * sizeof *renames->items);
    memmove(renames->last_places + index, renames->last_places + index + 1,
            later * sizeof *renames->last_places);
}

void line_renames_declare(struct arena *arena, struct line_renames *renames, struct rename rename,
                          size_t place)
{
    if (!renames->items) {
        renames->items = arena_array(arena, struct rename, MAX_RENAMES);
        renames->last_places = arena_array(arena, size_t, MAX_RENAMES);
    }
    for (size_t i = renames->count; i-- > 0;)
        if (text_equal(renames->items[i].from, rename.from) &&
            text_equal(renames->items[i].to, rename.to))
            remove_at(renames, i);
    if (renames->count == MAX_RENAMES)
        remove_at(renames, 0);
    renames->items[renames->count] = rename;
    renames->last_places[renames->count++] = place;
}

struct rename *line_renames_after(const struct line_renames *renames, size_t place, size_t *count)
{
    size_t first = 0;
    while (first < renames->count && renames->last_places[first] <= place)
        first++;
    *count = renames->count - first;
    return *count ? renames->items + first : NULL;
}

const char *line_renames_apply(struct arena *arena, const struct line_renames *renames,
                               const char *path, size_t place)
{
    size_t count;
    const struct rename *later = line_renames_after(renames, place, &count);
    return renames_apply(arena, later, count, path);
}

bool line_renames_touch(const struct line_renames *renames, const char *path)
{
    for (size_t i = 0; i < renames->count; i++)
        if (path_is_within(path, renames->items[i].from))
            return true;
    return false;
}

json_t *line_renames_to_json(const struct line_renames *renames)
{
    json_t *array = renames_to_json(renames->items, renames->count);
    for (size_t i = 0; i < renames->count; i++)
        json_object_set_new(json_array_get(array, i), "place", json_count(renames->last_places[i]));
    return array;
}

struct line_renames line_renames_from_json(struct arena *arena, const json_t *array)
{
    struct line_renames renames = { 0 };
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *entry = json_array_get(array, i);
        struct rename rename = { arena_text(arena, json_get_text(entry, "from")),
                                 arena_text(arena, json_get_text(entry, "to")) };
        line_renames_declare(arena, &renames, rename, (size_t)json_get_figure(entry, "place"));
    }
    return renames;
}

bool rename_is_in_effect(const struct rename *renames, size_t count, const struct summary *summary)
{
    struct arena scratch = { 0 };
    const char *last_name = renames_apply(&scratch, renames + 1, count - 1, renames->to);
    bool has_old = false, has_new = false;
    for (size_t i = 0; i < summary->block_count; i++) {
        const char *path = summary->blocks[i].path;
        bool is_new = path_is_within(path, renames->to) || path_is_within(path, last_name);
        has_old |= !is_new && path_is_within(path, renames->from);
        has_new |= is_new;
    }
    arena_free(&scratch);
    return has_new && !has_old;
}
