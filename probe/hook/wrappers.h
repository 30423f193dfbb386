/* Wraps the functions of OpenGL and CUDA, whatever their parameters. */
#ifndef PROBE_HOOK_WRAPPERS_H
#define PROBE_HOOK_WRAPPERS_H

#include <stdbool.h>
#include <stddef.h>

/* A wrapped function may have this many integers or pointers, and one float. */
#define WRAPPED_ARGUMENTS 16

/* A call on its way. An argument narrower than size_t has anything in its upper bits. */
struct call {
    size_t arguments[WRAPPED_ARGUMENTS];
    double real_argument;
    void *function;
};

/* Makes the call, with its arguments as they now are, and gives its result. */
size_t call_through(const struct call *call);

/* What is done in place of the functions with a name, or with a start of one that ends in '*'. The
 * first row that fits counts; if it has no handler, the function is left alone. A row without a
 * pattern ends a list. */
struct wrapping {
    const char *pattern;
    size_t (*handle)(struct call *call);
};

/* From gl/calls.c and cuda/calls.c. */
extern const struct wrapping gl_wrappings[], cuda_wrappings[];

bool wrappers_cover(const char *name);

/* The wrapper for a function of that name, or the function itself. NULL stays NULL. */
void *wrappers_wrap(const char *name, void *function);

/* The same for a function that a module has not called yet, and that the loader has not looked up.
 * The program's own path is empty. NULL if there is no wrapper. */
void *wrappers_wrap_unbound(const char *name, const char *module_path);

#endif
