#include "runner/measure/hook.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "probe/hook/preload.h"
#include "runner/identify/program.h"
#include "runner/measure/inject.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

#include <string.h>

#define USE_PRESENTMON                                                                             \
    "record it with PresentMon and name that file with --capture, as docs/windows.md shows"

/* NULL for no hook. */
static const char *mode_of(const struct workload *workload)
{
    if (workload->hook != HOOK_DEFAULT)
        return workload->hook == HOOK_NONE ? NULL : hook_names[workload->hook];
    if (workload->capture || !workload->learnt)
        return NULL;
    if (workload->learnt->frames_from >= FRAMES_FROM_HOOK)
        return hook_names[HOOK_AUTO];
    return workload->learnt->frames_from == FRAMES_FROM_EITHER && !workload->import.frame_marker
               ? HOOK_MODE_EITHER
               : HOOK_MODE_MARKS;
}

bool hook_finds_frames(const struct workload *workload)
{
    const char *mode = mode_of(workload);
    return mode && !text_equal(mode, HOOK_MODE_MARKS) && !text_equal(mode, HOOK_MODE_EITHER);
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

const char *hook_layer_advice(const char *temporary_folder)
{
    if (strchr(temporary_folder, ':'))
        return "Set TMPDIR to a path without ':', or Vulkan's loader cannot find the hook's layer.";
    if (environment_get("FRAMEGATE_NO_LAYER"))
        return "Unset FRAMEGATE_NO_LAYER, which switches off the hook's layer.";
    if (environment_get("VK_LOADER_LAYERS_DISABLE"))
        return "Unset VK_LOADER_LAYERS_DISABLE, or narrow it so that it spares the hook's layer, "
               "VK_LAYER_FRAMEGATE_hook.";
    return NULL;
}

static const char *find_libraries(struct arena *arena, struct error *err)
{
    return system_find_library(arena, HOOK_PRELOADED_LIBRARY, err)
               ? system_find_library(arena, HOOK_GPU_LIBRARY, err)
               : NULL;
}

bool hook_inject(struct arena *arena, const struct workload *workload, struct launch *launch,
                 struct error *err)
{
    if (HOOK_IS_FOR_WINDOWS && workload->hook == HOOK_GL)
        return fail(err, ERR_USAGE,
                    "on Windows the hook takes frames from Direct3D 11, Direct3D 12 and Vulkan, "
                    "not from OpenGL; " USE_PRESENTMON);
    const char *mode = mode_of(workload);
    const char *library = mode ? find_libraries(arena, err) : NULL;
    inject_variable(arena, launch, HOOK_MODE_VARIABLE, library ? mode : NULL);
    inject_variable(arena, launch, HOOK_LIBRARY_VARIABLE, library);
    inject_variable(
        arena, launch, HOOK_PRESENTS_VARIABLE,
        workload->learnt && workload->learnt->frames_from == FRAMES_FROM_PRESENTS ? "1" : NULL);
    inject_variable(arena, launch, HOOK_LOADING_VARIABLE,
                    arena_printf(arena, "%.0f %.0f", 1e9 * workload->loading.seconds,
                                 NS_PER_MS * workload->loading.under_ms));
    if (!library)
        return !mode || workload->hook == HOOK_DEFAULT;

    if (hook_finds_frames(workload) && !workload->import.frame_marker)
        inject_variable(arena, launch, "FRAMEGATE_FRAME_MARKER", HOOK_MARKER);
    if (HOOK_IS_FOR_WINDOWS) {
        launch->library = library;
        return true;
    }

    /* For a program that never sets a swap interval, which the hook would change. */
    if (!text_equal(mode, HOOK_MODE_MARKS)) {
        inject_variable(arena, launch, "vblank_mode", "0");
        inject_variable(arena, launch, "__GL_SYNC_TO_VBLANK", "0");
    }
    return inject_library(arena, launch, HOOK_PRELOADED_LIBRARY, err) &&
           (workload->hook == HOOK_GL || add_vulkan_layer(arena, launch, library, err));
}

void hook_add_events(struct arena *arena, const struct outcome *outcome, struct words *events)
{
    if (outcome->library_refusal)
        words_add(arena, events,
                  arena_printf(arena, HOOK_REFUSED_EVENT "%s", outcome->library_refusal));
}

bool hook_check(struct words events, struct error *err)
{
    return !words_have(events, HOOK_LOST_EVENT) ||
           fail(
               err, ERR_MEASUREMENT,
               "lost its GPU, which was reset or removed, so its frames did no real work; look for "
               "a shader that hangs, or a driver that was updated meanwhile");
}

/* Such as "game.exe is a 32-bit program"; NULL if every process took the hook. */
static const char *refusal_in(struct arena *arena, struct words events)
{
    for (size_t i = 0; i < events.count; i++)
        if (text_starts_with(events.items[i], HOOK_REFUSED_EVENT))
            return text_printable(arena, events.items[i] + strlen(HOOK_REFUSED_EVENT));
    return NULL;
}

const char *hook_obstacle(struct arena *arena, struct words events)
{
    const char *refusal =
        words_have(events, HOOK_GRAPHICS_EVENT) ? NULL : refusal_in(arena, events);
    return refusal ? arena_printf(arena,
                                  "%s, so the hook cannot enter it or what it starts. Build the "
                                  "game with the probe, or " USE_PRESENTMON,
                                  refusal)
                   : NULL;
}

const char *hook_needs(struct arena *arena, const struct workload *workload)
{
    if (workload->hook == HOOK_VULKAN)
        return "a 64-bit program that draws with Vulkan, through its loader";
    if (HOOK_IS_FOR_WINDOWS)
        return "a 64-bit program that draws with Direct3D 11, Direct3D 12 or Vulkan, and that the "
               "command starts itself. For any other, " USE_PRESENTMON;
    return arena_printf(arena, "a dynamically linked 64-bit program that draws with %s",
                        workload->hook == HOOK_GL ? "OpenGL, through GLX or EGL"
                                                  : "OpenGL or Vulkan");
}

static bool has_probe(struct words events, const struct run *run)
{
    for (size_t i = 0; i < events.count; i++)
        if (text_starts_with(events.items[i], "second "))
            return true;
    for (size_t i = 0; i < run->program.modules.count; i++) {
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
    enum frames_from *from = &workload->learnt->frames_from;
    if (!mode || workload->import.frame_marker || *from >= FRAMES_FROM_MARKS)
        return false;
    if (!words_have(events, HOOK_GRAPHICS_EVENT) || (run && *from == FRAMES_FROM_PROBE)) {
        *from = run ? FRAMES_FROM_MARKS : *from;
        return false;
    }
    bool tries_probe = *from == FRAMES_FROM_EITHER && (!run || has_probe(events, run));
    *from = tries_probe ? FRAMES_FROM_PROBE : FRAMES_FROM_HOOK;
    return tries_probe || !run;
}

bool hook_learn(const struct workload *workload, struct words events, const struct run *run)
{
    if (!workload->learnt)
        return false;
    bool again = learn_source(workload, events, run);
    enum frames_from *from = &workload->learnt->frames_from;
    if (again || *from == FRAMES_FROM_PRESENTS || !words_have(events, HOOK_PRESENTS_EVENT))
        return again;
    *from = FRAMES_FROM_PRESENTS;
    return true;
}

static bool loads(struct arena *arena, const struct run *run, const char *pattern)
{
    for (size_t i = 0; i < run->program.modules.count; i++)
        if (text_matches(pattern, text_lowercase(arena, file_name(run->program.modules.items[i]))))
            return true;
    return false;
}

/* On Linux, Vulkan's loader finds the hook by itself. */
static bool needs_preloaded_library(struct arena *arena, const struct run *run)
{
    for (size_t i = 0; i < run->program.modules.count; i++)
        if (is_gpu_library(run->program.modules.items[i]))
            return true;
    return loads(arena, run, "d3d11.dll") || loads(arena, run, "d3d12.dll") ||
           loads(arena, run, "vulkan-1.dll");
}

/* NULL if it was observed, or if the program uses no GPU. */
static const char *why_unobserved(struct arena *arena, const struct workload *workload,
                                  struct words events, const char *scratch, const struct run *run)
{
    struct error missing;
    bool needs_preloading = mode_of(workload) && needs_preloaded_library(arena, run);
    if ((needs_preloading || (mode_of(workload) && loads(arena, run, "libvulkan.*"))) &&
        !find_libraries(arena, &missing))
        return arena_text(arena, missing.message);
    if (words_have(events, HOOK_GRAPHICS_EVENT))
        return words_have(events, HOOK_OBSERVED_EVENT)
                   ? NULL
                   : "the program's copy of the probe is older than this framegate, or another "
                     "process draws for it";
    if (mode_of(workload) && workload->hook != HOOK_GL && loads(arena, run, "libvulkan.*") &&
        !loads(arena, run, HOOK_GPU_LIBRARY) && hook_layer_advice(scratch))
        return arena_printf(arena, "Vulkan did not load the hook. %s", hook_layer_advice(scratch));
    if (!needs_preloading || loads(arena, run, HOOK_PRELOADED_LIBRARY))
        return NULL;
    if (refusal_in(arena, events))
        return refusal_in(arena, events);
    return HOOK_IS_FOR_WINDOWS
               ? "the program did not load the hook; the command must start it itself"
               : "the program did not load the hook; a launcher that sets "
                 "LD_PRELOAD must keep what is in it";
}

void hook_note_losses(struct arena *arena, const struct workload *workload, struct words events,
                      const char *scratch, struct run *run)
{
    const char *why = why_unobserved(arena, workload, events, scratch, run);
    if (why)
        run_note(arena, run, "gpu_unobserved", "the GPU was not observed: %s", why);
    else if (words_have(events, "zones dropped"))
        run_note(arena, run, "gpu_unobserved",
                 "GPU zones were left out, since they need the hook, which on Windows sees neither "
                 "OpenGL nor CUDA");
}
