#include "runner/builds/plan.h"

#include "core/base/text.h"
#include "runner/console/console.h"

static bool is_chosen(struct words patterns, const char *name)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (text_matches(patterns.items[i], name))
            return true;
    return patterns.count == 0;
}

static void add_variant(struct builds_plan *plan, const struct config_variant *variant)
{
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

static bool choose_variants(struct builds_plan *plan, struct error *err)
{
    const struct builds_choice *choice = &plan->choice;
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

bool plan_make(struct arena *arena, const struct builds_choice *choice, struct builds_plan *plan,
               struct error *err)
{
    *plan = (struct builds_plan){ arena, *choice, .origin.folder = config_find(arena, err) };
    struct config *config = &plan->config;
    if (!plan->origin.folder || !config_load(arena, plan->origin.folder, config, err))
        return false;
    const struct config_variant *only = config->variants;
    if (!config->variants_are_given && only->build && !only->with && !only->stated.profile)
        config_add_usual_variants(arena, config);
    return choose_variants(plan, err) && choose_pairs(plan, err);
}
