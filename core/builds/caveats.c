/* The caveats of all pairs, each said once, and those that only a table of builds has. */
#include "core/builds/parts.h"

#include "core/base/table.h"
#include "core/base/text.h"

#include <string.h>

/* Variants are meant to differ in how they were built, and the table says the rest itself. */
static bool goes_without_saying(enum caveat caveat)
{
    return caveat == CAVEAT_TOOLCHAIN_CHANGED || caveat == CAVEAT_PROFILE_CHANGED ||
           caveat == CAVEAT_CHECKSUM_DIFFERS || caveat == CAVEAT_CHECKSUM_UNSTABLE ||
           caveat == CAVEAT_FRAME_COUNTS_DIFFER || caveat == CAVEAT_SLOWER_WARMUP;
}

static struct caveats caveats_of_pair(struct arena *arena, const struct comparison *comparison)
{
    struct caveats caveats = { 0 };
    for (size_t i = 0; i < comparison->caveats.count; i++)
        if (!goes_without_saying(caveat_of(&comparison->caveats.items[i])))
            caveats_append(arena, &caveats, &comparison->caveats.items[i], 1);

    if (why_incomparable(comparison))
        caveats_add(arena, &caveats, CAVEAT_INCOMPARABLE, "%s", why_incomparable(comparison));
    else if (output_matches(comparison) == KNOWN_NOT)
        caveats_add(arena, &caveats, CAVEAT_OUTPUT_UNCHECKED, "The output was not compared.");
    return caveats;
}

/* A caveat that only some pairs have begins with their names. */
static void add_of_pairs(struct arena *arena, struct caveats *all, const struct builds *builds)
{
    struct table messages = { 0 };
    struct words *pairs = NULL; /* for each caveat */
    size_t count = 0;
    for (size_t i = 0; i < builds->pair_count; i++) {
        const struct comparison *comparison = builds->pairs[i].comparison;
        struct caveats own = caveats_of_pair(arena, comparison);
        for (size_t j = 0; j < own.count; j++) {
            const struct note *note = &own.items[j];
            size_t number = table_intern(arena, &messages, note->message, strlen(note->message));
            if (number >= count) {
                number = count;
                *arena_push(arena, pairs, count) = (struct words){ 0 };
                caveats_append(arena, all, note, 1);
            }
            words_add(arena, &pairs[number],
                      arena_printf(arena, "%s on %s", comparison->variant, comparison->benchmark));
        }
    }
    for (size_t i = 0; i < count; i++)
        if (pairs[i].count < builds->pair_count)
            all->items[i].message =
                arena_printf(arena, "%s: %s", text_list(arena, pairs[i]), all->items[i].message);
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
    for (size_t i = 0; i < table->variant_count; i++)
        if (is_trained_on_all(table, table->variants[i].name))
            caveats_add(
                arena, &table->caveats, CAVEAT_TRAINED_ON_ALL,
                "%s was measured only on what it was trained on, so other content may gain less.",
                table->variants[i].name);
}
