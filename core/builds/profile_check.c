/* Whether to retrain: the reference has the stored profile, and the other variant a fresh one. */
#include "core/builds/parts.h"

#include "core/base/text.h"

static const char *age_words(struct arena *arena, const struct training *training)
{
    size_t age = training->age_commits;
    return training->has_age
               ? arena_printf(arena, ", which is %zu commit%s old,", age, text_plural(age))
               : "";
}

/* What retraining gains on each benchmark where it gains enough to matter. */
static struct words gains_of(struct arena *arena, const struct builds_table *table)
{
    struct words gains = { 0 };
    for (size_t i = 0; i < table->benchmark_count; i++) {
        struct table_benchmark *benchmark = &table->benchmarks[i];
        const struct variant_change *change = &benchmark->rows[1].change;
        if (change->status == BUILD_FASTER)
            words_add(arena, &gains,
                      gain_words(arena, (struct gain){ { &benchmark->name, 1 }, change->percent }));
    }
    return gains;
}

static bool rules_out_a_gain(const struct builds_table *table)
{
    for (size_t i = 0; i < table->benchmark_count; i++) {
        const struct table_benchmark *benchmark = &table->benchmarks[i];
        const struct variant_change *change = &benchmark->rows[1].change;
        if (change->status == BUILD_INCOMPARABLE ||
            !(change->percent.low > -benchmark->threshold_pct))
            return false;
    }
    return true;
}

bool builds_profile_is_stale(const struct builds_table *table)
{
    return table->checks_profile && table->variant_count > 1 &&
           (table->variants[1].status == BUILD_FASTER || table->variants[1].status == BUILD_MIXED);
}

void table_judge_profile(struct arena *arena, struct builds_table *table)
{
    const char *subject = arena_printf(arena, "The profile of %s%s", table->reference,
                                       age_words(arena, &table->variants->build.training));
    struct words gains = gains_of(arena, table);
    if (gains.count) {
        table->summary = arena_printf(arena, "%s is stale. A fresh one takes %s.", subject,
                                      text_join(arena, gains, "; and "));
        table->advice = table->variants[1].status == BUILD_MIXED
                            ? "A fresh one is slower elsewhere, so train on more benchmarks."
                            : "Replace it with `framegate profile train`.";
    } else if (rules_out_a_gain(table)) {
        table->summary = arena_printf(
            arena, "%s is still good: a fresh one gains less than the threshold.", subject);
        table->advice = "Keep it.";
    } else {
        table->summary = arena_printf(arena, "%s may be stale: these runs cannot tell.", subject);
        table->advice = "Measure for longer, with --max-time.";
    }
}
