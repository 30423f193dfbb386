/* All variants must exist at once, so each has its own tree, or else none may write another's
 * files. */
#include "runner/builds/plan.h"

#include "core/base/text.h"
#include "runner/builds/profiles.h"
#include "runner/console/console.h"
#include "runner/os/files.h"
#include "runner/source/checkout.h"

#define ADVICE "give each variant a folder of its own, such as build/$" CONFIG_VARIANT_VARIABLE

/* NULL if they name none in common. */
static const char *shared_binary(const struct config_variant *a, const struct config_variant *b)
{
    for (size_t i = 0; i < a->binaries.count; i++)
        for (size_t j = 0; j < b->binaries.count; j++)
            if (text_equal(a->binaries.items[i], b->binaries.items[j]))
                return a->binaries.items[i];
    return NULL;
}

static bool check_apart(const struct builds_plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->variant_count; i++) {
        for (size_t j = 0; j < i; j++) {
            const struct config_variant *first = plan->variants[j];
            const struct config_variant *second = plan->variants[i];
            const char *binary = shared_binary(first, second);
            if (binary && (first->build || second->build))
                return fail(err, ERR_INPUT, "variants \"%s\" and \"%s\" both build %s; " ADVICE,
                            first->name, second->name, binary);
        }
    }
    return true;
}

bool plan_builds_apart(const struct builds_plan *plan)
{
    for (size_t i = 0; i < plan->variant_count; i++)
        if (plan->variants[i]->with)
            return true;
    return plan->origin.git && !check_apart(plan, &(struct error){ 0 });
}

static const char *stamp_of(const struct builds_plan *plan, const struct config_variant *variant)
{
    struct buffer stamps = { 0 };
    for (size_t i = 0; i < variant->binaries.count; i++) {
        const char *path = file_join(plan->arena, plan->origin.folder, variant->binaries.items[i]);
        const char *stamp = file_stamp(plan->arena, path);
        buffer_printf(&stamps, "%s\n", stamp ? stamp : "");
    }
    return buffer_finish(&stamps, plan->arena);
}

/* A folder that holds what was built under other settings is left alone. */
static bool build_variant(const struct builds_plan *plan, const struct config_variant *variant,
                          bool apart, struct built *built, struct error *err)
{
    if (!apart || !variant->build) {
        if (checkout_build(plan->arena, &plan->origin, variant, built, err))
            return true;
        if (err->kind != ERR_CONFLICT || !plan->origin.git)
            return err->kind == ERR_CONFLICT && checkout_advise(err);
        console_note(
            arena_printf(plan->arena, "%s is built apart: %s.", variant->name, err->message));
    }
    return checkout_build_apart(plan->arena, &plan->origin, &plan->config, variant, built, err);
}

static bool fetch_profile(struct builds_plan *plan, struct config_variant *variant,
                          struct error *err)
{
    const struct git *git = plan->origin.git;
    struct earlier_profile profile;
    bool edited;
    if (!profiles_fetch_for_build(plan->arena, variant, git, "HEAD", &plan->downloads, &profile,
                                  err) ||
        !git_differs_from(git, "HEAD", &edited, err))
        return false;
    profiles_set_age(git, "HEAD", edited, &profile);
    *variant = training_with(plan->arena, *variant, &profile);
    return true;
}

bool plan_fetch_profiles(struct builds_plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->variant_count; i++)
        if (plan->variants[i]->wants_stored_profile && !fetch_profile(plan, plan->variants[i], err))
            return err->kind == ERR_NOT_FOUND
                       ? fail(err, err->kind, "%s; `framegate profile train` stores one",
                              err->message)
                       : fail_within(err, "the stored profile of \"%s\"", plan->variants[i]->name);
    return true;
}

bool plan_build(struct builds_plan *plan, struct error *err)
{
    bool apart = plan_builds_apart(plan);
    plan->built = arena_array(plan->arena, struct built, plan->variant_count);
    if (!apart && !check_apart(plan, err))
        return false;

    const char **stamps = arena_array(plan->arena, const char *, plan->variant_count);
    for (size_t i = 0; i < plan->variant_count; i++) {
        const struct config_variant *variant = plan->variants[i];
        struct built *built = &plan->built[i];
        console_progress("building %s", plan_name_of(plan, variant));
        if (!build_variant(plan, variant, apart, built, err))
            return false;
        if (variant->build && built->period.until > 0)
            *arena_push(plan->arena, plan->times, plan->time_count) =
                (struct build_time){ plan_name_of(plan, variant),
                                     built->period.until - built->period.from };

        stamps[i] = stamp_of(plan, variant);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (!text_equal(stamps[earlier], stamp_of(plan, plan->variants[earlier])))
                return fail(err, ERR_INPUT,
                            "the build of \"%s\" changed or removed the binary of \"%s\"; " ADVICE,
                            variant->name, plan->variants[earlier]->name);
    }
    return true;
}

void plan_release(struct builds_plan *plan)
{
    for (size_t i = 0; plan->built && i < plan->variant_count; i++)
        built_release(&plan->built[i]);
    if (plan->downloads)
        folder_remove(plan->downloads);
}
