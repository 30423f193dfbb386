/* The caveats of all pairs, each said once, and those that only a table of builds has. */
#include "core/builds/parts.h"

#include "core/base/table.h"
#include "core/base/text.h"

#include <string.h>

/* Variants are meant to differ in how they were built, and the table says the rest itself. */
static bool goes_without_saying(const struct builds *builds, enum caveat caveat)
{
    return (caveat == CAVEAT_STALE_PROFILE && builds->checks_profile) ||
           caveat == CAVEAT_TOOLCHAIN_CHANGED || caveat == CAVEAT_PROFILE_CHANGED ||
           caveat == CAVEAT_CHECKSUM_DIFFERS || caveat == CAVEAT_CHECKSUM_UNSTABLE ||
           caveat == CAVEAT_FRAME_COUNTS_DIFFER || caveat == CAVEAT_SECTIONS_DIFFER ||
           caveat == CAVEAT_SLOWER_WARMUP;
}

static struct caveats caveats_of_pair(struct arena *arena, const struct builds *builds,
                                      const struct comparison *comparison)
{
    struct caveats caveats = { 0 };
    for (size_t i = 0; i < comparison->caveats.count; i++)
        if (!goes_without_saying(builds, caveat_of(&comparison->caveats.items[i])))
            caveats_append(arena, &caveats, &comparison->caveats.items[i], 1);

    if (why_incomparable(comparison))
        caveats_add(arena, &caveats, CAVEAT_INCOMPARABLE, "%s", why_incomparable(comparison));
    else if (output_of(builds, comparison) == OUTPUT_UNCHECKED)
        caveats_add(arena, &caveats, CAVEAT_OUTPUT_UNCHECKED, "The output was not compared.");
    return caveats;
}

/* The pairs that have a caveat. Its messages differ from pair to pair in their figures, so only the
 * first is kept. */
struct sharers {
    struct words pairs;
    bool messages_differ;
};

static void add_of_pairs(struct arena *arena, struct caveats *all, const struct builds *builds)
{
    struct table kinds = { 0 };
    struct sharers *sharers = NULL; /* for each caveat */
    size_t count = 0;
    for (size_t i = 0; i < builds->pair_count; i++) {
        const struct comparison *comparison = builds->pairs[i].comparison;
        const char *pair =
            arena_printf(arena, "%s on %s", comparison->variant, comparison->benchmark);
        struct caveats own = caveats_of_pair(arena, builds, comparison);
        for (const struct note *note = own.items; note < own.items + own.count; note++) {
            const char *kind =
                text_join(arena, text_split(arena, note->message, "0123456789."), "");
            size_t number = table_intern(arena, &kinds, kind, strlen(kind));
            if (number >= count) {
                number = count;
                *arena_push(arena, sharers, count) = (struct sharers){ 0 };
                caveats_append(arena, all, note, 1);
            }
            sharers[number].messages_differ |=
                !text_equal(all->items[number].message, note->message);
            if (!words_have(sharers[number].pairs, pair))
                words_add(arena, &sharers[number].pairs, pair);
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct words pairs = sharers[i].pairs;
        size_t others = pairs.count - 1;
        const char **message = &all->items[i].message;
        if (sharers[i].messages_differ && pairs.count > 1)
            *message = arena_printf(arena, "%s, and likewise %zu other%s: %s", *pairs.items, others,
                                    text_plural(others), *message);
        else if (pairs.count < builds->pair_count)
            *message = arena_printf(arena, "%s: %s", text_list(arena, pairs), *message);
    }
}

static bool is_trained_on_all(const struct builds_table *table, const char *variant)
{
    for (size_t i = 0; i < table->benchmark_count; i++) {
        const struct variant_row *row = benchmark_row(&table->benchmarks[i], variant);
        if (row && row->trained != KNOWN_TRUE)
            return false;
    }
    return true;
}

void table_add_caveats(struct arena *arena, struct builds_table *table, const struct builds *builds)
{
    add_of_pairs(arena, &table->caveats, builds);
    for (size_t i = table->checks_profile; i < table->variant_count; i++)
        if (is_trained_on_all(table, table->variants[i].name))
            caveats_add(
                arena, &table->caveats, CAVEAT_TRAINED_ON_ALL,
                "%s was measured only on what it was trained on, so its gain is an upper bound.",
                table->variants[i].name);
}
