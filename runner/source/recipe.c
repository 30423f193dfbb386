#include "runner/source/recipe.h"

#include "runner/os/system.h"
#include "runner/source/steps.h"

static bool build_program(const struct recipe *recipe, struct error *err)
{
    if (recipe->variant->with & WITH_PGO)
        return pgo_build(recipe, err);
    if (!recipe->variant->instrument)
        return step_build(recipe, PROFILE_NONE, err);
    return step_build(recipe, PROFILE_GENERATE, err) && step_train(recipe, err) &&
           step_build_with_profile(recipe, err);
}

bool build_in_folder(const struct config_variant *variant, struct build_place place,
                     struct period *period, struct error *err)
{
    struct arena arena = { 0 };
    const struct recipe recipe = { &arena, variant, place };
    bool bolts = variant->with & WITH_BOLT;
    period->from = clock_unix_seconds();
    bool ok = (!bolts || bolt_check_installed(&arena, err)) && build_program(&recipe, err) &&
              (!bolts || bolt_rewrite(&recipe, err));
    period->until = clock_unix_seconds();
    arena_free(&arena);
    return ok || fail_within(err, "the build of variant \"%s\" failed", variant->name);
}
