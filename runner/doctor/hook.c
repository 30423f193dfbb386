/* A program that never calls the probe draws through the hook, with each of the system's APIs. */
#include "runner/doctor/checks.h"

#include "core/base/text.h"
#include "core/run/gpu.h"
#include "probe/hook/preload.h"
#include "runner/doctor/built_in.h"
#include "runner/measure/hook.h"
#include "runner/os/graphics.h"
#include "runner/os/system.h"

#include <string.h>

#define FRAMES 30

#define ADVICE_HOOK                                                                                \
    "Install framegate again with its libraries, and switch off overlays that hook the same "      \
    "calls. Otherwise measure with `--hook none`, and time the GPU with an adapter."

/* A frame may be too short for the GPU's clock, but a clock that never advances times nothing. */
static size_t count_timed_frames(struct arena *arena, const struct run *run)
{
    const struct block *block = run_find_block(run, GPU_ROLE, GPU_FRAME_BLOCK);
    size_t count = 0;
    const struct cell *cells = block ? block_cells(arena, block, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (cells[i].total_ns > 0)
            return count;
    return 0;
}

/* For a program that draws, but gave no frames. */
static const char *advice_without_frames(struct doctor *doctor, const struct graphics_api *api)
{
    if (!text_equal(api->word, "vulkan"))
        return check_preload_advice(doctor->arena, HOOK_PRELOADED_LIBRARY, ADVICE_HOOK);
    const char *obstacle = hook_layer_advice(doctor->folder);
    return obstacle ? obstacle : ADVICE_HOOK;
}

/* Only a run without the hook tells a fault of the hook from a machine that cannot draw. */
static struct diagnosis explain_failure(struct doctor *doctor, const struct graphics_api *api,
                                        struct launch launch, const struct error *hooked)
{
    struct arena *arena = doctor->arena;
    launch.capture_bytes = sizeof hooked->message;
    struct outcome alone;
    struct error err;
    if (!process_run(arena, &launch, CHECK_TIMEOUT_S, &alone, &err))
        return diagnose_error(arena, ADVICE_CANNOT_RUN, api->name, &err);
    if (alone.ending == ENDED_BY_EXIT && alone.code == 0)
        return diagnose_error(
            arena, hooked->kind == ERR_NO_FRAMES ? advice_without_frames(doctor, api) : ADVICE_HOOK,
            arena_printf(arena, "%s draws only without the hook", api->name), hooked);

    const char *said = alone.output.size ? (const char *)alone.output.data : "";
    const char *cause = *said ? arena_copy(arena, said, strcspn(said, "\r\n"))
                        : alone.ending == ENDED_BY_US ? "it hung"
                                                      : outcome_text(arena, &alone);
    if (alone.ending == ENDED_BY_EXIT && alone.code == BUILT_IN_NO_DEVICE)
        return diagnose(arena, CHECK_NOT_TRIED, NULL, "%s was not tried: %s.", api->name, cause);
    return diagnose(arena, CHECK_FAILS, "Install the graphics driver again.",
                    "%s does not draw even without the hook: %s.", api->name, cause);
}

static struct diagnosis try_api(struct doctor *doctor, const struct graphics_api *api)
{
    struct arena *arena = doctor->arena;
    struct workload workload;
    struct run run;
    struct error err;
    if (!check_built_in(arena, "draw", api->word, &workload, &err))
        return diagnose_error(arena, ADVICE_CANNOT_RUN, api->name, &err);
    workload.hook = HOOK_AUTO; /* since the runner's file does hold the probe */
    workload.frames = FRAMES;
    workload.learnt->has_looked_ahead = true; /* it has no loading screen */
    workload.machine.gpu = NULL;              /* so that a name can only be the hook's */
    if (!measure_once(arena, &workload, &run, &err))
        return explain_failure(doctor, api, workload.launch, &err);

    size_t timed = count_timed_frames(arena, &run);
    if (run.frame_count != FRAMES || timed < FRAMES / 2 || !run.machine.gpu)
        return diagnose(arena, CHECK_FAILS, ADVICE_HOOK,
                        "%s: of %d frames the hook saw %zu and timed %zu, on %s.", api->name,
                        FRAMES, run.frame_count, timed,
                        run.machine.gpu ? run.machine.gpu : "a GPU that it could not name");
    return diagnose(arena, CHECK_WORKS, NULL, "%s gave frames and GPU times on %s.", api->name,
                    run.machine.gpu);
}

struct diagnosis check_hook(struct doctor *doctor)
{
    struct diagnosis all = {
        .result = CHECK_NOT_TRIED,
        .advice = "If your program draws on this machine, install its graphics driver.",
    };
    struct words messages = { 0 };
    for (size_t i = 0; i < GRAPHICS_API_COUNT; i++) {
        struct diagnosis one = try_api(doctor, &graphics_apis[i]);
        words_add(doctor->arena, &messages, one.message);
        if (all.result != CHECK_FAILS && one.result != CHECK_NOT_TRIED)
            all = one;
    }
    all.message = text_join(doctor->arena, messages, "\n");
    return all;
}
