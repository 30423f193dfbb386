#include "tests/unit/comparison/fixture.h"

static const struct build plain = { .pgo = KNOWN_FALSE };
static const struct build untold = { .pgo = KNOWN_TRUE };
static const struct build fresh = { .pgo = KNOWN_TRUE, .training.has_age = true };
static const struct build stale = { .pgo = KNOWN_TRUE,
                                    .training = { .has_age = true, .age_commits = 3 } };

/* Of a pull request that is clearly slower. */
static struct comparison_input *proposal(struct arena *arena, struct build base, struct build head)
{
    struct fixture *fixture = fixture_new(arena, 6, no_noise);
    fixture_slow(fixture, 0, FIXTURE_FRAMES, 1.5);
    struct comparison_input *input = fixture_input(fixture, SCHEDULE_INTERLEAVED);
    for (size_t i = 0; i < fixture->count; i++) {
        fixture->base_runs[i].build = base;
        fixture->head_runs[i].build = head;
    }
    input->base.commit = "a";
    input->head.commit = "b";
    return input;
}

static bool fails(const struct comparison_input *input)
{
    const json_t *result = judged(input);
    CHECK(json_is_false(value_at(result, "report_only")));
    if (!json_is_true(value_at(result, "withheld")))
        CHECK_TEXT(text_at(result, "verdict"), "regression");
    else
        CHECK_CONTAINS(text_at(result, "reason"), "nothing gates this variant");
    return !json_is_true(value_at(result, "withheld"));
}

TEST(a_slower_pgo_variant_is_undecided_unless_both_sides_are_retrained)
{
    CHECK(fails(proposal(arena, fresh, fresh)));
    CHECK(!fails(proposal(arena, fresh, stale)));
    CHECK(!fails(proposal(arena, stale, fresh)));
    CHECK(!fails(proposal(arena, untold, untold)));
    CHECK_CONTAINS(caveat(judged(proposal(arena, fresh, stale)), "not_retrained"), "Head was");
}

TEST(head_is_not_excused_by_claiming_or_dropping_a_profile)
{
    CHECK(fails(proposal(arena, plain, stale)));
    CHECK(fails(proposal(arena, stale, plain)));
}

TEST(head_is_not_excused_by_ceasing_to_retrain)
{
    struct comparison_input *input = proposal(arena, fresh, untold);
    input->policy.retrains = true;
    CHECK(fails(input));
}

TEST(a_stale_profile_excuses_only_a_pull_request)
{
    struct comparison_input *merged = proposal(arena, stale, stale);
    merged->head.in_history = true;
    CHECK(fails(merged));

    struct comparison_input *programs = proposal(arena, stale, stale);
    programs->base.commit = programs->head.commit = NULL;
    CHECK(fails(programs));
}
