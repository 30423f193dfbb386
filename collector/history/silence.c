#include "collector/history/silence.h"

/* Jobs of the last few commits may still be running. */
#define MIN_UNUSUAL_COMMITS 5

#define PACE_POINTS 20
#define UNUSUAL_GAPS 2

/* `places` numbers the depths at which anything was measured. */
static struct silence silence_of(const struct table *places, struct line recent)
{
    size_t latest = 0, longest_gap = 0, place = 0;
    for (size_t i = 0; i < recent.count; i++) {
        if (!table_find(places, &recent.points[i]->depth, sizeof(int64_t), &place))
            continue;
        if (i > 0 && place > latest)
            longest_gap = MAX(longest_gap, place - latest);
        latest = MAX(latest, place);
    }
    size_t commits = recent.count && places->count ? places->count - 1 - latest : 0;
    return (struct silence){
        .commits = commits,
        .unusual = commits >= MIN_UNUSUAL_COMMITS && commits > UNUSUAL_GAPS * longest_gap,
    };
}

bool silences_find(struct store *store, const struct line *lines, size_t count,
                   struct silence **silences, struct error *err)
{
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        if (lines[i].count > 0)
            least = MIN(least, line_last(lines[i], PACE_POINTS).points[0]->depth);
    struct ids depths;
    if (!store_main_depths(store, least, &depths, err))
        return false;

    struct table places = { 0 };
    for (size_t i = 0; i < depths.count; i++)
        table_intern(store->arena, &places, &depths.items[i], sizeof(int64_t));
    *silences = arena_array(store->arena, struct silence, count);
    for (size_t i = 0; i < count; i++)
        (*silences)[i] = silence_of(&places, line_last(lines[i], PACE_POINTS));
    return true;
}
