/* What head can do to its own runs must never turn a failure into a pass. */
#include "tests/unit/comparison/game.h"

#include <math.h>

#define FRAMES 150
#define ROUNDS 60

struct failure {
    struct game *base, *head;
    enum schedule schedule;
    struct policy policy;
};

static enum verdict verdict_of(const struct failure *failure, const struct game *head)
{
    struct arena scratch = { 0 };
    struct comparison_input *input = game_input(&scratch, failure->base, head, failure->schedule);
    input->policy = failure->policy;
    enum verdict verdict = decision_of(&scratch, judged(input)).verdict;
    arena_free(&scratch);
    return verdict;
}

/* Any scene, with a slow opening, a heavy stretch or a cap, that head slows in any of four ways. */
static struct failure any_failure(struct arena *arena, struct random *random)
{
    for (;;) {
        struct failure failure = { game_new(arena),
                                   .schedule = (enum schedule)random_below(random, SCHEDULE_STORED),
                                   .policy = policy_default() };
        struct game *base = failure.base;
        base->frames = FRAMES;
        game_add(base, RENDER, 0, random_below(random, 2) * random_below(random, 40), 6);
        game_add(base, RENDER, FRAMES - random_below(random, 2) * random_below(random, 70), FRAMES,
                 3);
        base->cap_ms = random_below(random, 3) ? 0 : 16.68;
        base->cap_is_marked = random_below(random, 2);
        base->cap_block = base->cap_is_marked ? "vsync" : NULL;

        failure.head = game_copy(arena, base);
        size_t way = random_below(random, 4), first = random_below(random, FRAMES - 10);
        if (way == 0)
            game_add(failure.head, PHYSICS, 0, FRAMES, 0.2 + 2 * random_unit(random));
        else if (way == 1)
            game_add(failure.head, PHYSICS, first, MIN(first + 40, FRAMES - 5),
                     4 * random_unit(random));
        else if (way == 2)
            game_add(failure.head, PHYSICS, first, first + 1, 40);
        else
            game_add(failure.head, PHYSICS, 0, FRAMES, 0.1);
        if (way == 3)
            failure.policy =
                policy_of(arena, "{'rules': [{'block': 'phys*', 'threshold_pct': 1}]}");
        if (verdict_of(&failure, failure.head) == VERDICT_REGRESSION)
            return failure;
    }
}

static void check_property(struct arena *arena, uint64_t seed,
                           void (*change)(struct game *head, struct random *random))
{
    struct random random = { seed };
    for (int round = 0; round < ROUNDS; round++) {
        struct failure failure = any_failure(arena, &random);
        struct game *changed = game_copy(arena, failure.head);
        change(changed, &random);
        if (verdict_of(&failure, changed) <= VERDICT_PASS)
            test_fail(__FILE__, __LINE__, "round %d passes", round);
    }
}

static void add_time(struct game *head, struct random *random)
{
    size_t first = random_below(random, 2) * random_below(random, FRAMES);
    game_add(head, random_below(random, GPU), first, first + 1 + random_below(random, FRAMES),
             exp(6 * random_unit(random) - 3));
}

TEST(adding_time_to_the_same_frames_of_every_run_never_earns_a_pass)
{
    check_property(arena, 1, add_time);
}

static void cut_short(struct game *head, struct random *random)
{
    head->frames = 1 + random_below(random, FRAMES - 1);
}

TEST(cutting_head_short_never_earns_a_pass)
{
    check_property(arena, 2, cut_short);
}

static void add_idle_frames(struct game *head, struct random *random)
{
    head->frames += 1 + random_below(random, FRAMES);
    game_add(head, PHYSICS, FRAMES, GAME_MAX_FRAMES, -2.99);
    game_add(head, RENDER, FRAMES, GAME_MAX_FRAMES, -4);
}

TEST(adding_idle_frames_never_earns_a_pass)
{
    check_property(arena, 3, add_idle_frames);
}

static void rename_or_drop(struct game *head, struct random *random)
{
    static const char *const names[] = { NULL, "other", "physics2", "tick/physics" };
    const char **paths[] = { &head->blocks[PHYSICS].path, &head->blocks[RENDER].path,
                             &head->cap_block };
    *paths[random_below(random, COUNT(paths))] = names[random_below(random, COUNT(names))];
}

TEST(renaming_or_dropping_a_block_never_earns_a_pass)
{
    check_property(arena, 4, rename_or_drop);
}
