#include "runner/measure/inject.h"

#include "core/base/text.h"
#include "probe/sampler/format.h"
#include "runner/os/code.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

void inject_change(struct arena *arena, struct launch *launch, const char *change)
{
    const char **all = NULL;
    size_t count = 0;
    for (const char *const *earlier = launch->environment; earlier && *earlier; earlier++)
        *arena_push(arena, all, count) = *earlier;
    *arena_push(arena, all, count) = change;
    *arena_push(arena, all, count) = NULL;
    launch->environment = all;
}

void inject_variable(struct arena *arena, struct launch *launch, const char *name,
                     const char *value)
{
    inject_change(arena, launch, value ? arena_printf(arena, "%s=%s", name, value) : name);
}

const char *inject_value_of(const struct launch *launch, const char *name)
{
    const char *value = environment_get(name);
    size_t size = strlen(name);
    for (const char *const *change = launch->environment; change && *change; change++)
        if (strcspn(*change, "=") == size && text_starts_with(*change, name))
            value = (*change)[size] ? *change + size + 1 : NULL;
    return value;
}

/* The loader splits its list at spaces and colons, so such a folder goes on the search path. */
bool inject_library(struct arena *arena, struct launch *launch, const char *name, struct error *err)
{
    const char *library = system_find_library(arena, name, err);
    if (!library)
        return false;
    const char *variables[] = { "LD_PRELOAD", "LD_LIBRARY_PATH" };
    const char *values[] = { library, NULL };
    if (strpbrk(library, " :")) {
        values[0] = name;
        values[1] = arena_copy(arena, library, (size_t)(file_name(library) - library));
    }
    for (size_t i = 0; i < COUNT(variables) && values[i]; i++) {
        const char *before = inject_value_of(launch, variables[i]);
        inject_variable(arena, launch, variables[i],
                        before ? arena_printf(arena, "%s:%s", before, values[i]) : values[i]);
    }

    /* AddressSanitizer's library would refuse to come after ours. The program's options follow. */
    const char *options = inject_value_of(launch, "ASAN_OPTIONS");
    inject_variable(arena, launch, "ASAN_OPTIONS",
                    arena_printf(arena, "verify_asan_link_order=0:%s", options ? options : ""));
    return true;
}

bool inject_sampler(struct arena *arena, struct launch *launch, const struct sampling *sampling,
                    struct error *err)
{
    inject_variable(arena, launch, SAMPLES_FOLDER_VARIABLE, launch->scratch);
    inject_variable(arena, launch, SAMPLES_PERIOD_VARIABLE,
                    arena_printf(arena, "%.0f", (double)sampling->period_ns));
    launch->sample_period_ns = sampling->period_ns;
    return code_check_system(err) && (!process_sampler_library ||
                                      inject_library(arena, launch, process_sampler_library, err));
}
