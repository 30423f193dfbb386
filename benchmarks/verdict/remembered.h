/* Trials in which the noise of earlier comparisons is remembered, and things that it could not
 * foresee. */
#ifndef BENCHMARKS_VERDICT_REMEMBERED_H
#define BENCHMARKS_VERDICT_REMEMBERED_H

#include "benchmarks/verdict/trial.h"

enum novelty {
    NOVELTY_NONE,
    NOVELTY_ROUGH_FRAMES, /* head's frames vary by 5 to 15% */
    NOVELTY_ROUGH_RUNS,   /* head's runs vary by 1 to 5% */
    NOVELTY_BUSY_MACHINE,
    NOVELTY_TWO_SPEEDS, /* a fifth of head's runs are 5% slower; or, if it is slower, half by 10% */
    NOVELTY_RARE_STALL, /* if it is slower: in 30 to 90% of head's runs, and nothing else */
    NOVELTY_COUNT,
};
extern const char *const novelty_names[NOVELTY_COUNT];

/* An unchanged program on a quiet machine, with one thread or limited by its GPU, and with long
 * runs. It has no cap, and nothing that comes at random but the noise of its frames and runs. Every
 * other seed has a GPU, and every third has sections. */
struct trial trial_draw_steady(uint64_t seed);

/* Compares base with itself a few times, and gives the trial what that showed. */
void trial_remember(struct arena *arena, struct trial *trial);

/* A steady trial with that novelty, whose head is 5% slower on average or else not slower. */
struct trial trial_with(struct trial steady, enum novelty novelty, bool slower,
                        const struct noise_sets *noise);

/* Of both sides, the solo runs included. */
size_t trial_runs(const struct comparison_input *input);

#endif
