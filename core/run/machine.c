#include "core/run/machine.h"

#include "core/base/buffer.h"
#include "core/base/text.h"

#include <ctype.h>
#include <string.h>

#define MAX_NAME_BYTES 160

static bool says_nothing(const char *word)
{
    static const char *const filler[] = { "r", "tm", "cpu", "processor", "gnu" };
    for (size_t i = 0; i < COUNT(filler); i++)
        if (text_equal(word, filler[i]))
            return true;
    return !*word;
}

static void add_words(struct arena *arena, struct buffer *name, const char *text)
{
    while (text && *text) {
        size_t length = 0;
        while (isalnum((unsigned char)text[length]) || text[length] == '.')
            length++;
        const char *word = text_lowercase(arena, arena_copy(arena, text, length));
        if (!says_nothing(word) && name->size + length < MAX_NAME_BYTES)
            buffer_printf(name, "%s%s", name->size ? "-" : "", word);
        text += MAX(length, 1);
    }
}

const char *machine_class(struct arena *arena, const struct machine *machine)
{
    struct buffer name = { 0 };
    add_words(arena, &name, machine->cpu);
    if (machine->cores)
        add_words(arena, &name, arena_printf(arena, "%zuc", machine->cores));
    if (machine->cpu_quota > 0)
        add_words(arena, &name, arena_printf(arena, "quota %.3g", machine->cpu_quota));
    add_words(arena, &name, machine->gpu);

    /* Brackets hold a build number, which every update changes. */
    if (machine->os)
        add_words(arena, &name, arena_copy(arena, machine->os, strcspn(machine->os, "(")));
    return name.size ? buffer_finish(&name, arena) : NULL;
}
