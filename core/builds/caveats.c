/* The caveats of all pairs, each said once, and those that only a table of builds has. */
#include "core/builds/parts.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/identity.h"

#include <string.h>

struct gathering {
    struct arena *arena;
    struct table messages;
    struct shared_caveat {
        struct note note;
        json_t *subjects; /* the pairs that have it */
    } * caveats;
    size_t count;
};

static void add(struct gathering *all, const struct variant_pair *pair, const char *code,
                const char *message)
{
    size_t number = table_intern(all->arena, &all->messages, message, strlen(message));
    if (number >= all->count) {
        *arena_push(all->arena, all->caveats, all->count) =
            (struct shared_caveat){ { code, message }, json_array() };
        number = all->count - 1;
    }
    const char *subject = arena_printf(all->arena, "%s on %s", pair_variant(pair),
                                       json_get_text(pair->result, "benchmark"));
    json_array_append_new(all->caveats[number].subjects, json_text(subject));
}

/* Variants are meant to differ in how they were built, and the table says the rest itself. */
static bool goes_without_saying(const char *code)
{
    static const char *const codes[] = { "toolchain_changed", "profile_changed", "checksum_differs",
                                         "checksum_unstable" };
    for (size_t i = 0; i < COUNT(codes); i++)
        if (text_equal(codes[i], code))
            return true;
    return false;
}

static void add_of_pair(struct gathering *all, const struct variant_pair *pair)
{
    const json_t *result = pair->result;
    const json_t *caveats = json_object_get(result, "caveats");
    for (size_t i = 0; i < json_array_size(caveats); i++) {
        const char *code = json_get_text(json_array_get(caveats, i), "code");
        if (!goes_without_saying(code))
            add(all, pair, code, json_get_text(json_array_get(caveats, i), "message"));
    }

    const json_t *cpu = json_named(json_object_get(result, "metrics"), "cpu");
    const json_t *frame = json_object_get(result, "frame");
    if (verdict_of(result) == VERDICT_INCOMPARABLE)
        add(all, pair, "incomparable", json_get_text(result, "reason"));
    else if (pair_output_matches(pair) == KNOWN_NOT)
        add(all, pair, "output_unchecked",
            "The output was not compared. That takes an FG_CHECKSUM which is the same in every "
            "run.");
    if (cpu && verdict_of(cpu) != VERDICT_PASS && json_get_figure(frame, "low_pct") <= 0)
        add(all, pair, "more_cpu",
            "It uses more CPU time than the reference, and lockstep can hide work on other "
            "threads. Check with --schedule interleaved.");
}

static bool is_trained_on_all(const json_t *table, const char *variant)
{
    const json_t *benchmarks = json_object_get(table, "benchmarks");
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *rows = json_object_get(json_array_get(benchmarks, i), "variants");
        const json_t *row = json_named(rows, variant);
        if (row && !json_is_true(json_object_get(row, "trained")))
            return false;
    }
    return true;
}

json_t *caveats_gather(struct arena *arena, const struct builds *builds, const json_t *table)
{
    struct gathering all = { .arena = arena };
    for (size_t i = 0; i < builds->pair_count; i++)
        add_of_pair(&all, &builds->pairs[i]);

    struct note *notes = NULL;
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        struct note note = all.caveats[i].note;
        json_t *subjects = all.caveats[i].subjects;
        if (json_array_size(subjects) < builds->pair_count)
            note.message =
                arena_printf(arena, "%s: %s", names_in_words(arena, subjects), note.message);
        *arena_push(arena, notes, count) = note;
        json_decref(subjects);
    }

    const json_t *variants = json_object_get(table, "variants");
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const char *name = json_get_text(json_array_get(variants, i), "name");
        if (is_trained_on_all(table, name))
            *arena_push(arena, notes, count) = (struct note){
                "trained_on_all",
                arena_printf(arena,
                             "%s was measured only on what it was trained on, so other content "
                             "may gain less.",
                             name),
            };
    }
    return notes_to_json(notes, count);
}
