/* What the rows of all benchmarks come to: how each variant did, and which is fastest. */
#include "core/builds/parts.h"

#include "core/base/text.h"

#include <math.h>

/* In words; NULL if there are none. */
static const char *benchmarks_where(struct arena *arena, const struct builds_table *table,
                                    const char *variant, enum build_status status)
{
    struct words names = { 0 };
    for (size_t i = 0; i < table->benchmark_count; i++) {
        const struct variant_row *row = benchmark_row(&table->benchmarks[i], variant);
        if (row && row->change.status == status)
            words_add(arena, &names, table->benchmarks[i].name);
    }
    return names.count ? text_list(arena, names) : NULL;
}

/* Benchmarks that are slower as a whole, and the slower sections of the others; NULL if none. */
static const char *where_slower(struct arena *arena, const struct builds_table *table,
                                const char *variant)
{
    struct words places = { 0 };
    for (const struct table_benchmark *of = table->benchmarks;
         of < table->benchmarks + table->benchmark_count; of++) {
        const struct variant_row *row = benchmark_row(of, variant);
        if (row && row->change.status == BUILD_SLOWER) {
            words_add(arena, &places, of->name);
            continue;
        }
        for (const struct table_block *part = of->sections; part < of->sections + of->section_count;
             part++)
            for (size_t i = 0; i < part->change_count; i++)
                if (text_equal(part->changes[i].name, variant) &&
                    part->changes[i].status == BUILD_SLOWER &&
                    text_equal(part->name.thread, MAIN_THREAD))
                    words_add(
                        arena, &places,
                        arena_printf(arena, "the section %s of %s", part->name.path, of->name));
    }
    return places.count ? text_list(arena, places) : NULL;
}

static const char *where_output_differs(struct arena *arena, const struct builds_table *table,
                                        const char *variant)
{
    struct words names = { 0 };
    for (size_t i = 0; i < table->benchmark_count; i++) {
        const struct variant_row *row = benchmark_row(&table->benchmarks[i], variant);
        if (row && row->output == OUTPUT_OTHER)
            words_add(arena, &names, table->benchmarks[i].name);
    }
    return text_list(arena, names);
}

static void sum_up_variant(struct arena *arena, struct builds_table *table,
                           struct table_variant *variant)
{
    const char *name = variant->name;
    variant->status = BUILD_REFERENCE;
    while (variant->status < BUILD_INCOMPARABLE &&
           !benchmarks_where(arena, table, name, variant->status))
        variant->status++;

    const char *where = benchmarks_where(arena, table, name, variant->status);
    const char *slower = where_slower(arena, table, name);
    if (variant->status == BUILD_INCORRECT) {
        variant->note =
            arena_printf(arena,
                         "%s is incorrect: its output differs from that of %s on %s. If it is "
                         "meant to, give it \"output_may_differ: true\".",
                         name, table->reference, where_output_differs(arena, table, name));
        words_add(arena, &table->incorrect, name);
    } else if (variant->status == BUILD_FASTER && slower) {
        variant->status = BUILD_MIXED;
        variant->note = arena_printf(arena, "%s helps %s but hurts %s.", name, where, slower);
    }
}

static bool competes(const struct builds_table *table, const struct variant_change *change)
{
    return !words_have(table->incorrect, change->name);
}

/* Why no build can be called the benchmark's fastest, as a clause; NULL if one can. */
static const char *gap_in(struct arena *arena, const struct builds_table *table,
                          const struct table_benchmark *benchmark)
{
    for (size_t i = 0; i < table->variant_count; i++) {
        const char *name = table->variants[i].name;
        const struct variant_row *row = benchmark_row(benchmark, name);
        if (!words_have(table->incorrect, name) &&
            (!row || row->change.status == BUILD_INCOMPARABLE))
            return arena_printf(arena, "%s %s on %s", name,
                                row ? "is not comparable" : "was not measured", benchmark->name);
    }
    return NULL;
}

/* Whether every build that could be named fastest had its output checked, everywhere. */
static bool winners_are_checked(const struct builds_table *table)
{
    for (size_t i = 0; i < table->benchmark_count; i++) {
        const struct table_benchmark *benchmark = &table->benchmarks[i];
        for (size_t j = 0; j < benchmark->fastest.count; j++)
            if (benchmark_row(benchmark, benchmark->fastest.items[j])->output != OUTPUT_SAME)
                return false;
    }
    return true;
}

/* The builds whose intervals reach down to the lowest upper end. The reference's is 0 to 0. */
static struct words fastest_on(struct arena *arena, const struct builds_table *table,
                               const struct table_benchmark *benchmark)
{
    double bar_pct = 0;
    for (size_t i = 1; i < benchmark->row_count; i++)
        if (competes(table, &benchmark->rows[i].change))
            bar_pct = fmin(bar_pct, benchmark->rows[i].change.percent.high);

    struct words names = { 0 };
    for (size_t i = 0; i < benchmark->row_count; i++) {
        const struct variant_change *change = &benchmark->rows[i].change;
        if (competes(table, change) && !isgreater(i ? change->percent.low : 0, bar_pct))
            words_add(arena, &names, change->name);
    }
    return names;
}

static const char *summary_of(struct arena *arena, const struct builds_table *table)
{
    struct words winners = { 0 }, gaps = { 0 };
    bool tie = false;
    for (size_t i = 0; i < table->benchmark_count; i++) {
        const struct table_benchmark *benchmark = &table->benchmarks[i];
        const char *gap = gap_in(arena, table, benchmark);
        if (gap)
            words_add(arena, &gaps, gap);
        else
            words_add(arena, &winners,
                      arena_printf(arena, "%s on %s", text_list(arena, benchmark->fastest),
                                   benchmark->name));
        tie |= benchmark->fastest.count > 1;
    }

    const char *names = text_list(arena, table->fastest);
    const char *which = "build";
    if (table->incorrect.count)
        which = winners_are_checked(table) ? "correct build" : "build not shown to be incorrect";
    if (gaps.count)
        return arena_printf(arena, "No %s can be named the fastest, since %s.%s%s%s", which,
                            text_list(arena, gaps), winners.count ? " Elsewhere it is " : "",
                            text_join(arena, winners, "; "), winners.count ? "." : "");
    if (table->fastest.count == 0)
        return arena_printf(arena, "No %s is fastest everywhere: %s.", which,
                            text_join(arena, winners, "; "));
    if (table->fastest.count > 1)
        return arena_printf(arena, "These runs cannot tell which of %s is the fastest %s.", names,
                            which);
    return arena_printf(arena, "%s is the fastest %s%s on %s.", names, which,
                        tie ? ", or level with it," : "",
                        table->benchmark_count > 1 ? "every benchmark" : table->benchmarks->name);
}

/* A profile flatters what it was trained on, so the summary names the other benchmarks first. */
static struct builds_table untrained_first(struct arena *arena, const struct builds_table *table)
{
    struct table_benchmark *sorted =
        arena_array(arena, struct table_benchmark, table->benchmark_count);
    size_t count = 0;
    for (int wanted = 0; wanted < 2; wanted++) {
        for (size_t i = 0; i < table->benchmark_count; i++) {
            bool trained = false;
            for (size_t row = 0; row < table->benchmarks[i].row_count; row++)
                trained |= table->benchmarks[i].rows[row].trained == KNOWN_TRUE;
            if (trained == wanted)
                sorted[count++] = table->benchmarks[i];
        }
    }
    struct builds_table copy = *table;
    copy.benchmarks = sorted;
    return copy;
}

void table_rank(struct arena *arena, struct builds_table *table)
{
    for (size_t i = 0; i < table->variant_count; i++)
        sum_up_variant(arena, table, &table->variants[i]);
    for (size_t i = 0; i < table->benchmark_count; i++)
        if (!gap_in(arena, table, &table->benchmarks[i]))
            table->benchmarks[i].fastest = fastest_on(arena, table, &table->benchmarks[i]);

    for (size_t i = 0; i < table->variant_count; i++) {
        bool everywhere = true;
        for (size_t j = 0; j < table->benchmark_count; j++)
            everywhere &= words_have(table->benchmarks[j].fastest, table->variants[i].name);
        if (everywhere)
            words_add(arena, &table->fastest, table->variants[i].name);
    }
    const struct builds_table sorted = untrained_first(arena, table);
    table->summary = summary_of(arena, &sorted);
    table->advice = table_advice(arena, table);
    if (table->checks_profile && table->incorrect.count == 0)
        table_judge_profile(arena, table);
}
