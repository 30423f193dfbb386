#include "runner/ci/profiles.h"

#include "core/base/text.h"
#include "runner/builds/profiles.h"
#include "runner/source/settings.h"

static void give(struct ci *ci, struct config_variant *variant, const char *commit, bool edited,
                 struct earlier_profile profile)
{
    profiles_set_age(ci->origin.git, commit, edited, &profile);
    *variant = training_with(ci->cli->arena, *variant, &profile);
}

void profiles_choose(struct ci *ci, struct profiled_sides *sides)
{
    struct arena *arena = ci->cli->arena;
    const struct revisions *revisions = &ci->revisions;
    struct config_variant *base = &sides->base, *head = &sides->head;
    if (!(base->with & head->with & WITH_PGO))
        return;

    /* An earlier profile says nothing of another way to build or to train. */
    const struct config_variant fresh[] = { training_afresh(arena, *base),
                                            training_afresh(arena, *head) };
    bool alike =
        text_equal(settings_describe(arena, &fresh[0]), settings_describe(arena, &fresh[1]));
    if (alike && base->given_profile && head->given_profile)
        return;
    *base = fresh[0];
    *head = fresh[1];
    if (!alike || !base->wants_stored_profile || !head->wants_stored_profile ||
        ci->options.backfills)
        return;

    /* A job that uploads nothing, as on a developer's machine, can still read. */
    struct earlier_profile profile;
    struct error why;
    const char *commit = revisions->base ? revisions->base : revisions->commit;
    if (!profiles_fetch_for_build(arena, base, ci->origin.git, commit, &sides->downloads, &profile,
                                  &why)) {
        caveats_add(arena, &ci->job.caveats, CAVEAT_RETRAINED,
                    "Variant \"%s\" was trained here, for want of a stored profile: %s.",
                    base->name, why.message);
        return;
    }
    give(ci, head, revisions->commit, revisions->dirty, profile);
    if (revisions->base)
        give(ci, base, revisions->base, false, profile);
}

static bool has_earlier_profile(const struct job_entry *entry)
{
    const struct comparison *comparison = entry->comparison;
    for (size_t i = 0; comparison && i < comparison->caveats.count; i++)
        if (caveat_of(&comparison->caveats.items[i]) == CAVEAT_NOT_RETRAINED)
            return true;
    return false;
}

bool profile_is_replaced(const struct config_variant *variant, const struct build *base,
                         const struct build *head)
{
    return variant->given_profile && !variant->given_sha256 &&
           !text_equal(base->profile_sha256, head->profile_sha256);
}

/* A gain is no safer than a loss: head may have dropped counts that did harm, or got some back, and
 * that could hide a slowdown. */
bool profiles_need_training(const struct config_variant *variant, const struct job_entry *entry)
{
    const struct comparison *comparison = entry->comparison;
    if (!comparison)
        return false;
    bool passed = comparison->decision.verdict <= VERDICT_PASS;
    if (entry->against == AGAINST_BASE &&
        profile_is_replaced(variant, &comparison->base.build, &comparison->head.build))
        return passed;
    bool gained = comparison->frame.percent.high < 0;
    for (size_t i = 0; i < comparison->section_count; i++)
        gained |= comparison->sections[i].frame.percent.high < 0;
    return has_earlier_profile(entry) && (!passed || gained);
}

/* It goes by the file too, since a variant may be measured by another job of a matrix. */
static bool gates(const struct ci *ci, const char *benchmark, const char *name)
{
    const struct config_variant *variant = config_find_variant(&ci->gate, name, NULL);
    bool measured = false;
    for (size_t i = 0; i < ci->job.entry_count; i++) {
        const struct job_entry *entry = &ci->job.entries[i];
        if (!text_equal(entry->benchmark, benchmark) || !text_equal(entry->variant, name))
            continue;
        measured = true;
        if (has_earlier_profile(entry) && !(variant->with & WITH_PGO))
            return false;
    }
    return measured || !variant->stated.profile || variant->retrains || variant->with & WITH_PGO;
}

void profiles_excuse(struct ci *ci)
{
    for (size_t i = 0; i < ci->job.entry_count; i++) {
        struct job_entry *entry = &ci->job.entries[i];
        if (!has_earlier_profile(entry) || entry->comparison->decision.verdict <= VERDICT_PASS)
            continue;
        struct words variants = config_find_benchmark(&ci->gate, entry->benchmark, NULL)->variants;
        struct comparison *excused =
            arena_copy(ci->cli->arena, entry->comparison, sizeof *entry->comparison);
        for (size_t j = 0; j < variants.count; j++)
            excused->decision.report_only |= !text_equal(variants.items[j], entry->variant) &&
                                             gates(ci, entry->benchmark, variants.items[j]);
        entry->comparison = excused;
    }
}
