/* Where a run's CPU time went, as a sampler saw it. */
#ifndef CORE_RUN_PROFILE_H
#define CORE_RUN_PROFILE_H

#include "core/base/codec.h"

#define PROFILE_MAX_PLACES 60000
#define PROFILE_MAX_STACKS 50000

/* A line of a function, inlined or not. */
struct code_place {
    const char *function; /* or its file of code, in brackets */
    const char *file;     /* from the top of the project, if it is in it; NULL if unknown */
    size_t line;          /* 0 if unknown */
    bool is_own;          /* it is not from the system, the linker or a compiler's headers */

    /* Not in the JSON. */
    const char *source; /* that file on this machine */
    size_t first_line;  /* of the function */
    bool is_inlined;    /* into the place before it in a stack */
};

struct profile_stack {
    const char *thread, *block; /* the second is NULL outside any block, and under an old probe */
    const size_t *places;       /* at least one, the outermost first */
    size_t depth;
    double ms; /* a frame */
    size_t samples;
};

struct profile {
    const char *clock; /* "perf", the much coarser "timer", or on Windows "wall" */
    size_t frames;     /* that were sampled */
    struct code_place *places;
    size_t place_count;
    struct profile_stack *stacks;
    size_t stack_count;
};

/* A stack that refers to no place is left out on reading. */
void profile_fields(struct codec codec, struct profile *profile);

/* The innermost place that is the project's own, which is charged with what it calls in libraries;
 * or the innermost of all, if there is none. As an index into `stack->places`. */
size_t profile_charged_depth(const struct profile *profile, const struct profile_stack *stack);

#endif
