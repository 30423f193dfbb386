/* The profiles of a comparison, gathered by function. Private to core/explain. */
#ifndef CORE_EXPLAIN_TALLY_H
#define CORE_EXPLAIN_TALLY_H

#include "core/base/table.h"
#include "core/explain/explanation.h"

#include <string.h>

/* A stack of one run. */
struct charge {
    enum side_name side;
    size_t pair;
    const struct profile *profile;
    const struct profile_stack *stack;
    size_t depth; /* of the place that is charged with it */
};

struct tallied_function {
    const struct code_place *place; /* any of its own, from head if that has one */
    struct charge *charges;         /* head's, and then base's */
    size_t charge_count;
    enum function_status status;
};

struct tally {
    struct arena *arena;
    const struct explain_input *input;
    struct table shared_names, numbers;
    struct tallied_function *functions;
    size_t count;
};

static inline const struct code_place *charge_place(const struct charge *charge, size_t depth)
{
    return &charge->profile->places[charge->stack->places[depth]];
}

/* Without its folder, which may differ between the sides. */
static inline const char *place_file_name(const struct code_place *place)
{
    const char *slash = place->file ? strrchr(place->file, '/') : NULL;
    return slash ? slash + 1 : place->file ? place->file : "";
}

/* What the charge adds to the mean over pairs of head less base. */
static inline double charge_change_ms(const struct tally *tally, const struct charge *charge)
{
    return (charge->side == SIDE_HEAD ? 1 : -1) * charge->stack->ms / (double)tally->input->pairs;
}

/* Sets `lines`, `edited` and `edit`. */
void explain_lines(const struct tally *tally, const struct tallied_function *function,
                   struct function_change *change);

/* Sets `calls`. */
void explain_calls(const struct tally *tally, struct explanation *explanation);

#endif
