/* The built-in game under the sampler. It may have been shipped without symbols, so its samples are
 * judged by their blocks; check_lines does the rest. */
#include "runner/doctor/checks.h"

#include "core/base/text.h"
#include "runner/doctor/built_in.h"
#include "runner/os/code.h"
#include "runner/os/system.h"

/* About half a second of work, which the coarsest timer samples some fifty times. */
#define STEPS "2500000"
#define LEAST_SAMPLES 10

static size_t samples_in(const struct profile *profile, const char *block)
{
    size_t samples = 0;
    for (size_t i = 0; i < profile->stack_count; i++)
        if (text_equal(profile->stacks[i].block, block))
            samples += profile->stacks[i].samples;
    return samples;
}

struct diagnosis check_sampler(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    const char *advice =
        SYSTEM_IS_WINDOWS
            ? "Let framegate suspend and read other programs, which a virus scanner may forbid. "
              "Until then a regression has a block, and no function."
            : "Install framegate again with its libraries, and let it set LD_PRELOAD. Until then a "
              "regression has a block, and no function.";
    advice = check_preload_advice(arena, process_sampler_library, advice);
    struct workload workload;
    struct run run;
    struct error err;
    bool ok = check_built_in(arena, "game", STEPS, &workload, &err);
    workload.sampling.period_ns = samples_period_ns(1);
    ok = ok && measure_once(arena, &workload, &run, &err);
    code_release();
    if (!ok)
        return diagnose_error(arena, advice, "A program could not be sampled", &err);

    size_t heavy = samples_in(run.profile, BUILT_IN_HEAVY_BLOCK);
    size_t light = samples_in(run.profile, BUILT_IN_LIGHT_BLOCK);
    if (heavy < LEAST_SAMPLES || heavy <= light)
        return diagnose(arena, CHECK_FAILS, advice,
                        "A block with three quarters of the work got %zu samples, and the rest "
                        "got %zu.",
                        heavy, light);
    return diagnose(arena, CHECK_WORKS,
                    text_equal(run.profile->clock, "timer")
                        ? "For finer samples, allow perf_event_open: set "
                          "kernel.perf_event_paranoid to 2, and permit the call in a container."
                        : NULL,
                    "A block with 75%% of the work got %.0f%% of %zu samples, on the %s clock.",
                    100 * (double)heavy / (double)(heavy + light), heavy + light,
                    run.profile->clock);
}
