#include "runner/source/programs.h"

#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/source/inquiry.h"

#include <stdlib.h>
#include <string.h>

bool programs_ask(struct arena *arena, const struct survey *survey, enum build_system system,
                  const char *project, struct programs *programs, struct error *err)
{
    static bool (*const ask[])(struct inquiry *, struct error *) = {
        [BUILD_SYSTEM_CMAKE] = inquiry_ask_cmake,
        [BUILD_SYSTEM_MESON] = inquiry_ask_meson,
        [BUILD_SYSTEM_CARGO] = inquiry_ask_cargo,
        [BUILD_SYSTEM_MAKE] = inquiry_ask_make,
    };
    struct inquiry inquiry = { arena, survey, project, .root = file_absolute(arena, ".", err) };
    const char *scratch = inquiry.root ? folder_make_temporary(arena, err) : NULL;
    if (!scratch)
        return false;
    inquiry.scratch = file_absolute(arena, scratch, err);
    bool ok = inquiry.scratch && ask[system](&inquiry, err);
    folder_remove(scratch);
    *programs = inquiry.programs;
    return ok;
}

enum likeliness {
    LIKELY_BENCHMARK,
    LIKELY_PROGRAM,
    UNLIKELY,
};

static enum likeliness likeliness_of(const struct program *program)
{
    struct arena scratch = { 0 };
    const char *path = text_lowercase(&scratch, program->binary);
    enum likeliness likeliness = path_is_foreign(path)                           ? UNLIKELY
                                 : strstr(path, "bench") || strstr(path, "perf") ? LIKELY_BENCHMARK
                                 : strstr(path, "test")                          ? UNLIKELY
                                                                                 : LIKELY_PROGRAM;
    arena_free(&scratch);
    return likeliness;
}

static int likeliest_first(const void *left, const void *right)
{
    const struct program *a = left, *b = right;
    int order = (int)likeliness_of(a) - (int)likeliness_of(b);
    return order ? order : text_natural_order(a->binary, b->binary);
}

const struct program *programs_choose(struct programs *programs)
{
    if (programs->count == 0)
        return NULL;
    qsort(programs->items, programs->count, sizeof *programs->items, likeliest_first);
    enum likeliness next = programs->count > 1 ? likeliness_of(&programs->items[1]) : UNLIKELY;
    return likeliness_of(programs->items) < next ? programs->items : NULL;
}
