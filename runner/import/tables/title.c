#include "runner/import/tables/title.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *spelling, *unit;
    double ns;
    bool is_for_blocks;
} units[] = {
    { "ms", "ms", 1e6, true },
    { "us", "us", 1e3, true },
    { "µs", "us", 1e3, true },
    { "μs", "us", 1e3, true },
    { "ns", "ns", 1, true },
    { "s", "s", 1e9, false },
    { "sec", "s", 1e9, false },
    { "seconds", "s", 1e9, false },
    { "msec", "ms", 1e6, false },
    { "millis", "ms", 1e6, false },
    { "milliseconds", "ms", 1e6, false },
    { "usec", "us", 1e3, false },
    { "microseconds", "us", 1e3, false },
    { "nanoseconds", "ns", 1, false },
};

struct title title_split(struct arena *arena, const char *title)
{
    size_t end = strlen(title);
    end -= end > 0 && (title[end - 1] == ')' || title[end - 1] == ']');

    for (size_t i = 0; i < COUNT(units); i++) {
        size_t size = strlen(units[i].spelling);
        if (end < size || strncasecmp(title + end - size, units[i].spelling, size) != 0)
            continue;
        size_t length = end - size;
        bool is_set_off = length > 0 && strchr("_ ([", title[length - 1]);
        bool starts_word =
            length == 0 || strchr("-./", title[length - 1]) ||
            (islower((unsigned char)title[length - 1]) && isupper((unsigned char)title[length]));
        if (!is_set_off && !starts_word)
            continue;
        length -= length > 0 && !islower((unsigned char)title[length - 1]);
        while (length > 1 && title[length - 1] == ' ')
            length--;
        return (struct title){ arena_copy(arena, title, length), units[i].unit, units[i].ns,
                               .is_block = is_set_off && length > 0 && units[i].is_for_blocks };
    }
    return (struct title){ .name = title };
}
