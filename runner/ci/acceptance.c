#include "runner/ci/acceptance.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <string.h>

#define BLANKS " \t"

/* With room for who gave it, a reason this long fits a policy whatever its characters. */
#define MAX_REASON_CHARACTERS 700
#define MAX_SOURCE_CHARACTERS 200

static void add(struct arena *arena, struct acceptances *acceptances, const char *benchmark,
                double up_to_pct, const char *reason, const char *source)
{
    reason = text_tail(arena, text_clean(arena, reason, strlen(reason)), MAX_REASON_CHARACTERS);
    source = text_tail(arena, text_clean(arena, source, strlen(source)), MAX_SOURCE_CHARACTERS);
    *arena_push(arena, acceptances->items, acceptances->count) = (struct acceptance_entry){
        .benchmark = benchmark,
        .terms = { arena_printf(arena, "%s (%s)", reason, source), up_to_pct },
    };
}

static bool is_size(struct arena *arena, const char *word, size_t size, double *pct)
{
    return word[size - 1] == '%' && text_to_number(arena_copy(arena, word, size - 1), pct) &&
           *pct > 0 && *pct <= ACCEPTANCE_MAX_PCT;
}

bool acceptances_add_trailer(struct arena *arena, struct acceptances *acceptances,
                             const struct git_commit *commit, const char *trailer,
                             struct error *err)
{
    const char *key = text_lowercase(arena, ACCEPTANCE_TRAILER ":");
    if (!text_starts_with(text_lowercase(arena, trailer), key))
        return true;

    /* A benchmark's name may have spaces, so it ends where the size begins. */
    const char *name = trailer + strlen(key);
    name += strspn(name, BLANKS);
    const char *name_end = name + strcspn(name, BLANKS);
    for (const char *word = name_end + strspn(name_end, BLANKS); *word;) {
        size_t size = strcspn(word, BLANKS);
        const char *rest = word + size + strspn(word + size, BLANKS);
        double pct = 0;
        if (*rest && is_size(arena, word, size, &pct)) {
            add(arena, acceptances, arena_copy(arena, name, (size_t)(name_end - name)), pct, rest,
                arena_printf(arena, "%s, in commit %.12s", commit->author, commit->id));
            return true;
        }
        name_end = word + size;
        word = rest;
    }
    return fail(err, ERR_INPUT,
                "A trailer of commit %.12s accepts nothing; its form is \"" ACCEPTANCE_TRAILER
                ": BENCHMARK 5%% REASON\".",
                commit->id);
}

void acceptances_add_records(struct arena *arena, struct acceptances *acceptances,
                             const json_t *reply)
{
    const json_t *newest_first = json_object_get(reply, "acceptances");
    for (size_t i = json_array_size(newest_first); i-- > 0;) {
        const json_t *record = json_array_get(newest_first, i);
        const char *reason = json_get_text(record, "reason");
        const char *token_name = json_get_text(record, "token_name");
        double pct = json_get_figure(record, "up_to_pct");
        if (reason && token_name && pct >= 0)
            add(arena, acceptances, arena_text(arena, json_get_text(record, "benchmark")), pct,
                reason, token_name);
    }
}

struct acceptance acceptances_find(const struct acceptances *acceptances, const char *benchmark)
{
    for (size_t i = acceptances->count; i-- > 0;)
        if (text_equal(acceptances->items[i].benchmark, benchmark))
            return acceptances->items[i].terms;
    return (struct acceptance){ 0 };
}
