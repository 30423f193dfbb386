#include "collector/history/silence.h"

#include <string.h>

/* Jobs of the last few commits may still be running. */
#define MIN_UNUSUAL_COMMITS 5

#define PACE_POINTS 20
#define UNUSUAL_GAPS 2

/* Numbers every measured commit in order. */
static struct table number_commits(struct ancestry *ancestry, const struct line *lines,
                                   size_t count, const char *branch, bool *connected)
{
    struct arena *arena = ancestry->arena;
    struct table seen = { 0 }, places = { 0 };
    struct measurement *distinct = NULL;
    size_t distinct_count = 0;
    for (const struct line *line = lines; line < lines + count; line++) {
        for (size_t i = 0; i < line->count; i++) {
            const char *revision = line->points[i]->revision;
            if (table_intern(arena, &seen, revision, strlen(revision)) == distinct_count)
                *arena_push(arena, distinct, distinct_count) = *line->points[i];
        }
    }

    struct line all =
        ancestry_line(ancestry, (struct measurements){ distinct, distinct_count }, branch);
    *connected = all.ordered;
    for (size_t i = 0; i < all.count; i++)
        table_intern(arena, &places, all.points[i]->revision, strlen(all.points[i]->revision));
    return places;
}

static struct silence silence_of(struct arena *arena, struct table *places, struct line recent)
{
    size_t latest = 0, longest_gap = 0;
    for (size_t i = 0; i < recent.count; i++) {
        const char *revision = recent.points[i]->revision;
        size_t place = table_intern(arena, places, revision, strlen(revision));
        if (i > 0 && place > latest)
            longest_gap = MAX(longest_gap, place - latest);
        latest = MAX(latest, place);
    }
    size_t commits = recent.count ? places->count - 1 - latest : 0;
    return (struct silence){
        .commits = commits,
        .unusual = commits >= MIN_UNUSUAL_COMMITS && commits > UNUSUAL_GAPS * longest_gap,
    };
}

struct silence *silences_find(struct ancestry *ancestry, const struct line *lines, size_t count,
                              const char *branch, bool *connected)
{
    struct table places = number_commits(ancestry, lines, count, branch, connected);
    struct silence *silences = arena_array(ancestry->arena, struct silence, count);
    for (size_t i = 0; i < count; i++)
        silences[i] = silence_of(ancestry->arena, &places, line_last(lines[i], PACE_POINTS));
    return silences;
}
