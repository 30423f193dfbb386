/* Part of the decision: the whole and each section have been decided alike, and the worst stands.
 */
#include "core/comparison/steps.h"

#include "core/base/text.h"

/* Higher is worse. */
static int rank_of(const struct decision *decision)
{
    if (decision->verdict == VERDICT_REGRESSION)
        return 8;
    return 4 * decision->withheld + 2 * verdict_is_undecided(decision->verdict) +
           (decision->accepted.reason != NULL);
}

/* NULL where the whole says as much. Of failures, it does so only if all of several sections fail
 * with it. */
static const struct comparison *deciding_section(const struct comparison *whole)
{
    const struct comparison *worst = whole->sections;
    size_t failed = 0;
    for (const struct comparison *one = worst; one < whole->sections + whole->section_count;
         one++) {
        int order = rank_of(&one->decision) - rank_of(&worst->decision);
        if (order > 0 || (order == 0 && one->frame.percent.change > worst->frame.percent.change))
            worst = one;
        failed += one->decision.verdict == VERDICT_REGRESSION;
    }
    bool only_some_fail = failed > 0 && failed < MAX(whole->section_count, 2);
    return only_some_fail || rank_of(&worst->decision) > rank_of(&whole->decision) ? worst : NULL;
}

static const char *in_section(struct arena *arena, const struct comparison *section,
                              const char *sentence)
{
    return arena_printf(arena, "Section \"%s\": %s", section->section, sentence);
}

static bool has_code(const struct caveats *caveats, size_t count, const char *code)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(caveats->items[i].code, code))
            return true;
    return false;
}

/* The whole's first `own` caveats are its own, and need not be said again. */
static void pass_on(struct arena *arena, const struct comparison *section, size_t own,
                    struct comparison *whole)
{
    for (size_t i = 0; i < section->caveats.count; i++) {
        struct note note = section->caveats.items[i];
        note.message = in_section(arena, section, note.message);
        if (!has_code(&whole->caveats, own, note.code))
            caveats_append(arena, &whole->caveats, &note, 1);
    }
    for (size_t i = 0; i < section->rules.count; i++) {
        struct rule_result result = section->rules.items[i];
        result.message = in_section(arena, section, result.message);
        *arena_push(arena, whole->rules.items, whole->rules.count) = result;
    }
    const struct metric *stalls = &section->metrics[METRIC_STALLS];
    struct metric *worst = &whole->metrics[METRIC_STALLS];
    if (stalls->measured && (!worst->measured || stalls->movement > worst->movement)) {
        *worst = *stalls;
        whole->stalls = section->stalls;
    }
}

/* A section's failure is a small rise in the whole, which can look like work under a cap. */
static void drop_doubts_about_work(struct caveats *caveats)
{
    size_t kept = 0;
    for (size_t i = 0; i < caveats->count; i++)
        if (caveat_of(&caveats->items[i]) != CAVEAT_CAP_HIDES_CHANGE)
            caveats->items[kept++] = caveats->items[i];
    caveats->count = kept;
}

static enum known both(enum known a, enum known b)
{
    return a == KNOWN_FALSE || b == KNOWN_FALSE ? KNOWN_FALSE : MIN(a, b);
}

void decide_sections(struct arena *arena, struct comparison *whole)
{
    const struct comparison *deciding = deciding_section(whole);
    const struct decision own = whole->decision;
    struct decision *decision = &whole->decision;
    if (deciding) {
        *decision = deciding->decision;
        decision->section = deciding->section;
        decision->reason = in_section(arena, deciding, decision->reason);
        decision->report_only = own.report_only;
        if (decision->verdict == VERDICT_REGRESSION)
            drop_doubts_about_work(&whole->caveats);
        if (decision->headline.label)
            decision->headline.label =
                arena_printf(arena, "%s in %s", decision->headline.label, deciding->section);
    }

    size_t own_caveats = whole->caveats.count;
    for (size_t i = 0; i <= whole->section_count; i++) {
        const struct decision *part = i ? &whole->sections[i - 1].decision : &own;
        decision->wants_more_runs |=
            part->wants_more_runs && decision->verdict != VERDICT_REGRESSION;
        for (enum condition condition = 0; condition < CONDITION_COUNT; condition++)
            decision->conditions[condition] =
                both(decision->conditions[condition], part->conditions[condition]);
    }
    for (struct comparison *one = whole->sections; one < whole->sections + whole->section_count;
         one++) {
        pass_on(arena, one, own_caveats, whole);
        if (one != deciding) { /* no report shows them, and a result would grow with each section */
            one->blocks.count = 0;
            one->counters.count = 0;
        }
    }
}
