/* PresentMon and its relatives record presents, in CSV or JSON. This makes the game's frames of
 * them, in one way for every format. */
#ifndef RUNNER_IMPORT_PRESENTS_H
#define RUNNER_IMPORT_PRESENTS_H

#include "core/run/builder.h"

enum {
    PRESENT_QUANTITIES = 7,
    PRESENT_NAMES = 4,
};

/* Parts of a frame become blocks. Latencies are no part of one, so they are counters. */
extern const struct present_quantity {
    const char *name;
    const char *thread; /* NULL for a counter */
    bool wait;
    const char *columns[PRESENT_NAMES]; /* its names over the tools and their releases */
} present_quantities[PRESENT_QUANTITIES];

enum present_origin {
    PRESENT_RENDERED,
    PRESENT_REPEATED,
    PRESENT_GENERATED,
};

/* Of a value of FrameType. */
enum present_origin present_origin_of(const char *frame_type);

/* NaN stands for what is not known. */
struct present {
    double ms;
    double not_displayed; /* 0 or 1 */
    enum present_origin origin;
    double multiplier; /* presents for each rendered frame, where their origins are not told */
    double quantities[PRESENT_QUANTITIES];
};

struct presents {
    struct builder *builder;
    size_t numbers[PRESENT_QUANTITIES], not_displayed; /* in the builder */
    struct present sum;                                /* of those since the last frame */
    size_t summed;
    size_t count, frames, untimed, not_rendered;
};

/* Call presents_free afterwards, even if this fails. */
MUST_USE bool presents_begin(struct presents *presents, struct error *err);
MUST_USE bool presents_add(struct presents *presents, struct present present, struct error *err);

/* Fills the run's frames, blocks, counters and notes. Messages call the time `column`. */
MUST_USE bool presents_finish(struct arena *arena, struct presents *presents, const char *column,
                              struct run *run, struct error *err);
void presents_free(struct presents *presents);

#endif
