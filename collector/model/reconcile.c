/* New data moves a finding by a commit, narrows its range, or shows a step to be drift. It stays
 * the same finding, with its mark: each one found takes over the nearest known one that fits. */
#include "collector/model/finding.h"

#include <stdlib.h>

#define SLACK 2 /* points, beyond the plausible range */
#define NO_MATCH SIZE_MAX

struct pair {
    size_t found, known;
    bool other_kind;
    ptrdiff_t distance;
};

static bool is_opposite(enum direction a, enum direction b)
{
    return a != b && a != DIRECTION_CHANGED && b != DIRECTION_CHANGED;
}

static bool fits(const struct finding *found, const struct known_finding *known)
{
    /* Drift is wide, and must not inherit the mark of any false step that once lay within it. */
    if (is_opposite(found->direction, known->direction) ||
        (known->withdrawn && known->kind != found->lead.kind))
        return false;
    return (ptrdiff_t)found->lead.earliest - SLACK < known->to &&
           known->from < (ptrdiff_t)found->lead.latest + SLACK;
}

static int best_first(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    if (a->other_kind != b->other_kind)
        return a->other_kind ? 1 : -1;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->known > b->known) - (a->known < b->known);
}

static bool is_judged(const struct known_finding *known, struct judged judged)
{
    return known->from >= judged.start && known->to < judged.end;
}

/* For each finding, the index of its known one. */
static size_t *match(struct arena *arena, struct findings found, const struct known_finding *known,
                     size_t known_count, struct judged judged, bool *taken)
{
    size_t *matches = arena_array(arena, size_t, found.count), count = 0;
    struct pair *pairs = arena_array(arena, struct pair, found.count * known_count);
    for (size_t i = 0; i < found.count; i++) {
        const struct change_point *lead = &found.items[i].lead;
        matches[i] = NO_MATCH;
        for (size_t k = 0; k < known_count; k++) {
            /* Drift that reaches out of sight cannot be shown to have been a step. */
            bool other_kind = lead->kind != known[k].kind;
            if (fits(&found.items[i], &known[k]) && (!other_kind || is_judged(&known[k], judged)))
                pairs[count++] =
                    (struct pair){ i, k, other_kind, labs((ptrdiff_t)lead->to - known[k].to) };
        }
    }

    qsort(pairs, count, sizeof *pairs, best_first);
    for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
        /* The window may see such drift in several pieces. */
        bool shared =
            known[pair->known].kind == CHANGE_DRIFT && !is_judged(&known[pair->known], judged);
        if (matches[pair->found] == NO_MATCH && (!taken[pair->known] || shared)) {
            matches[pair->found] = pair->known;
            taken[pair->known] = true;
        }
    }
    return matches;
}

/* False if this window has nothing to add. `known` is NULL for a finding that is new. */
static bool decide(const struct change_point *lead, const struct known_finding *known,
                   struct judged judged, struct revision *revision)
{
    if ((ptrdiff_t)lead->to < judged.start || (ptrdiff_t)lead->from >= judged.end)
        return false;
    revision->action = known ? REVISION_REPLACE : REVISION_ADD;
    if (!known || known->kind == CHANGE_STEP || is_judged(known, judged))
        return true;

    if (known->from < judged.start)
        revision->action = REVISION_EXTEND;
    return (ptrdiff_t)lead->to > known->to || known->withdrawn;
}

struct revision *findings_reconcile(struct arena *arena, struct findings found,
                                    const struct known_finding *known, size_t known_count,
                                    struct judged judged, size_t *count)
{
    struct revision *revisions = arena_array(arena, struct revision, found.count + known_count);
    bool *taken = arena_array(arena, bool, known_count);
    const size_t *matches = match(arena, found, known, known_count, judged, taken);

    *count = 0;
    for (size_t i = 0; i < found.count; i++) {
        struct revision revision = { .found = i, .known = matches[i] };
        if (decide(&found.items[i].lead, matches[i] == NO_MATCH ? NULL : &known[matches[i]], judged,
                   &revision))
            revisions[(*count)++] = revision;
    }
    for (size_t k = 0; k < known_count; k++)
        if (!taken[k] && !known[k].withdrawn && is_judged(&known[k], judged))
            revisions[(*count)++] = (struct revision){ REVISION_WITHDRAW, .known = k };
    return revisions;
}
