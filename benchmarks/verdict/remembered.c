#include "benchmarks/verdict/remembered.h"

#include <math.h>

#define MOST_FRAMES 450
#define LEAST_RUN_MS 2500
#define EARLIER_COMPARISONS 3
#define SLOWER 1.05

const char *const novelty_names[NOVELTY_COUNT] = {
    "steady, one thread", "rougher frames", "rougher runs",
    "a busy machine",     "two speeds",     "a rare stall",
};

static bool is_steady(const struct program *program, enum helper helper)
{
    bool is_limited = helper == HELPER_NONE || program->helper_ms * fmin(program->helper_step, 1) >
                                                   1.2 * (program->main_ms + program->outside_ms);
    return program->helper == helper && is_limited && program->record == RECORD_ALL &&
           program->length_spread == 0 && program->cap_ms == 0 && program->pause_chance == 0 &&
           program->tick_ms == 0 && (!program->stall_count || program->stalls->chance == 1) &&
           program->frames < MOST_FRAMES &&
           (double)program->frames * program->main_ms >= LEAST_RUN_MS;
}

struct trial trial_draw_steady(uint64_t seed)
{
    struct trial trial = { .random = { seed }, .host = { .kind = HOST_QUIET } };
    trial.random.state = random_next(&trial.random);
    do
        trial.base = program_draw(&trial.random, CHANGE_NONE);
    while (!is_steady(&trial.base, seed % 2 ? HELPER_GPU : HELPER_NONE));
    if (seed % 3 == 0)
        program_divide(&trial.random, &trial.base);
    trial.head = trial.base;
    return trial;
}

void trial_remember(struct arena *arena, struct trial *trial)
{
    struct noise *noise = arena_new(arena, struct noise);
    for (size_t i = 0; i < EARLIER_COMPARISONS; i++) {
        struct trial earlier = *trial;
        earlier.head = earlier.base;
        earlier.random.state = random_next(&trial->random);
        earlier.host.random.state = random_next(&trial->random);
        struct comparison_input input;
        struct comparison comparison = trial_judge(arena, earlier, &input);
        if (noise_can_learn(&comparison))
            noise_learn(arena, noise, &input, &comparison, false, 0);
    }
    trial->noise = noise->count ? noise : NULL;
}

/* Noise is drawn as a logarithm, which adds half its variance to the mean. That is taken off. */
static void roughen(struct program *program, double *noise, double deviation)
{
    program_scale_work(program, exp((*noise * *noise - deviation * deviation) / 2));
    *noise = deviation;
}

struct trial trial_with(struct trial steady, enum novelty novelty, bool slower,
                        const struct noise_sets *noise)
{
    struct trial trial = steady;
    struct program *head = &trial.head;
    trial.random.state = random_next(&trial.random) + 2 * novelty + slower;
    trial.truth = slower ? TRUTH_SLOWER : TRUTH_NOT_SLOWER;
    double size = random_unit(&trial.random);
    if (novelty == NOVELTY_TWO_SPEEDS) {
        head->slow_run_chance = slower ? 0.5 : 0.2;
        head->slow_run = slower ? 2 * SLOWER - 1 : SLOWER;
    } else if (novelty == NOVELTY_RARE_STALL && slower) {
        program_add_stall(&trial.random, head);
        head->stalls[head->stall_count - 1].chance = 0.3 + 0.6 * size;
    } else if (slower) {
        program_scale_work(head, SLOWER);
    }

    if (novelty == NOVELTY_ROUGH_FRAMES)
        roughen(head, &head->frame_noise, 0.05 + 0.1 * size);
    if (novelty == NOVELTY_ROUGH_RUNS)
        roughen(head, &head->run_noise, 0.01 + 0.04 * size);
    while (novelty == NOVELTY_BUSY_MACHINE && trial.host.kind == HOST_QUIET)
        trial.host = host_draw(&trial.random, noise);
    return trial;
}

size_t trial_runs(const struct comparison_input *input)
{
    return 2 * (input->head.run_count + input->alone_count);
}
