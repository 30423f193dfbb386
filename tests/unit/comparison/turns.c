/* Lockstep's turns, and the delays that the machine adds. */
#include "tests/unit/comparison/game.h"

#include <math.h>
#include <string.h>

#define TURN_FRAMES 11

static struct run *run_of(const struct side *side, size_t pair)
{
    return (struct run *)&side->runs[pair];
}

static struct comparison_input *in_turns(struct arena *arena, const struct game *base,
                                         const struct game *head)
{
    struct comparison_input *input = game_input(arena, base, head, SCHEDULE_LOCKSTEP);
    input->sequential = true;
    for (size_t pair = 0; pair < GAME_RUNS; pair++)
        run_of(&input->base, pair)->turns = run_of(&input->head, pair)->turns =
            (struct turn_plan){ 2 + 4 * pair % TURN_FRAMES, TURN_FRAMES };
    return input;
}

static void add_at_place(const struct side *side, size_t place, double ms)
{
    for (const struct run *run = side->runs; run < side->runs + side->run_count; run++)
        for (size_t frame = run->turns.first + place; frame < run->frame_count;
             frame += TURN_FRAMES)
            ((int64_t *)run->frame_ns)[frame] += llround(ms * NS_PER_MS);
}

static struct comparison compared(struct arena *arena, const struct comparison_input *input)
{
    struct comparison comparison;
    struct error err;
    CHECK(comparison_make(arena, input, &comparison, &err));
    return comparison;
}

TEST(what_a_switch_disturbs_is_found_and_left_out)
{
    struct game *game = game_new(arena);
    struct comparison_input *input = in_turns(arena, game, game);
    CHECK_EQUAL(turns_refill_frames(input->head.runs, GAME_RUNS), 1);

    add_at_place(&input->head, 0, 12);
    add_at_place(&input->head, 1, 3);
    add_at_place(&input->head, 2, 0.5);
    add_at_place(&input->head, TURN_FRAMES - 1, 9);
    CHECK_EQUAL(turns_refill_frames(input->head.runs, GAME_RUNS), 3);
    struct comparison comparison = compared(arena, input);
    CHECK_EQUAL(comparison.decision.verdict, VERDICT_PASS);
    CHECK_NEAR(comparison.frame.percent.change, 0, 0.1);
}

TEST(a_hitch_fails_at_any_place_in_a_turn)
{
    struct game *base = game_new(arena);
    base->frames = 120;
    for (size_t frame = 1; frame <= 2 * (size_t)TURN_FRAMES; frame++) {
        struct game *head = game_copy(arena, base);
        game_add(head, PHYSICS, frame, frame + 1, 16);
        struct comparison_input *input = in_turns(arena, base, head);
        input->policy.warmup = 1;
        add_at_place(&input->base, 0, 10);
        add_at_place(&input->head, 0, 10);
        struct comparison comparison = compared(arena, input);
        CHECK_EQUAL(comparison.decision.verdict, VERDICT_REGRESSION);
        CHECK_EQUAL(comparison.stalls.examples->frame, frame);
    }
}

TEST(a_long_frame_weighs_the_same_whether_or_not_it_ends_a_turn)
{
    for (size_t frame = 300; frame < 300 + TURN_FRAMES; frame++) {
        struct game *base = game_new(arena), *head = game_new(arena);
        game_add(base, RENDER, frame, frame + 1, 800);
        game_add(head, RENDER, frame + 1, frame + 2, 850);
        struct metric mean = compared(arena, in_turns(arena, base, head)).metrics[METRIC_MEAN];
        CHECK_NEAR(mean.percent.change, 1, 0.1);
        CHECK(mean.percent.high < 1.5);
    }
}

TEST(work_in_the_rhythm_of_the_turns_does_not_pass)
{
    struct game *base = game_new(arena);
    for (size_t first = 0; first < TURN_FRAMES; first++) {
        struct game *head = game_copy(arena, base);
        for (size_t frame = first; frame < head->frames; frame += TURN_FRAMES)
            game_add(head, PHYSICS, frame, frame + 1, 3);
        CHECK(compared(arena, in_turns(arena, base, head)).decision.verdict > VERDICT_PASS);
    }
}

struct load {
    double delay_ms;  /* the mean, in half of the frames */
    double wait_ms;   /* of each frame's time, which a delay replaces */
    double others_ms; /* CPU time of other threads */
    size_t frames_between_waits;
    double skew_ms; /* of a delayed frame, which neither its CPU time nor its delay holds */
};

static void put_under(struct arena *arena, const struct side *side, struct load load, uint64_t seed)
{
    struct random random = { seed };
    for (size_t pair = 0; pair < side->run_count; pair++) {
        struct run *run = run_of(side, pair);
        int64_t *all = arena_array(arena, int64_t, run->frame_count);
        int64_t *own = arena_array(arena, int64_t, run->frame_count);
        int64_t *delays = arena_array(arena, int64_t, run->frame_count);
        for (size_t frame = 0; frame < run->frame_count; frame++) {
            bool waits = frame % (load.frames_between_waits + 1) == 0;
            int64_t wait_ns = waits ? llround(load.wait_ms * NS_PER_MS) : 0;
            double delay_ms = fmax(random_normal(&random), 0) * load.delay_ms;
            delays[frame] = llround(delay_ms * NS_PER_MS);
            own[frame] = run->frame_ns[frame] - wait_ns;
            all[frame] = own[frame] + llround(load.others_ms * NS_PER_MS);
            ((int64_t *)run->frame_ns)[frame] =
                own[frame] + MAX(wait_ns, delays[frame]) +
                (delays[frame] ? llround(load.skew_ms * NS_PER_MS) : 0);
        }
        run->cpu_ns = all;
        run->main_cpu_ns = own;
        run->delay_ns = delays;
    }
}

static struct comparison under_load(struct arena *arena, double added_ms, struct load on_base,
                                    struct load on_head)
{
    struct game *base = game_new(arena), *head = game_new(arena);
    game_add(head, PHYSICS, 0, GAME_MAX_FRAMES, added_ms);
    struct comparison_input *input = in_turns(arena, base, head);
    put_under(arena, &input->base, on_base, 1);
    put_under(arena, &input->head, on_head, 2);
    return compared(arena, input);
}

TEST(delays_by_neighbours_are_taken_off_a_program_of_one_thread)
{
    const struct load busy = { .delay_ms = 20 };
    CHECK_EQUAL(under_load(arena, 0, busy, busy).decision.verdict, VERDICT_PASS);
    struct comparison slower = under_load(arena, 0.21, busy, busy);
    CHECK_EQUAL(slower.decision.verdict, VERDICT_REGRESSION);
    CHECK_NEAR(slower.metrics[METRIC_TYPICAL].percent.change, 3, 0.1);
}

/* Half of the frames lose their core in one of the blocks. */
static void delay_in_blocks(struct arena *arena, const struct game *game, const struct side *side,
                            struct random *random)
{
    for (size_t pair = 0; pair < side->run_count; pair++) {
        struct game *delayed = game_copy(arena, game);
        int64_t *own = arena_array(arena, int64_t, game->frames);
        int64_t *delays = arena_array(arena, int64_t, game->frames);
        for (size_t frame = 0; frame < game->frames; frame++) {
            double ms = 5 * fmax(random_normal(random), 0);
            game_add(delayed, random_normal(random) > 0 ? PHYSICS : RENDER, frame, frame + 1, ms);
            delays[frame] = llround(ms * NS_PER_MS);
        }
        struct run *run = run_of(side, pair);
        const struct run *made =
            &game_input(arena, delayed, game, SCHEDULE_LOCKSTEP)->base.runs[pair];
        for (size_t frame = 0; frame < game->frames; frame++)
            own[frame] = made->frame_ns[frame] - delays[frame];
        run->frame_ns = made->frame_ns;
        run->blocks = made->blocks;
        run->cpu_ns = run->main_cpu_ns = own;
        run->delay_ns = delays;
    }
}

TEST(delays_are_taken_off_the_blocks_that_they_fell_in)
{
    struct game *base = game_new(arena), *head = game_new(arena);
    game_add(head, PHYSICS, 0, GAME_MAX_FRAMES, 0.21);
    struct comparison_input *input = in_turns(arena, base, head);
    struct random random = { 1 };
    delay_in_blocks(arena, base, &input->base, &random);
    delay_in_blocks(arena, head, &input->head, &random);

    struct comparison result = compared(arena, input);
    const struct block_change *physics = &result.blocks.items[0], *render = physics + 1;
    CHECK_TEXT(result.decision.culprit.block.path, physics->name.path);
    CHECK_NEAR(physics->base_ms, 3, 0.02);
    CHECK_NEAR(physics->ms.change, 0.21, 0.01);
    CHECK_NEAR(render->head_ms, 4, 0.02);
    CHECK_EQUAL(render->status, STATUS_UNCLEAR);
}

TEST(delays_and_waits_that_head_brings_fail_it)
{
    const struct load quiet = { 0 };
    const struct load heads[] = {
        { .delay_ms = 3 },                 /* behind a process that it started */
        { .delay_ms = 3, .others_ms = 2 }, /* behind its own threads */
    };
    for (size_t i = 0; i < COUNT(heads); i++)
        CHECK_EQUAL(under_load(arena, 0, quiet, heads[i]).decision.verdict, VERDICT_REGRESSION);
    struct comparison sleeps = under_load(arena, 0.5, quiet, (struct load){ .wait_ms = 0.5 });
    CHECK_EQUAL(sleeps.decision.verdict, VERDICT_REGRESSION);
}

TEST(lost_parallelism_fails_and_is_named)
{
    const struct load parallel = { .others_ms = 7 }, serial = { 0 };
    CHECK_CONTAINS(under_load(arena, 7, parallel, serial).decision.reason,
                   "Parallelism was lost: head keeps 1.00 cores busy, and base 2.00");
    const struct load more = { .others_ms = 14 };
    CHECK(!strstr(under_load(arena, 7, parallel, more).decision.reason, "Parallelism"));
}

TEST(a_program_that_waits_cannot_pass_where_delays_take_the_place_of_its_waits)
{
    const struct load quiet = { .wait_ms = 2 }, busy = { .delay_ms = 20, .wait_ms = 2 };
    CHECK_EQUAL(under_load(arena, 0, quiet, quiet).decision.verdict, VERDICT_PASS);
    struct comparison comparison = under_load(arena, 0, busy, busy);
    CHECK_EQUAL(comparison.decision.verdict, VERDICT_INCONCLUSIVE);
    CHECK_CONTAINS(comparison.decision.reason, "had no core");
}

TEST(clocks_that_are_read_slowly_after_a_delay_make_no_wait_in_a_short_frame)
{
    struct game *game = game_new(arena);
    game_add(game, PHYSICS, 0, GAME_MAX_FRAMES, -2.8);
    game_add(game, RENDER, 0, GAME_MAX_FRAMES, -3.8);
    const struct load loads[] = { { .delay_ms = 2, .skew_ms = 0.03 },
                                  { .delay_ms = 2, .wait_ms = 0.03 } };
    for (size_t i = 0; i < COUNT(loads); i++) {
        struct comparison_input *input = in_turns(arena, game, game);
        put_under(arena, &input->base, loads[i], 1);
        put_under(arena, &input->head, loads[i], 2);
        CHECK_EQUAL(compared(arena, input).decision.verdict,
                    loads[i].wait_ms > 0 ? VERDICT_INCONCLUSIVE : VERDICT_PASS);
    }
}

TEST(a_program_cannot_pass_where_delays_leave_a_wait_in_only_some_frames)
{
    const struct load busy = { .delay_ms = 20, .wait_ms = 2, .frames_between_waits = 3 };
    struct comparison comparison = under_load(arena, 0, busy, busy);
    CHECK_EQUAL(comparison.decision.verdict, VERDICT_INCONCLUSIVE);
    CHECK_CONTAINS(comparison.decision.reason, "had no core");
}

static enum verdict after_two_pairs(struct arena *arena, double frame_ms, double more)
{
    struct game *base = game_new(arena);
    game_add(base, PHYSICS, 0, GAME_MAX_FRAMES, frame_ms - 7);
    struct game *head = game_copy(arena, base);
    game_add(head, PHYSICS, 0, GAME_MAX_FRAMES, frame_ms * more);
    struct comparison_input *input = in_turns(arena, base, head);
    input->base.run_count = input->head.run_count = 2;
    for (size_t frame = 0; frame < head->frames; frame++) /* as one process differs from the next */
        ((int64_t *)input->head.runs->frame_ns)[frame] += llround(0.002 * frame_ms * NS_PER_MS);
    return compared(arena, input).decision.verdict;
}

TEST(two_pairs_fail_only_a_gross_regression_in_long_runs)
{
    CHECK_EQUAL(after_two_pairs(arena, 18, 0.10), VERDICT_REGRESSION);
    CHECK_EQUAL(after_two_pairs(arena, 18, 0.05), VERDICT_INCONCLUSIVE);
    CHECK_EQUAL(after_two_pairs(arena, 7, 0.10), VERDICT_INCONCLUSIVE);
}

TEST(the_ends_of_turns_are_in_none_of_a_sides_figures)
{
    struct game *game = game_new(arena);
    struct comparison_input *input = in_turns(arena, game, game);
    add_at_place(&input->base, TURN_FRAMES - 1, 9);
    add_at_place(&input->head, TURN_FRAMES - 1, 9);
    struct summary shown;
    CHECK(summary_make(arena, input->head.runs, GAME_RUNS, 1, &shown, err));
    const struct frame_figures figures[] = { compared(arena, input).head.frame, shown.frame };
    for (size_t i = 0; i < COUNT(figures); i++) {
        CHECK_NEAR(figures[i].max_ms, 7, 0.1);
        CHECK_NEAR(figures[i].hitch_pct, 0, 0);
    }
}

TEST(an_overloaded_machine_is_named_where_its_delays_cannot_be_taken_off)
{
    const struct load busy = { .delay_ms = 20, .others_ms = 7 }, quiet = { .others_ms = 7 };
    struct comparison comparison = under_load(arena, 0, busy, busy);
    CHECK_CONTAINS(comparison.caveats.items->message, "The machine is overloaded");
    CHECK(!comparison.decision.withheld);
    CHECK_EQUAL(under_load(arena, 0, quiet, quiet).caveats.count, 0);
}
