/* Which build to ship. A profile flatters what it was trained on, so other benchmarks count first.
 */
#include "core/builds/parts.h"

#include "core/base/text.h"

/* A variant over the benchmarks that it was not trained on, or else over all. */
struct gain {
    const struct table_variant *variant;
    struct words benchmarks;
    struct interval percent; /* the means of theirs */
    bool is_trained, is_safe;
};

static struct gain gain_of(struct arena *arena, const struct builds_table *table,
                           const struct table_variant *variant, bool where_trained)
{
    struct gain gain = { variant, .is_trained = where_trained, .is_safe = true };
    for (size_t i = 0; i < table->benchmark_count; i++) {
        const struct variant_row *row = benchmark_row(&table->benchmarks[i], variant->name);
        gain.is_safe &= row && row->change.percent.high < table->benchmarks[i].threshold_pct;
        if (!row || (row->trained == KNOWN_TRUE) != where_trained)
            continue;
        words_add(arena, &gain.benchmarks, table->benchmarks[i].name);
        gain.percent.change += row->change.percent.change;
        gain.percent.low += row->change.percent.low;
        gain.percent.high += row->change.percent.high;
    }
    double count = (double)gain.benchmarks.count;
    gain.percent = (struct interval){ gain.percent.change / count, gain.percent.low / count,
                                      gain.percent.high / count };
    return gain;
}

/* As a sentence, or "". Without the reference's flags, only those of LTO and PGO are sure to be
 * new. */
static const char *flags_advice(struct arena *arena, const struct build *reference,
                                const struct build *build)
{
    struct words own = text_split(arena, build->flags ? build->flags : "", " "), added = { 0 };
    struct words usual = text_split(arena, reference->flags ? reference->flags : "", " ");
    for (size_t i = 0; i < own.count; i++)
        if (reference->flags ? !words_have(usual, own.items[i])
                             : text_starts_with(own.items[i], "-flto") ||
                                   text_starts_with(own.items[i], "-fprofile-use") ||
                                   text_equal(own.items[i], "-fprofile-partial-training"))
            words_add(arena, &added, own.items[i]);
    return added.count ? arena_printf(arena, " Its flags add %s.", text_join(arena, added, " "))
                       : "";
}

const char *table_advice(struct arena *arena, const struct builds_table *table)
{
    struct gain best = { 0 };
    for (size_t i = 1; i < table->variant_count; i++) {
        const struct table_variant *variant = &table->variants[i];
        struct gain gain = gain_of(arena, table, variant, false);
        if (gain.benchmarks.count == 0)
            gain = gain_of(arena, table, variant, true);
        if (variant->status == BUILD_FASTER && gain.is_safe && gain.percent.high < 0 &&
            (!best.variant || gain.percent.change < best.percent.change))
            best = gain;
    }
    if (!best.variant)
        return arena_printf(arena,
                            "Keep %s. No other build is clearly faster, beyond what it was trained "
                            "on, and shown to be no slower anywhere.",
                            table->reference);

    const char *training =
        best.variant->build.pgo == KNOWN_TRUE && best.variant->build.training.benchmarks.count
            ? ", which it was not trained on"
            : "";
    return arena_printf(
        arena, "Ship %s. It takes %.1f%% less time, between %.1f%% and %.1f%%, on %s%s.%s",
        best.variant->name, -best.percent.change, -best.percent.high, -best.percent.low,
        text_list(arena, best.benchmarks),
        best.is_trained ? "; that is an upper bound, since it was trained there" : training,
        flags_advice(arena, &table->variants->build, &best.variant->build));
}
