#include "runner/bisect/search.h"

#include <string.h>

/* An undecided comparison has used all its time, and the next is likely to meet the same noise. */
#define MAX_UNDECIDED_IN_A_ROW 3
#define MAX_SKIPPED_IN_A_ROW 32

/* The middle of the longest untried stretch. Broken revisions come in runs, so the neighbours of
 * one are the worst place to look. */
bool search_next(const struct search *search, size_t *position)
{
    if (search->setbacks[MARK_UNDECIDED] >= MAX_UNDECIDED_IN_A_ROW ||
        search->setbacks[MARK_SKIPPED] >= MAX_SKIPPED_IN_A_ROW)
        return false;

    size_t longest = 1;
    size_t start = search->good;
    for (size_t i = 0; i <= search->passed_over_count; i++) {
        size_t end = i < search->passed_over_count ? search->passed_over[i] : search->bad;
        end = MIN(MAX(end, start), search->bad);
        if (end - start > longest) {
            longest = end - start;
            *position = start + longest / 2;
        }
        start = end;
    }
    return longest > 1;
}

void search_mark(struct arena *arena, struct search *search, size_t position, enum mark mark)
{
    if (mark == MARK_GOOD || mark == MARK_BAD) {
        *(mark == MARK_GOOD ? &search->good : &search->bad) = position;
        memset(search->setbacks, 0, sizeof search->setbacks);
        return;
    }
    search->setbacks[mark]++;
    size_t *slot = arena_push(arena, search->passed_over, search->passed_over_count);
    for (; slot > search->passed_over && slot[-1] > position; slot--)
        *slot = slot[-1];
    *slot = position;
}
