#include "runner/source/recipe.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "runner/config/workload.h"
#include "runner/git/run.h"
#include "runner/identify/profile.h"
#include "runner/os/system.h"
#include "runner/source/wrappers.h"

#include <string.h>

bool run_step(struct arena *arena, const struct launch *launch, double timeout_s,
              enum error_kind kind, struct error *err)
{
    struct outcome outcome;
    if (!process_run(arena, launch, timeout_s, &outcome, err))
        return false;
    if (outcome.ending == ENDED_BY_EXIT && outcome.code == 0)
        return true;
    const char *ending = outcome.ending == ENDED_BY_US
                             ? arena_printf(arena, "ran past its time-out of %g s", timeout_s)
                             : outcome_text(arena, &outcome);
    return fail(err, kind, "%s %s%s%s", text_quote_command(arena, launch->shell), ending,
                *outcome.tail ? "\n  Its output ended with:\n" : "", outcome.tail);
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

/* Notes all that the folder holds, or else removes whatever was not noted. */
static bool walk_files(struct arena *arena, const char *folder, struct table *noted, bool removes,
                       struct error *err)
{
    struct words names;
    if (!folder_list(arena, folder, &names.items, &names.count, err))
        return false;
    for (size_t i = 0, number; i < names.count; i++) {
        const char *path = file_join(arena, folder, names.items[i]);
        if (text_equal(names.items[i], CONFIG_OWN_FOLDER))
            continue;
        if (!removes)
            table_intern(arena, noted, path, strlen(path));
        if (!table_find(noted, path, strlen(path), &number))
            folder_remove(path);
        else if (!file_is_link(path) && file_kind(path) == FILE_FOLDER &&
                 !walk_files(arena, path, noted, removes, err))
            return false;
    }
    return true;
}

struct recipe {
    struct arena *arena;
    const struct config_variant *variant;
    const char *folder, *checkout;
    struct wrapped_build wrapped; /* of the last step, if the variant has `with` */
};

static bool compile_stage(struct recipe *recipe, enum profile_stage stage, struct error *err)
{
    struct arena *arena = recipe->arena;
    const struct config_variant *variant = recipe->variant;
    struct wrapped_build *wrapped = &recipe->wrapped;
    if (!variant->with)
        return compile(arena, variant,
                       stage == PROFILE_GENERATE ? variant->instrument : variant->build,
                       (struct words){ 0 }, recipe->folder, err);
    return wrappers_make(arena, variant, stage, recipe->folder, wrapped, err) &&
           compile(arena, variant, wrapped->command, wrapped->environment, recipe->folder, err) &&
           wrappers_check_used(arena, wrapped, err);
}

static bool train_all(const struct recipe *recipe, struct error *err)
{
    const struct config_variant *variant = recipe->variant;
    for (size_t i = 0; i < variant->training_count; i++)
        if (!train(recipe->arena, variant, &variant->training[i], recipe->folder, recipe->checkout,
                   err))
            return false;
    return true;
}

/* The build's own tools leave counts too, which are dropped. Afterwards the folder is as it was:
 * no build system would see that the flags have changed, and gcc needs the same paths again. */
static bool train_unedited(struct recipe *recipe, const char *profile, struct error *err)
{
    struct arena *arena = recipe->arena;
    struct table sources = { 0 };
    if (!walk_files(arena, recipe->folder, &sources, false, err) ||
        !compile_stage(recipe, PROFILE_GENERATE, err))
        return false;
    folder_remove(profile);
    const struct launch merge = {
        .shell = wrappers_merge_command(arena, &recipe->wrapped, recipe->folder),
    };
    return folder_make(profile, err) && train_all(recipe, err) &&
           (!merge.shell ||
            run_step(arena, &merge, recipe->variant->build_timeout_s, ERR_MEASUREMENT, err)) &&
           profile_files(arena, profile, &(struct words){ 0 }, err) &&
           walk_files(arena, recipe->folder, &sources, true, err);
}

static bool build_with_profile(struct recipe *recipe, struct error *err)
{
    const char *profile =
        file_from_folder(recipe->arena, recipe->folder, recipe->variant->stated.profile);
    if (!(recipe->variant->with
              ? train_unedited(recipe, profile, err)
              : compile_stage(recipe, PROFILE_GENERATE, err) && train_all(recipe, err)))
        return false;
    double trained = clock_unix_seconds();
    clock_sleep(FILE_TIME_STEP_S);
    return compile_stage(recipe, PROFILE_USE, err) &&
           profile_check_read(recipe->arena, profile, trained, err);
}

bool build_in_folder(const struct config_variant *variant, const char *folder, const char *checkout,
                     struct period *period, struct error *err)
{
    struct arena arena = { 0 };
    struct recipe recipe = { &arena, variant, folder, .checkout = checkout };
    period->from = clock_unix_seconds();
    bool ok = variant->training_count ? build_with_profile(&recipe, err)
                                      : compile_stage(&recipe, PROFILE_NONE, err);
    period->until = clock_unix_seconds();
    arena_free(&arena);
    return ok || fail_within(err, "the build of variant \"%s\" failed", variant->name);
}
