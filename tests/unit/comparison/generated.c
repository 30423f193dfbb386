/* A quick sample of `make bench-verdict`, and what must hold for any generated program. */
#include "benchmarks/verdict/trial.h"
#include "tests/unit/harness/test.h"

#include <math.h>

static const struct noise_sets no_recordings;

/* The next program with that change. It is short and, unless `noisy`, on a quiet machine, where two
 * versions of it meet the same luck. */
static struct trial next_trial(uint64_t *seed, enum change change, bool noisy)
{
    for (;;) {
        struct random lots = { ++*seed };
        if (random_below(&lots, CHANGE_COUNT) != change)
            continue;
        struct trial trial = trial_draw(*seed, &no_recordings);
        if (trial.base.frames < 450 && (noisy || trial.host.kind == HOST_QUIET))
            return trial;
    }
}

static enum verdict verdict_of(struct trial trial)
{
    struct arena scratch = { 0 };
    struct comparison_input input;
    enum verdict verdict = trial_judge(&scratch, trial, &input).decision.verdict;
    arena_free(&scratch);
    return verdict;
}

#define CHECK_SEED(condition, seed)                                                                \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : test_fail(__FILE__, __LINE__, "seed %llu: %s", (unsigned long long)(seed), #condition))

TEST(generated_changes_of_every_kind_get_no_wrong_verdict)
{
    size_t right = 0, trials = 0;
    uint64_t seed = 0;
    for (size_t i = 0; i < 4 * CHANGE_COUNT; i++) {
        struct trial trial = next_trial(&seed, (enum change)(i % CHANGE_COUNT), true);
        enum verdict verdict = verdict_of(trial);
        CHECK_SEED(trial.truth != TRUTH_SLOWER || verdict > VERDICT_PASS, seed);
        CHECK_SEED(trial.truth != TRUTH_NOT_SLOWER || verdict != VERDICT_REGRESSION, seed);
        trials += trial.truth != TRUTH_NEAR;
        right += trial.truth != TRUTH_NEAR && !verdict_is_undecided(verdict);
    }
    CHECK(4 * right >= 3 * trials);
}

/* Base's own frames: all quicker by a share or by a time, or only those of a stretch, or cut off
 * at a ceiling. */
static struct run never_slower(struct arena *arena, const struct run *base, struct random lots)
{
    struct run head = *base;
    size_t way = random_below(&lots, 4), first = random_below(&lots, base->frame_count);
    double share = random_unit(&lots), level_ns = (double)base->frame_ns[first];
    int64_t *ns = arena_array(arena, int64_t, base->frame_count);
    for (size_t frame = 0; frame < base->frame_count; frame++) {
        double own = (double)base->frame_ns[frame];
        const double ways[] = { own * share, fmax(own - share * level_ns, 0),
                                frame >= first ? own * share : own,
                                fmin(own, 2 * share * level_ns) };
        ns[frame] = (int64_t)ways[way];
    }
    head.frame_ns = ns;
    return head;
}

TEST(a_head_with_no_frame_slower_never_fails)
{
    uint64_t seed = 1000;
    for (int round = 0; round < 60; round++) {
        struct arena scratch = { 0 };
        struct trial trial = next_trial(&seed, round % 2 ? CHANGE_NONE : CHANGE_SMOOTHED, true);
        struct run base[8], head[COUNT(base)];
        trial.base.record = RECORD_FRAMES;
        for (size_t i = 0; i < COUNT(base); i++) {
            base[i] = play_alone(&scratch, &trial.host, &trial.base, random_next(&trial.random));
            head[i] = never_slower(&scratch, &base[i], (struct random){ seed });
        }
        struct comparison_input input = { .base = { .runs = base, .run_count = COUNT(base) },
                                          .head = { .runs = head, .run_count = COUNT(head) },
                                          .schedule = (enum schedule)(round % SCHEDULE_STORED),
                                          .policy = policy_default() };
        struct comparison comparison;
        CHECK(comparison_make(&scratch, &input, &comparison, err));
        arena_free(&scratch);
        CHECK_SEED(comparison.decision.verdict != VERDICT_REGRESSION, seed);
    }
}

TEST(making_a_stall_worse_never_improves_a_verdict)
{
    uint64_t seed = 2000;
    for (int round = 0; round < 12; round++) {
        struct trial trial = next_trial(&seed, CHANGE_STALL_GROWS, false);
        double added_ms = trial.head.stalls->ms - trial.base.stalls->ms;
        enum verdict before = VERDICT_IMPROVEMENT;
        for (int step = 0; step < 5; step++) {
            trial.head.stalls->ms = trial.base.stalls->ms + added_ms * step * step / 16;
            enum verdict verdict = verdict_of(trial);
            CHECK_SEED(verdict >= before, seed);
            before = verdict;
        }
        CHECK_SEED(before > VERDICT_PASS, seed);
    }
}

TEST(a_shorter_head_or_a_dropped_block_never_turns_a_failure_into_a_pass)
{
    uint64_t seed = 3000;
    for (int failures = 0; failures < 20;) {
        enum change change = (enum change)(CHANGE_MORE_WORK + failures % 5);
        struct trial trial = next_trial(&seed, change, false);
        if (trial.base.length_spread > 0 || verdict_of(trial) != VERDICT_REGRESSION)
            continue;
        struct trial shorter = trial, without_block = trial;
        struct random lots = { seed };
        shorter.head.frames -= 1 + random_below(&lots, failures++ % 2 ? 5 : 250);
        without_block.head.hides_update = true;
        CHECK_SEED(verdict_of(shorter) > VERDICT_PASS, seed);
        CHECK_SEED(verdict_of(without_block) > VERDICT_PASS, seed);
    }
}

TEST(generated_programs_with_sections_get_no_wrong_verdict)
{
    size_t right = 0, trials = 0;
    uint64_t seed = 4000;
    for (size_t i = 0; i < CHANGE_COUNT; i++) {
        struct trial trial = next_trial(&seed, (enum change)(i % CHANGE_COUNT), true);
        trial_divide(&trial);
        enum verdict verdict = verdict_of(trial);
        CHECK_SEED(trial.truth != TRUTH_SLOWER || verdict > VERDICT_PASS, seed);
        CHECK_SEED(trial.truth != TRUTH_NOT_SLOWER || verdict != VERDICT_REGRESSION, seed);
        trials += trial.truth != TRUTH_NEAR;
        right += trial.truth != TRUTH_NEAR && !verdict_is_undecided(verdict);
    }
    CHECK(2 * right >= trials);
}

/* One that passes against itself, and whose frames follow their work. */
static struct trial next_plain_trial(uint64_t *seed)
{
    struct trial trial = next_trial(seed, CHANGE_NONE, false);
    struct program *base = &trial.base;
    base->helper = HELPER_NONE;
    base->helper_ms = base->cap_ms = base->pause_chance = base->length_spread = base->tick_ms = 0;
    base->stall_count = 0;
    trial.head = *base;
    trial_divide(&trial);
    return trial;
}

TEST(a_slower_short_section_fails_by_name_and_another_load_time_passes)
{
    uint64_t seed = 5000;
    for (int round = 0; round < 3; round++) {
        struct trial trial = next_plain_trial(&seed);
        CHECK_SEED(verdict_of(trial) == VERDICT_PASS, seed);

        trial.head.stretch_first = trial.base.second_section;
        trial.head.stretch_end = trial.base.frames;
        trial.head.stretch = 1.06;
        struct comparison_input input;
        struct decision decision = trial_judge(arena, trial, &input).decision;
        CHECK_SEED(decision.verdict == VERDICT_REGRESSION, seed);
        CHECK_TEXT(decision.section, "combat");
    }
}

TEST(no_change_to_heads_marks_passes)
{
    uint64_t seed = 6000;
    for (size_t round = 0; round < 10; round++) {
        struct trial trial = next_plain_trial(&seed);
        struct program *head = &trial.head;
        size_t frames = 1 + random_below(&trial.random, 30), which = random_below(&trial.random, 2);
        if (round % 5 == 0)
            head->second_section += which ? frames : -frames;
        if (round % 5 == 1)
            head->second_section = 0;
        if (round % 5 == 2)
            head->loadings_ms[which] = head->loadings_ms[which] > 0 ? 0 : 100;
        if (round % 5 >= 3) /* a loading takes some of a section's frames */
            head->frames -= frames;
        if (round % 5 == 4)
            head->second_section -= frames;
        struct run sides[2][6];
        for (size_t i = 0; i < COUNT(sides) * COUNT(*sides); i++)
            sides[i % 2][i / 2] = play_alone(arena, &trial.host, i % 2 ? head : &trial.base, i);
        const struct comparison_input input = {
            .base = { .runs = sides[0], .run_count = COUNT(*sides) },
            .head = { .runs = sides[1], .run_count = COUNT(*sides) },
            .schedule = SCHEDULE_INTERLEAVED,
            .policy = policy_default()
        };
        struct comparison comparison;
        CHECK(comparison_make(arena, &input, &comparison, err));
        struct decision decision = comparison.decision;
        CHECK_SEED(decision.withheld || decision.verdict == VERDICT_REGRESSION, seed);
    }
}
