#include "runner/source/steps.h"

#include "core/base/text.h"
#include "runner/config/workload.h"
#include "runner/git/run.h"
#include "runner/identify/profile.h"
#include "runner/os/system.h"

bool run_step(struct arena *arena, const struct launch *launch, double timeout_s,
              enum error_kind kind, struct error *err)
{
    struct outcome outcome;
    const char *what = text_quote_command(arena, launch->shell ? launch->shell : *launch->argv);
    return process_run(arena, launch, timeout_s, &outcome, err) &&
           outcome_check(arena, &outcome, kind, what, timeout_s, err);
}

static bool check_binaries(struct arena *arena, const struct config_variant *variant,
                           const char *folder, struct error *err)
{
    for (size_t i = 0; i < variant->binaries.count; i++) {
        const char *binary = variant->binaries.items[i];
        if (file_kind(file_join(arena, folder, binary)) != FILE_REGULAR)
            return fail(err, ERR_MEASUREMENT,
                        "there is no file %s afterwards; check \"build\" and \"binary\"", binary);
    }
    return true;
}

/* `command` is NULL if there is nothing to do. `more` are changes to the environment. */
static bool compile(struct arena *arena, const struct config_variant *variant, const char *command,
                    struct words more, const char *folder, struct error *err)
{
    const char *probe = system_probe_folder(arena);
    const char *const usual[] = {
        arena_printf(arena, CONFIG_VARIANT_VARIABLE "=%s", variant->name),
        probe ? arena_printf(arena, CONFIG_PROBE_VARIABLE "=%s", probe) : CONFIG_PROBE_VARIABLE,
        GIT_LOCATION_VARIABLES,
    };
    const char **environment = arena_array(arena, const char *, COUNT(usual) + more.count + 1);
    for (size_t i = 0; i < COUNT(usual) + more.count; i++)
        environment[i] = i < COUNT(usual) ? usual[i] : more.items[i - COUNT(usual)];
    const struct launch launch = { .shell = command, .folder = folder, .environment = environment };
    return (!command || run_step(arena, &launch, variant->build_timeout_s, ERR_MEASUREMENT, err)) &&
           check_binaries(arena, variant, folder, err);
}

/* The probe records meanwhile, so that the profile covers the code that is later measured. */
static bool train(struct arena *arena, const struct config_variant *variant,
                  const struct config_benchmark *benchmark, const char *folder,
                  const char *checkout, struct error *err)
{
    const struct config_variant instrumented = { variant->name, .binaries = variant->binaries };
    struct ab_side side;
    struct run run;
    bool ok = config_workloads(arena, benchmark, &instrumented, folder, checkout,
                               &(struct machine){ 0 }, &side, err);
    if (ok) {
        struct workload workload = *side.workloads;
        workload.trains = true;
        ok = measure_once(arena, &workload, &run, err);
    }
    return ok || fail_within(err, "training on \"%s\"", benchmark->name);
}

bool step_build(const struct recipe *recipe, enum profile_stage stage, struct error *err)
{
    struct arena *arena = recipe->arena;
    const struct config_variant *variant = recipe->variant;
    const char *folder = recipe->place.folder;
    if (!variant->with)
        return compile(arena, variant,
                       stage == PROFILE_GENERATE ? variant->instrument : variant->build,
                       (struct words){ 0 }, folder, err);

    struct additions additions = {
        arena,
        variant,
        stage,
        recipe->place.top,
        file_join(arena, folder, CONFIG_OWN_FOLDER),
        .profile = file_join(arena, folder, CONFIG_OWN_PROFILE),
    };
    return additions_prepare(&additions, err) &&
           compile(arena, variant, additions.command, additions.environment, folder, err) &&
           additions_check(&additions, folder, err);
}

bool step_train(const struct recipe *recipe, struct error *err)
{
    const struct config_variant *variant = recipe->variant;
    for (size_t i = 0; i < variant->training_count; i++)
        if (!train(recipe->arena, variant, &variant->training[i], recipe->place.folder,
                   recipe->place.checkout, err))
            return false;
    return true;
}

bool step_tool(const struct recipe *recipe, const char *const *argv, struct error *err)
{
    const struct launch launch = { .argv = argv, .folder = recipe->place.folder };
    return run_step(recipe->arena, &launch, recipe->variant->build_timeout_s, ERR_MEASUREMENT, err);
}

bool step_build_with_profile(const struct recipe *recipe, struct error *err)
{
    const char *profile =
        file_from_folder(recipe->arena, recipe->place.folder, recipe->variant->stated.profile);
    double written = clock_unix_seconds();
    clock_sleep(FILE_TIME_STEP_S);
    return step_build(recipe, PROFILE_USE, err) &&
           profile_check_read(recipe->arena, profile, written, err);
}
