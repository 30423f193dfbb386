#include "runner/builds/plan.h"

#include "core/base/text.h"
#include "runner/config/training.h"
#include "runner/console/console.h"

static bool is_chosen(struct words patterns, const char *name)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (text_matches(patterns.items[i], name))
            return true;
    return patterns.count == 0;
}

static void add_variant(struct builds_plan *plan, const struct config_variant *chosen)
{
    struct config_variant *variant = &plan->config.variants[chosen - plan->config.variants];
    for (size_t i = 0; i < plan->variant_count; i++)
        if (plan->variants[i] == variant)
            return;
    *arena_push(plan->arena, plan->variants, plan->variant_count) = variant;
}

/* A pattern that matches nothing is looked up as a name, which fails and says what there is. */
static bool add_matching_variants(struct builds_plan *plan, const char *pattern, struct error *err)
{
    const struct config *config = &plan->config;
    bool found = false;
    for (size_t i = 0; i < config->variant_count; i++) {
        if (text_matches(pattern, config->variants[i].name)) {
            add_variant(plan, &config->variants[i]);
            found = true;
        }
    }
    return found || config_find_variant(config, pattern, err);
}

const struct config_variant *plan_trained_variant(const struct builds_plan *plan, const char *name,
                                                  struct error *err)
{
    const struct config *config = &plan->config;
    const struct config_variant *found = NULL;
    struct words names = { 0 };
    if (name && !config_find_variant(config, name, err))
        return NULL;
    for (size_t i = 0; i < config->variant_count; i++) {
        const struct config_variant *variant = &config->variants[i];
        if ((variant->with & WITH_PGO || variant->instrument) &&
            (!name || text_equal(variant->name, name))) {
            found = variant;
            words_add(plan->arena, &names, variant->name);
        }
    }
    if (names.count > 1)
        error_set(err, ERR_USAGE, "%s each have a profile; choose one with --variant",
                  text_list(plan->arena, names));
    else if (!found)
        error_set(err, ERR_INPUT,
                  "framegate trains only a variant that has \"with: pgo\" or \"instrument\"");
    return names.count == 1 ? found : NULL;
}

/* The variant with its earlier profile, and then with a fresh one. */
static bool choose_both_profiles(struct builds_plan *plan, struct error *err)
{
    struct words named = plan->choice.variants;
    const struct config_variant *variant =
        plan_trained_variant(plan, named.count ? *named.items : NULL, err);
    if (!variant)
        return false;
    if (!(variant->with & WITH_PGO))
        return fail(
            err, ERR_INPUT,
            "variant \"%s\" has its own recipe, which cannot be given another profile; that "
            "takes \"with: pgo\"",
            variant->name);
    struct config_variant fresh = training_afresh(plan->arena, *variant);
    fresh.wants_stored_profile = false;
    add_variant(plan, variant);
    plan->variants[0]->wants_stored_profile = !variant->given_profile;
    *arena_push(plan->arena, plan->variants, plan->variant_count) =
        arena_copy(plan->arena, &fresh, sizeof fresh);
    return true;
}

static bool choose_variants(struct builds_plan *plan, struct error *err)
{
    const struct builds_choice *choice = &plan->choice;
    if (choice->checks_profile)
        return choose_both_profiles(plan, err);
    if (choice->reference) {
        const struct config_variant *reference =
            config_find_variant(&plan->config, choice->reference, err);
        if (!reference)
            return false;
        add_variant(plan, reference);
    }
    for (size_t i = 0; i < MAX(choice->variants.count, 1); i++)
        if (!add_matching_variants(plan, choice->variants.count ? choice->variants.items[i] : "*",
                                   err))
            return false;
    return plan->variant_count > 1 ||
           fail(err, ERR_USAGE,
                "there is only the variant \"%s\" to compare; choose at least two of those under "
                "\"variants\" in " CONFIG_FILE,
                plan->variants[0]->name);
}

static bool check_benchmark_pattern(const struct config *config, const char *pattern,
                                    struct error *err)
{
    for (size_t i = 0; i < config->benchmark_count; i++)
        if (text_matches(pattern, config->benchmarks[i].name))
            return true;
    return config_find_benchmark(config, pattern, err);
}

static void add_pairs(struct builds_plan *plan, const struct config_benchmark *benchmark)
{
    const char *reference = plan->variants[0]->name;
    if (!words_have(benchmark->variants, reference)) {
        console_warn("benchmark \"%s\" is left out, since it does not run in the reference, \"%s\"",
                     benchmark->name, reference);
        return;
    }
    for (size_t i = 1; i < plan->variant_count; i++)
        if (words_have(benchmark->variants, plan->variants[i]->name))
            *arena_push(plan->arena, plan->pairs, plan->pair_count) =
                (struct planned_pair){ benchmark, plan->variants[i] };
}

static bool choose_pairs(struct builds_plan *plan, struct error *err)
{
    const struct config *config = &plan->config;
    struct words patterns = plan->choice.benchmarks;
    for (size_t i = 0; i < patterns.count; i++)
        if (!check_benchmark_pattern(config, patterns.items[i], err))
            return false;
    for (size_t i = 0; i < config->benchmark_count; i++)
        if (is_chosen(patterns, config->benchmarks[i].name))
            add_pairs(plan, &config->benchmarks[i]);

    if (plan->pair_count > BUILDS_MAX_PAIRS)
        return fail(err, ERR_LIMIT,
                    "that makes %zu comparisons, and the limit is %d; choose with --variant and "
                    "--benchmark",
                    plan->pair_count, BUILDS_MAX_PAIRS);
    return plan->pair_count > 0 ||
           fail(err, ERR_USAGE, "no chosen benchmark runs both in \"%s\" and in another variant",
                plan->variants[0]->name);
}

bool plan_open(struct arena *arena, struct builds_plan *plan, struct error *err)
{
    *plan = (struct builds_plan){ arena, .origin = { config_find(arena, err),
                                                     .progress = console_progress } };
    if (!plan->origin.folder || !config_load(arena, plan->origin.folder, &plan->config, err))
        return false;
    if (git_open(arena, plan->origin.folder, &plan->git, &(struct error){ 0 }))
        plan->origin.git = &plan->git;
    return training_add_usual_variants(arena, &plan->config, err);
}

bool plan_make(struct arena *arena, const struct builds_choice *choice, struct builds_plan *plan,
               struct error *err)
{
    if (!plan_open(arena, plan, err))
        return false;
    plan->choice = *choice;
    return choose_variants(plan, err) && choose_pairs(plan, err);
}

const char *plan_name_of(const struct builds_plan *plan, const struct config_variant *variant)
{
    return plan->choice.checks_profile && variant != plan->variants[0]
               ? arena_printf(plan->arena, "%s-retrained", variant->name)
               : variant->name;
}

struct words plan_differing_outputs(struct arena *arena, const struct config *config)
{
    struct words names = { 0 };
    for (size_t i = 0; i < config->variant_count; i++)
        if (config->variants[i].output_may_differ)
            words_add(arena, &names, config->variants[i].name);
    return names;
}
