/* Which build to ship. A profile flatters what it was trained on, so other benchmarks count first.
 */
#include "core/builds/parts.h"

#include "core/base/text.h"

struct gain table_gain(struct arena *arena, const struct builds_table *table, const char *variant,
                       bool where_trained)
{
    struct gain gain = { 0 };
    for (size_t i = 0; i < table->benchmark_count; i++) {
        const struct variant_row *row = benchmark_row(&table->benchmarks[i], variant);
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

const char *gain_words(struct arena *arena, struct gain gain)
{
    return arena_printf(arena, "%.1f%% less time, between %.1f%% and %.1f%%, on %s",
                        -gain.percent.change, -gain.percent.high, -gain.percent.low,
                        text_list(arena, gain.benchmarks));
}

static bool is_nowhere_slower(const struct builds_table *table, const char *variant)
{
    for (size_t i = 0; i < table->benchmark_count; i++) {
        const struct variant_row *row = benchmark_row(&table->benchmarks[i], variant);
        if (!row || !(row->change.percent.high < table->benchmarks[i].threshold_pct))
            return false;
    }
    return true;
}

/* gcc records these for its LTO step, although nobody gave them. */
static const char *const added_by_gcc[] = { "-fno-openmp", "-fno-openacc", "-fcf-protection=none",
                                            "-fPIC",       "-fPIE",        "-fno-pie" };

/* As a sentence, or "". Without the reference's flags, only those of LTO and PGO are sure to be
 * new. */
static const char *flags_advice(struct arena *arena, const struct build *reference,
                                const struct build *build)
{
    struct words own = text_split(arena, build->flags ? build->flags : "", " "), added = { 0 };
    struct words usual = text_split(arena, reference->flags ? reference->flags : "", " ");
    for (size_t i = 0; build->lto == KNOWN_TRUE && i < COUNT(added_by_gcc); i++)
        words_add(arena, &usual, added_by_gcc[i]);
    struct words patterns =
        text_split(arena,
                   reference->flags ? "*"
                                    : "-flto* -fprofile-use* -fprofile-partial-training /GL /LTCG "
                                      "/USEPROFILE",
                   " ");
    for (size_t i = 0; i < own.count; i++)
        for (size_t j = 0; j < patterns.count; j++)
            if (text_matches(patterns.items[j], own.items[i]) && !words_have(usual, own.items[i]))
                words_add(arena, &added, own.items[i]);
    return added.count ? arena_printf(arena, " Its flags add %s.", text_join(arena, added, " "))
                       : "";
}

const char *table_advice(struct arena *arena, const struct builds_table *table)
{
    const struct table_variant *best = NULL;
    struct gain best_gain = { 0 };
    bool best_is_flattered = false;
    for (size_t i = 1; i < table->variant_count; i++) {
        const struct table_variant *variant = &table->variants[i];
        struct gain gain = table_gain(arena, table, variant->name, false);
        bool is_flattered = gain.benchmarks.count == 0;
        if (is_flattered)
            gain = table_gain(arena, table, variant->name, true);
        if (variant->status == BUILD_FASTER && is_nowhere_slower(table, variant->name) &&
            gain.percent.high < 0 && (!best || gain.percent.change < best_gain.percent.change)) {
            best = variant;
            best_gain = gain;
            best_is_flattered = is_flattered;
        }
    }
    if (!best)
        return arena_printf(arena,
                            "Keep %s. No other build is clearly faster, beyond what it was trained "
                            "on, and shown to be no slower anywhere.",
                            table->reference);

    const char *training = "";
    if (best->build.training.benchmarks.count)
        training = best_is_flattered ? "; that is an upper bound, since it was trained there"
                                     : ", which it was not trained on";
    return arena_printf(arena, "Ship %s. It takes %s%s.%s", best->name,
                        gain_words(arena, best_gain), training,
                        flags_advice(arena, &table->variants->build, &best->build));
}
