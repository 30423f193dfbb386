#include "collector/model/finding.h"
#include "core/base/random.h"
#include "tests/unit/harness/test.h"

#include <math.h>

#define POINTS 100
#define STEP_AT 50

/* A track whose series all go from one level to another at STEP_AT, with 1% of noise. */
struct track {
    struct arena *arena;
    struct random random;
    struct shifts shifts;
    const double *frame_ms;
};

static void add(struct track *track, enum subject_kind kind, const char *name, double before,
                double after)
{
    struct subject subject = { .kind = kind, .name = name };
    double *values = arena_array(track->arena, double, POINTS);
    for (size_t i = 0; i < POINTS; i++)
        values[i] = (i < STEP_AT ? before : after) * (1 + 0.01 * random_normal(&track->random));
    shifts_find(track->arena, arena_copy(track->arena, &subject, sizeof subject), values,
                (struct window){ .count = POINTS }, &track->shifts);
    if (kind == SUBJECT_FRAME_TIME)
        track->frame_ms = values;
}

static struct findings findings_of(const struct track *track)
{
    return findings_group(track->arena, track->shifts, track->frame_ms,
                          (struct window){ .count = POINTS });
}

TEST(findings_are_rare_among_many_unchanged_series)
{
    size_t count = 0;
    for (uint64_t seed = 0; seed < 5; seed++) {
        struct track track = { .arena = arena, .random = { seed } };
        add(&track, SUBJECT_FRAME_TIME, NULL, 10, 10);
        for (int block = 0; block < 200; block++)
            add(&track, SUBJECT_BLOCK, "block", 1, 1);
        count += findings_of(&track).count;
    }
    CHECK_EQUAL(count, 0);
}

TEST(findings_blame_work_before_waiting)
{
    struct track track = { .arena = arena };
    add(&track, SUBJECT_FRAME_TIME, NULL, 10, 12);
    add(&track, SUBJECT_WAIT_BLOCK, "fence", 1, 4);
    add(&track, SUBJECT_BLOCK, "audio", 0.1, 0.4);
    add(&track, SUBJECT_BLOCK, "shadows", 4, 6);
    struct findings found = findings_of(&track);
    CHECK_EQUAL(found.count, 1);
    CHECK_EQUAL(found.items[0].shift_count, 4);
    CHECK_TEXT(found.items[0].culprit->subject->name, "shadows");
}

TEST(findings_blame_a_new_block_only_for_new_time)
{
    struct track split = { .arena = arena }, grown = { .arena = arena };
    add(&split, SUBJECT_FRAME_TIME, NULL, 10, 10);
    add(&split, SUBJECT_BLOCK, "update", 4, 3);
    add(&split, SUBJECT_BLOCK, "update/cloth", NAN, 1);
    CHECK_EQUAL(findings_of(&split).count, 0);

    add(&grown, SUBJECT_FRAME_TIME, NULL, 10, 11);
    add(&grown, SUBJECT_BLOCK, "update/cloth", NAN, 1);
    struct findings found = findings_of(&grown);
    CHECK_EQUAL(found.count, 1);
    CHECK_TEXT(found.items[0].culprit->subject->name, "update/cloth");
}

TEST(findings_leave_out_a_block_too_small_to_matter)
{
    struct track track = { .arena = arena };
    add(&track, SUBJECT_FRAME_TIME, NULL, 10, 10);
    add(&track, SUBJECT_BLOCK, "input", 0.001, 0.002);
    CHECK_EQUAL(findings_of(&track).count, 0);
}
