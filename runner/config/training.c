#include "runner/config/training.h"

#include "core/base/text.h"
#include "core/run/submission.h"

static bool read_with(struct config_variant *variant, struct error *err)
{
    static const char *const names[] = { "lto", "pgo", "bolt" }; /* in the order of their bits */
    for (size_t i = 0; i < variant->with_names.count; i++) {
        size_t bit = 0;
        while (bit < COUNT(names) && !text_equal(variant->with_names.items[i], names[bit]))
            bit++;
        if (bit == COUNT(names))
            return fail(err, ERR_INPUT, "\"with\" takes lto, pgo and bolt; found \"%.200s\"",
                        variant->with_names.items[i]);
        variant->with |= 1U << bit;
    }
    if (variant->with && (!variant->build || variant->instrument))
        return fail(err, ERR_INPUT, "\"with\" needs \"build\", and cannot go with \"instrument\"");
    if (text_equal(variant->stated.profile, CONFIG_PROFILE_IN_COLLECTOR) &&
        !(variant->with & WITH_PGO))
        return fail(err, ERR_INPUT,
                    "\"profile: " CONFIG_PROFILE_IN_COLLECTOR "\" needs \"with: pgo\"");
    if (variant->with & WITH_BOLT && variant->binaries.count != 1)
        return fail(err, ERR_INPUT, "\"with: bolt\" needs one \"binary\", which it rewrites");
    return true;
}

/* Without `trained_on`, every other benchmark trains, so that the rest show what the profile does
 * for other content. */
static bool choose_benchmarks(struct arena *arena, const struct config *config,
                              struct config_variant *variant, struct error *err)
{
    struct words named = variant->stated.profile_benchmarks;
    struct config_benchmark *training = NULL;
    for (size_t i = 0; i < named.count; i++) {
        const struct config_benchmark *benchmark =
            config_find_benchmark(config, named.items[i], err);
        if (!benchmark)
            return fail_within(err, "\"trained_on\"");
        *arena_push(arena, training, variant->training_count) = *benchmark;
    }
    for (size_t i = 0, own = 0; named.count == 0 && i < config->benchmark_count; i++)
        if (words_have(config->benchmarks[i].variants, variant->name) && own++ % 2 == 0)
            *arena_push(arena, training, variant->training_count) = config->benchmarks[i];
    variant->training = training;
    return variant->training_count > 0 ||
           fail(err, ERR_INPUT, "no benchmark runs in this variant, so it needs \"trained_on\"");
}

static struct words training_names(struct arena *arena, const struct config_variant *variant)
{
    struct words names = { 0 };
    for (size_t i = 0; i < variant->training_count; i++)
        words_add(arena, &names, variant->training[i].name);
    return names;
}

struct config_variant training_afresh(struct arena *arena, struct config_variant variant)
{
    variant.retrains = true;
    variant.given_profile = variant.given_sha256 = NULL;
    variant.stated.profile = CONFIG_OWN_PROFILE;
    variant.stated.profile_age = "0";
    variant.stated.profile_commit = NULL;
    variant.stated.profile_benchmarks = training_names(arena, &variant);
    return variant;
}

struct config_variant training_with(struct arena *arena, struct config_variant variant,
                                    const struct earlier_profile *profile)
{
    const struct training *training = &profile->training;
    variant.retrains = false;
    variant.given_profile = profile->folder;
    variant.given_sha256 = profile->sha256;
    variant.stated.profile_age =
        training->has_age ? arena_printf(arena, "%zu", training->age_commits) : NULL;
    variant.stated.profile_commit = training->commit;
    variant.stated.profile_benchmarks = training->benchmarks;
    return variant;
}

static void choose_profile(struct arena *arena, struct config_variant *variant)
{
    const char *profile = variant->stated.profile;
    variant->wants_stored_profile = text_equal(profile, CONFIG_PROFILE_IN_COLLECTOR);
    if (!profile || variant->wants_stored_profile) {
        *variant = training_afresh(arena, *variant);
        return;
    }
    variant->retrains = false;
    variant->given_profile = profile;
    variant->stated.profile = CONFIG_OWN_PROFILE;
}

bool training_plan(struct arena *arena, const struct config *config, struct config_variant *variant,
                   struct error *err)
{
    struct words named = variant->stated.profile_benchmarks;
    if (!read_with(variant, err))
        return false;
    if (variant->instrument && (!variant->build || !variant->stated.profile || named.count == 0))
        return fail(err, ERR_INPUT,
                    "\"instrument\" needs \"trained_on\", \"build\" and \"profile\"");

    if ((variant->instrument || variant->with & (WITH_PGO | WITH_BOLT)) &&
        !choose_benchmarks(arena, config, variant, err))
        return false;

    variant->retrains |= variant->instrument != NULL;
    if (variant->with & WITH_PGO)
        choose_profile(arena, variant);
    else if (variant->with & WITH_BOLT)
        variant->stated.profile_benchmarks = training_names(arena, variant);
    if (variant->retrains)
        variant->stated.profile_age = "0";
    return true;
}

bool training_add_usual_variants(struct arena *arena, struct config *config, struct error *err)
{
    static const char *names[] = { DEFAULT_NAME, "lto", "pgo" };
    static const unsigned additions[] = { WITH_RECORDED_FLAGS, WITH_LTO, WITH_LTO | WITH_PGO };
    const struct config_variant plain = *config->variants;
    if (config->variants_are_given || !plain.build || plain.with || plain.stated.profile)
        return true;

    for (size_t i = 0; i < config->benchmark_count; i++)
        config->benchmarks[i].variants = (struct words){ names, COUNT(names) };
    config->variants = arena_array(arena, struct config_variant, COUNT(names));
    config->variant_count = COUNT(names);
    for (size_t i = 0; i < COUNT(names); i++) {
        struct config_variant *variant = &config->variants[i];
        *variant = plain;
        variant->name = names[i];
        variant->with = additions[i];
        if (!(variant->with & WITH_PGO))
            variant->stated.profile_benchmarks = (struct words){ 0 };
        if (!training_plan(arena, config, variant, err))
            return false;
    }
    return true;
}
