/* Wraps the functions of OpenGL and CUDA, whatever their parameters. */
#ifndef PROBE_HOOK_LINUX_WRAPPERS_H
#define PROBE_HOOK_LINUX_WRAPPERS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* A call on its way. Its function may have 16 integers or pointers, and one float. An argument that
 * is narrower than size_t has anything in its upper bits. */
struct call {
    size_t arguments[6];
    double real_argument;
    va_list later_arguments;
    void *function;
};

typedef size_t any_function(size_t, size_t, size_t, size_t, size_t, size_t, double, ...);

/* Makes the call, with its arguments as they now are, and gives its result. */
size_t call_through(struct call *call);

/* Quicker, for a function with no later arguments. */
static inline size_t call_through_short(const struct call *call)
{
    const size_t *a = call->arguments;
    return ((any_function *)call->function)(a[0], a[1], a[2], a[3], a[4], a[5],
                                            call->real_argument);
}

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
