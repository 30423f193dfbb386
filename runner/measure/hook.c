#include "runner/measure/hook.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "probe/hook/preload.h"
#include "probe/source/observer.h"
#include "runner/identify/program.h"
#include "runner/measure/inject.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#define PRELOADED_LIBRARY "libframegate-hook.so"
#define GPU_LIBRARY "libframegate-gpu.so"

/* NULL for no hook. */
static const char *mode_of(const struct workload *workload)
{
    if (workload->hook != HOOK_DEFAULT)
        return workload->hook == HOOK_NONE ? NULL : hook_names[workload->hook];
    if (workload->capture || !workload->frames_from)
        return NULL;
    if (*workload->frames_from >= FRAMES_FROM_HOOK)
        return hook_names[HOOK_AUTO];
    return *workload->frames_from == FRAMES_FROM_EITHER && !workload->import.frame_marker
               ? HOOK_MODE_EITHER
               : HOOK_MODE_MARKS;
}

/* Every version of Vulkan's loader looks for layers under XDG_DATA_DIRS. */
static bool add_vulkan_layer(struct arena *arena, struct launch *launch, const char *library,
                             struct error *err)
{
    const char *folder = file_join(arena, launch->scratch, "vulkan/implicit_layer.d");
    if (!folder_make(folder, err))
        return false;
    json_t *markers = json_pack("{s:s, s:s, s:[sssss]}", "name", "VK_EXT_debug_marker",
                                "spec_version", "4", "entrypoints", "vkCmdDebugMarkerBeginEXT",
                                "vkCmdDebugMarkerEndEXT", "vkCmdDebugMarkerInsertEXT",
                                "vkDebugMarkerSetObjectNameEXT", "vkDebugMarkerSetObjectTagEXT");
    json_t *manifest =
        json_pack("{s:s, s:{s:s, s:s, s:o, s:s, s:s, s:s, s:{s:s}, s:{s:s}, s:[o]}}",
                  "file_format_version", "1.1.0", "layer", "name", "VK_LAYER_FRAMEGATE_hook",
                  "type", "GLOBAL", "library_path", json_text(library), "api_version", "1.4.0",
                  "implementation_version", "1", "description", "framegate's hook", "functions",
                  "vkNegotiateLoaderLayerInterfaceVersion", "framegate_negotiate",
                  "disable_environment", "FRAMEGATE_NO_LAYER", "1", "device_extensions", markers);
    struct buffer text = { 0 };
    json_write(&text, manifest, false);
    bool ok = file_append(file_join(arena, folder, "framegate.json"), buffer_bytes(&text), err);
    buffer_free(&text);
    json_decref(manifest);

    const char *before = inject_value_of(launch, "XDG_DATA_DIRS");
    inject_variable(arena, launch, "XDG_DATA_DIRS",
                    arena_printf(arena, "%s:%s", launch->scratch,
                                 before && *before ? before : "/usr/local/share:/usr/share"));
    return ok;
}

static const char *find_libraries(struct arena *arena, struct error *err)
{
    return system_find_library(arena, PRELOADED_LIBRARY, err)
               ? system_find_library(arena, GPU_LIBRARY, err)
               : NULL;
}

bool hook_inject(struct arena *arena, const struct workload *workload, struct launch *launch,
                 struct error *err)
{
    const char *mode = mode_of(workload);
    const char *library = mode ? find_libraries(arena, err) : NULL;
    inject_variable(arena, launch, HOOK_MODE_VARIABLE, library ? mode : NULL);
    inject_variable(arena, launch, HOOK_LIBRARY_VARIABLE, library);
    inject_variable(arena, launch, HOOK_PRESENTS_VARIABLE,
                    workload->frames_from && *workload->frames_from == FRAMES_FROM_PRESENTS ? "1"
                                                                                            : NULL);
    if (!library)
        return !mode || workload->hook == HOOK_DEFAULT;

    /* For a program that never sets a swap interval, which the hook would change. */
    bool may_lead = !text_equal(mode, HOOK_MODE_MARKS);
    if (may_lead) {
        inject_variable(arena, launch, "vblank_mode", "0");
        inject_variable(arena, launch, "__GL_SYNC_TO_VBLANK", "0");
    }
    if (may_lead && !text_equal(mode, HOOK_MODE_EITHER) && !workload->import.frame_marker)
        inject_variable(arena, launch, "FRAMEGATE_FRAME_MARKER", HOOK_MARKER);
    return inject_library(arena, launch, PRELOADED_LIBRARY, err) &&
           (workload->hook == HOOK_GL || add_vulkan_layer(arena, launch, library, err));
}

static bool has_probe(struct words events, const struct run *run)
{
    for (size_t i = 0; i < events.count; i++)
        if (text_starts_with(events.items[i], "second "))
            return true;
    for (size_t i = 0; run && i < run->program.modules.count; i++) {
        const char *path = run->program.modules.items[i];
        if (!program_is_injected(path) && program_file_has_probe(path))
            return true;
    }
    return false;
}

/* Behind a launcher, only a run tells whether there is a probe. If there is, that run will not do,
 * since it had no vsync, and the hook may have taken a loading screen's presents for the frames. */
static bool learn_source(const struct workload *workload, struct words events,
                         const struct run *run)
{
    const char *mode = workload->hook == HOOK_DEFAULT ? mode_of(workload) : NULL;
    enum frames_from *from = workload->frames_from;
    if (!mode || workload->import.frame_marker || *from >= FRAMES_FROM_MARKS)
        return false;
    if (!words_have(events, HOOK_GRAPHICS_EVENT) || (run && *from == FRAMES_FROM_PROBE)) {
        *from = run ? FRAMES_FROM_MARKS : *from;
        return false;
    }
    bool tries_probe = *from == FRAMES_FROM_EITHER && has_probe(events, run);
    *from = tries_probe ? FRAMES_FROM_PROBE : FRAMES_FROM_HOOK;
    return tries_probe || !run;
}

bool hook_learn(const struct workload *workload, struct words events, const struct run *run)
{
    bool again = learn_source(workload, events, run);
    enum frames_from *from = workload->frames_from;
    if (again || !from || *from == FRAMES_FROM_PRESENTS || !words_have(events, HOOK_PRESENTS_EVENT))
        return again;
    *from = FRAMES_FROM_PRESENTS;
    return true;
}

static bool lost_preloaded_library(const struct run *run)
{
    bool is_needed = false, is_there = false;
    for (size_t i = 0; i < run->program.modules.count; i++) {
        is_needed |= is_gpu_library(run->program.modules.items[i]);
        is_there |= text_equal(file_name(run->program.modules.items[i]), PRELOADED_LIBRARY);
    }
    return is_needed && !is_there;
}

static bool loads_gpu_library(const struct run *run)
{
    for (size_t i = 0; i < run->program.modules.count; i++)
        if (is_gpu_library(run->program.modules.items[i]) ||
            text_starts_with(file_name(run->program.modules.items[i]), "libvulkan."))
            return true;
    return false;
}

void hook_note_losses(struct arena *arena, const struct workload *workload, struct words events,
                      struct run *run)
{
    struct error missing;
    if (mode_of(workload) && loads_gpu_library(run) && !find_libraries(arena, &missing))
        run_note(arena, run, "gpu_unobserved", "the GPU was not observed: %s", missing.message);
    else if (words_have(events, HOOK_GRAPHICS_EVENT) && !words_have(events, HOOK_OBSERVED_EVENT))
        run_note(arena, run, "gpu_unobserved",
                 "the GPU was not observed: the program's copy of the probe is older than this "
                 "framegate, or another process draws for it");
    else if (mode_of(workload) && !words_have(events, HOOK_GRAPHICS_EVENT) &&
             lost_preloaded_library(run))
        run_note(
            arena, run, "gpu_unobserved",
            "the GPU was not observed: the program did not load the hook; a launcher that sets "
            "LD_PRELOAD must keep what is in it");
    else if (words_have(events, "zones dropped"))
        run_note(arena, run, "gpu_unobserved",
                 "GPU zones were left out, since they need the hook, which needs Linux");
}
