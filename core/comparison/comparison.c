#include "core/comparison/comparison.h"

#include "core/base/text.h"

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_IMPROVEMENT] = "improvement",   [VERDICT_PASS] = "pass",
    [VERDICT_INCONCLUSIVE] = "inconclusive", [VERDICT_NO_BASELINE] = "no_baseline",
    [VERDICT_INCOMPARABLE] = "incomparable", [VERDICT_REGRESSION] = "regression",
};

const char *const metric_names[METRIC_COUNT] = {
    "typical", "mean",     "hitches",     "cpu",         "work",
    "threads", "filtered", "with_delays", "with_warmup", "with_shutdown",
};

const struct comparison *comparison_section(const struct comparison *comparison, const char *name)
{
    for (size_t i = 0; name && i < comparison->section_count; i++)
        if (text_equal(comparison->sections[i].section, name))
            return &comparison->sections[i];
    return comparison;
}

const struct comparison *comparison_deciding(const struct comparison *comparison)
{
    return comparison_section(comparison, comparison->decision.section);
}

enum verdict decision_enforced(const struct decision *decision)
{
    return decision->report_only ? VERDICT_PASS : decision->verdict;
}

bool verdict_is_undecided(enum verdict verdict)
{
    return verdict > VERDICT_PASS && verdict < VERDICT_REGRESSION;
}

const char *block_name_text(struct arena *arena, struct block_name name)
{
    if (!name.thread || !name.path || text_equal(name.thread, MAIN_THREAD))
        return name.path;
    return arena_printf(arena, "%s:%s", name.thread, name.path);
}
