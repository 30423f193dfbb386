/* A made-up game whose every frame a test can set, for comparisons with known answers. */
#ifndef TESTS_UNIT_COMPARISON_GAME_H
#define TESTS_UNIT_COMPARISON_GAME_H

#include "tests/unit/comparison/fixture.h"

#define GAME_RUNS 6
#define GAME_MAX_FRAMES 900
#define GAME_MAX_BLOCKS 4

struct game_block {
    const char *thread, *path; /* without a path, its time is outside any block */
    bool wait;
    double ms[GAME_MAX_FRAMES];
};

/* A frame takes the sum of the main thread's blocks, or else `cap_ms`. */
struct game {
    size_t frames;
    struct game_block blocks[GAME_MAX_BLOCKS];
    double cap_ms;
    const char *cap_block; /* that holds the rest of a capped frame; NULL for none */
    bool cap_is_marked;    /* as a wait */
    bool cap_skips;        /* a late frame takes a multiple of `cap_ms` */

    const char *counter;
    double readings[GAME_MAX_FRAMES]; /* NaN for none */
    const char *checksum;
    size_t peak_memory_mib;
};

enum {
    PHYSICS,
    RENDER,
    EXTRA, /* takes no time until a test gives it some */
    GPU,   /* likewise, on a thread of its own */
};

/* 600 frames of 7 ms: 3 in physics and 4 in render. */
struct game *game_new(struct arena *arena);
struct game *game_copy(struct arena *arena, const struct game *game);

void game_add(struct game *game, size_t block, size_t first, size_t end, double ms);

/* Gives the counter that value in every `step`-th frame, and none in the others. */
void game_count(struct game *game, const char *counter, size_t step, double value);

/* The runs of both, each block varying by 0.3% from frame to frame, always in the same way. */
struct comparison_input *game_input(struct arena *arena, const struct game *base,
                                    const struct game *head, enum schedule schedule);

/* Interleaved runs, under a policy in JSON with ' for ". The result lasts until the next one. */
const json_t *game_judged(struct arena *arena, const struct game *base, const struct game *head,
                          const char *policy);

#define CHECK_VERDICT(result, verdict) CHECK_TEXT(text_at(result, "verdict"), verdict)

#endif
