/* The profiles of a comparison, gathered by function. Private to core/explain. */
#ifndef CORE_EXPLAIN_TALLY_H
#define CORE_EXPLAIN_TALLY_H

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/explain/explanation.h"

#include <string.h>

#define FEWEST_SAMPLES 20 /* of a function that is judged */

/* A stack of one run. */
struct charge {
    enum side_name side;
    size_t pair;
    const struct profile *profile;
    const struct profile_stack *stack;
    size_t depth;     /* of the place that is charged with it */
    size_t own_depth; /* of the innermost that is the project's own; usually the same */
};

struct tallied_function {
    const char *name;
    const struct code_place *place; /* any of its own, from head if that has one */
    struct charge *charges;         /* head's, and then base's */
    size_t charge_count;
    enum function_status status;
};

struct tally {
    struct arena *arena;
    const struct explain_input *input;
    struct tallied_function *functions;
    size_t count;
};

struct tally tally_make(struct arena *arena, const struct explain_input *input);

static inline const struct code_place *charge_place(const struct charge *charge, size_t depth)
{
    return &charge->profile->places[charge->stack->places[depth]];
}

/* Without its folder, which may differ between the sides. */
static inline const char *path_file_name(const char *file)
{
    const char *slash = file ? strrchr(file, '/') : NULL;
    return slash ? slash + 1 : file ? file : "";
}

static inline const char *place_file_name(const struct code_place *place)
{
    return path_file_name(place->file);
}

/* Without a lambda's line, which may differ between the sides. */
static inline const char *place_name(const struct code_place *place)
{
    return text_starts_with(place->function, LAMBDA_NAME " ") ? LAMBDA_NAME : place->function;
}

/* What the charge adds to the mean over pairs of head less base. */
static inline double charge_change_ms(const struct tally *tally, const struct charge *charge)
{
    return (charge->side == SIDE_HEAD ? 1 : -1) * charge->stack->ms / (double)tally->input->pairs;
}

/* The number that a line of base has in head. */
size_t line_in_head(const struct file_edits *edits, size_t line);

/* Sets `lines`, `edited` and `edit`. */
void explain_lines(const struct tally *tally, const struct tallied_function *function,
                   struct function_change *change);

/* Sets `calls`. */
void explain_calls(const struct tally *tally, struct explanation *explanation);

#endif
