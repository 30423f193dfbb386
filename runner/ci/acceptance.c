#include "runner/ci/acceptance.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <string.h>

#define BLANKS " \t"

/* With room for who gave it, a reason this long fits a policy whatever its characters. */
#define MAX_REASON_CHARACTERS 700
#define MAX_SOURCE_CHARACTERS 200

static void add(struct arena *arena, struct acceptances *acceptances, const char *benchmark,
                struct acceptance terms, const char *source)
{
    const char *reason = terms.reason;
    reason = text_tail(arena, text_clean(arena, reason, strlen(reason)), MAX_REASON_CHARACTERS);
    source = text_tail(arena, text_clean(arena, source, strlen(source)), MAX_SOURCE_CHARACTERS);
    terms.reason = arena_printf(arena, "%s (%s)", reason, source);
    *arena_push(arena, acceptances->items, acceptances->count) =
        (struct acceptance_entry){ benchmark, terms };
}

/* A term is a size, as in 5%, or something to allow, as in +hitches. */
static bool read_term(struct arena *arena, const char *word, size_t size, struct acceptance *terms)
{
    struct error unknown;
    double pct;
    if (size > 1 && word[0] == '+' &&
        acceptance_allow(terms, arena_copy(arena, word + 1, size - 1), &unknown))
        return true;
    if (size < 2 || terms->up_to_pct > 0 || word[size - 1] != '%' ||
        !text_to_number(arena_copy(arena, word, size - 1), &pct) || pct <= 0 ||
        pct > ACCEPTANCE_MAX_PCT)
        return false;
    terms->up_to_pct = pct;
    return true;
}

/* Takes the terms that begin the text, and gives what follows them. */
static const char *read_terms(struct arena *arena, const char *text, struct acceptance *terms)
{
    for (size_t size; read_term(arena, text, size = strcspn(text, BLANKS), terms);)
        text += size + strspn(text + size, BLANKS);
    return text;
}

bool acceptances_add_trailer(struct arena *arena, struct acceptances *acceptances,
                             const struct git_commit *commit, const char *trailer,
                             struct error *err)
{
    const char *key = text_lowercase(arena, ACCEPTANCE_TRAILER ":");
    if (!text_starts_with(text_lowercase(arena, trailer), key))
        return true;

    /* A benchmark's name may have spaces, so it ends where the terms begin. */
    const char *name = trailer + strlen(key);
    name += strspn(name, BLANKS);
    const char *name_end = name + strcspn(name, BLANKS);
    for (const char *word = name_end + strspn(name_end, BLANKS); *word;) {
        struct acceptance terms = { 0 };
        terms.reason = read_terms(arena, word, &terms);
        if (terms.reason != word && *terms.reason) {
            add(arena, acceptances, arena_copy(arena, name, (size_t)(name_end - name)), terms,
                arena_printf(arena, "%s, in commit %.12s", commit->author, commit->id));
            return true;
        }
        name_end = word + strcspn(word, BLANKS);
        word = name_end + strspn(name_end, BLANKS);
    }
    return fail(
        err, ERR_INPUT,
        "A trailer of commit %.12s accepts nothing; its form is \"" ACCEPTANCE_TRAILER
        ": BENCHMARK 5%% REASON\", with +hitches or the like beside the size or in its place.",
        commit->id);
}

void acceptances_add_records(struct arena *arena, struct acceptances *acceptances,
                             const json_t *reply)
{
    const json_t *newest_first = json_object_get(reply, "acceptances");
    for (size_t i = json_array_size(newest_first); i-- > 0;) {
        const json_t *record = json_array_get(newest_first, i);
        const char *token_name = json_get_text(record, "token_name");
        struct acceptance terms = { 0 };
        acceptance_fields(codec_reader(arena, record), &terms);
        if (terms.reason && token_name && terms.up_to_pct >= 0)
            add(arena, acceptances, arena_text(arena, json_get_text(record, "benchmark")), terms,
                token_name);
    }
}

struct acceptance acceptances_find(const struct acceptances *acceptances, const char *benchmark)
{
    for (size_t i = acceptances->count; i-- > 0;)
        if (text_equal(acceptances->items[i].benchmark, benchmark))
            return acceptances->items[i].terms;
    return (struct acceptance){ 0 };
}
