#include "runner/measure/inject.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "probe/sampler/format.h"
#include "runner/os/code.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

#define HOOK_LIBRARY "libframegate-hook.so"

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

/* As the program would get it. */
static const char *variable_of(const struct launch *launch, const char *name)
{
    const char *value = environment_get(name);
    size_t size = strlen(name);
    for (const char *const *change = launch->environment; change && *change; change++)
        if (strcspn(*change, "=") == size && text_starts_with(*change, name))
            value = (*change)[size] ? *change + size + 1 : NULL;
    return value;
}

/* The loader splits its list at spaces and colons, so such a folder goes on the search path. */
static bool preload(struct arena *arena, struct launch *launch, const char *name, struct error *err)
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
        const char *before = variable_of(launch, variables[i]);
        inject_variable(arena, launch, variables[i],
                        before ? arena_printf(arena, "%s:%s", before, values[i]) : values[i]);
    }
    return true;
}

/* Every version of Vulkan's loader looks for layers under XDG_DATA_DIRS. */
static bool add_vulkan_layer(struct arena *arena, struct launch *launch, struct error *err)
{
    const char *library = system_find_library(arena, HOOK_LIBRARY, err);
    const char *folder = file_join(arena, launch->scratch, "vulkan/implicit_layer.d");
    if (!library || !folder_make(folder, err))
        return false;
    json_t *manifest = json_pack(
        "{s:s, s:{s:s, s:s, s:o, s:s, s:s, s:s, s:{s:s}, s:{s:s}}}", "file_format_version", "1.1.0",
        "layer", "name", "VK_LAYER_FRAMEGATE_hook", "type", "GLOBAL", "library_path",
        json_text(library), "api_version", "1.4.0", "implementation_version", "1", "description",
        "framegate's hook", "functions", "vkNegotiateLoaderLayerInterfaceVersion",
        "framegate_negotiate", "disable_environment", "FRAMEGATE_NO_LAYER", "1");
    struct buffer text = { 0 };
    json_write(&text, manifest, false);
    bool ok = file_append(file_join(arena, folder, "framegate.json"), buffer_bytes(&text), err);
    buffer_free(&text);
    json_decref(manifest);

    const char *before = variable_of(launch, "XDG_DATA_DIRS");
    inject_variable(arena, launch, "XDG_DATA_DIRS",
                    arena_printf(arena, "%s:%s", launch->scratch,
                                 before && *before ? before : "/usr/local/share:/usr/share"));
    return ok;
}

bool inject_hook(struct arena *arena, struct launch *launch, enum hook hook, struct error *err)
{
    /* For a program that never sets a swap interval, which the hook would change. */
    inject_variable(arena, launch, "vblank_mode", "0");
    inject_variable(arena, launch, "__GL_SYNC_TO_VBLANK", "0");
    return (hook == HOOK_VULKAN || preload(arena, launch, HOOK_LIBRARY, err)) &&
           (hook == HOOK_GL || add_vulkan_layer(arena, launch, err));
}

bool inject_sampler(struct arena *arena, struct launch *launch, const struct sampling *sampling,
                    struct error *err)
{
    inject_variable(arena, launch, SAMPLES_FOLDER_VARIABLE, launch->scratch);
    inject_variable(arena, launch, SAMPLES_PERIOD_VARIABLE,
                    arena_printf(arena, "%.0f", (double)sampling->period_ns));
    launch->sample_period_ns = sampling->period_ns;
    return code_check_system(err) &&
           (!process_sampler_library || preload(arena, launch, process_sampler_library, err));
}
