#include "runner/import/choices.h"

#include "core/base/buffer.h"
#include "core/base/text.h"

#include <strings.h>

#define MAX_LISTED 20

const char *choices_list(struct arena *arena, const char *option, const struct choice *choices,
                         size_t count)
{
    struct buffer list = { 0 };
    for (size_t i = 0; i < MIN(count, MAX_LISTED); i++)
        buffer_printf(&list, "\n  %7zu frames   --%s %.140s", choices[i].frames, option,
                      text_shell_word(arena, text_printable(arena, choices[i].name)));
    if (count > MAX_LISTED)
        buffer_printf(&list, "\n  and %zu more", count - MAX_LISTED);
    return buffer_finish(&list, arena);
}

bool choices_pick(const struct choice *choices, size_t count, const char *stream, size_t *picked,
                  struct error *err)
{
    for (*picked = 0; *picked < count; ++*picked)
        if (stream ? strcasecmp(choices[*picked].name, stream) == 0 : count == 1)
            return true;

    struct arena scratch = { 0 };
    const char *list = choices_list(&scratch, "stream", choices, count);
    if (stream)
        fail(err, ERR_INPUT, "no stream matches \"%.200s\"; the file holds:%s", stream, list);
    else
        fail(err, ERR_INPUT, "%zu streams could be the one to measure; choose one:%s", count, list);
    arena_free(&scratch);
    return false;
}
