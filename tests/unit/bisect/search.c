#include "runner/bisect/search.h"

#include "tests/unit/harness/test.h"

/* Positions from `culprit` on are bad, and those whose bit is set in `broken` cannot be built. */
static struct search search_line(struct arena *arena, size_t last, size_t culprit, unsigned broken,
                                 size_t *tries)
{
    struct search search = { .bad = last };
    unsigned tried = 0;
    *tries = 0;
    for (size_t position; search_next(&search, &position); ++*tries) {
        CHECK(search.good < position && position < search.bad && !(tried >> position & 1));
        tried |= 1U << position;
        enum mark mark = position < culprit ? MARK_GOOD : MARK_BAD;
        search_mark(arena, &search, position, broken >> position & 1 ? MARK_SKIPPED : mark);
    }
    return search;
}

TEST(a_search_of_sixteen_takes_four_tries)
{
    for (size_t culprit = 1, tries; culprit <= 16; culprit++) {
        CHECK_EQUAL(search_line(arena, 16, culprit, 0, &tries).bad, culprit);
        CHECK_EQUAL(tries, 4);
    }
}

TEST(a_search_ends_as_near_as_any_set_of_broken_revisions_allows)
{
    const size_t last = 10;
    for (unsigned broken = 0; broken < 1U << last; broken += 2) {
        for (size_t culprit = 1, tries; culprit <= last; culprit++) {
            size_t good = culprit - 1, bad = culprit;
            while (broken >> good & 1)
                good--;
            while (broken >> bad & 1)
                bad++;
            struct search search = search_line(arena, last, culprit, broken, &tries);
            CHECK(search.good == good && search.bad == bad);
        }
    }
}

static size_t tries_before_giving_up(struct arena *arena, enum mark mark)
{
    struct search search = { .bad = INT64_MAX };
    size_t tries = 0;
    for (size_t position; search_next(&search, &position); tries++)
        search_mark(arena, &search, position, mark);
    return tries;
}

TEST(a_search_that_learns_nothing_gives_up)
{
    CHECK_EQUAL(tries_before_giving_up(arena, MARK_UNDECIDED), 3);
    CHECK_EQUAL(tries_before_giving_up(arena, MARK_SKIPPED), 32);
}
