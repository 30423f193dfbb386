/* Each function's address gets a wrapper of its own from a pool, so two libraries may have
 * functions of one name. In the 64-bit calling conventions of Linux, an integer or a pointer takes
 * the same place whatever its type, and spare arguments do no harm. So one signature serves all. */
#include "probe/hook/linux/wrappers.h"

#include "probe/hook/observer.h"
#include "probe/hook/preload.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(size_t) == 8, "wrappers need a 64-bit calling convention");

#define WRAPPER_COUNT 01000

#pragma weak framegate_find_next

static struct slot {
    void *_Atomic function; /* NULL until it has been looked up, by the last two */
    size_t (*handle)(struct call *call);
    char *name, *module_path;
} slots[WRAPPER_COUNT];
static size_t slot_count;
static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;

size_t call_through(struct call *call)
{
    const size_t *a = call->arguments;
    size_t b[10];
    va_list later;
    va_copy(later, call->later_arguments);
    for (size_t i = 0; i < COUNT(b); i++)
        b[i] = va_arg(later, size_t);
    va_end(later);
    return ((any_function *)call->function)(a[0], a[1], a[2], a[3], a[4], a[5], call->real_argument,
                                            b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8],
                                            b[9]);
}

/* As the loader would: among the process's libraries, and then among the module's own. */
__attribute__((noinline)) static void *look_up(struct slot *slot)
{
    observer_enter();
    void *function = framegate_find_next ? framegate_find_next(slot->name) : NULL;
    if (!function && *slot->module_path)
        function = dlsym(dlopen(slot->module_path, RTLD_LAZY | RTLD_NOLOAD), slot->name);
    observer_leave();
    if (!function) {
        fprintf(stderr, "symbol lookup error: undefined symbol: %s\n", slot->name);
        _Exit(127);
    }
    slot->function = function;
    return function;
}

/* The later arguments are variable so that they are only read: they may be the caller's own stack.
 */
#define DEFINE_WRAPPER(number)                                                                     \
    static size_t wrapper_##number(size_t a, size_t b, size_t c, size_t d, size_t e, size_t f,     \
                                   double real, ...)                                               \
    {                                                                                              \
        struct call call;                                                                          \
        size_t *to = call.arguments;                                                               \
        to[0] = a, to[1] = b, to[2] = c, to[3] = d, to[4] = e, to[5] = f;                          \
        call.real_argument = real;                                                                 \
        va_start(call.later_arguments, real);                                                      \
        call.function = slots[number].function;                                                    \
        call.function = call.function ? call.function : look_up(&slots[number]);                   \
        size_t result = slots[number].handle(&call);                                               \
        va_end(call.later_arguments);                                                              \
        return result;                                                                             \
    }

/* The numbers from 0000 to 0777, in octal. */
#define TIMES_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
/* clang-format off */
#define TIMES_64(X, n) \
    TIMES_8(X, n##0) TIMES_8(X, n##1) TIMES_8(X, n##2) TIMES_8(X, n##3) \
    TIMES_8(X, n##4) TIMES_8(X, n##5) TIMES_8(X, n##6) TIMES_8(X, n##7)
#define EACH_WRAPPER(X) \
    TIMES_64(X, 00) TIMES_64(X, 01) TIMES_64(X, 02) TIMES_64(X, 03) \
    TIMES_64(X, 04) TIMES_64(X, 05) TIMES_64(X, 06) TIMES_64(X, 07)
/* clang-format on */
#define ADDRESS_OF_WRAPPER(number) wrapper_##number,

EACH_WRAPPER(DEFINE_WRAPPER)
static any_function *const wrappers[WRAPPER_COUNT] = { EACH_WRAPPER(ADDRESS_OF_WRAPPER) };

static bool fits(const char *pattern, const char *name)
{
    while (*pattern && *pattern == *name)
        pattern++, name++;
    return *pattern == '*' || *pattern == *name;
}

static const struct wrapping *wrapping_of(const char *name)
{
    const struct wrapping *row = NULL;
    if (fits("cu*", name))
        row = cuda_wrappings;
    else if ((fits("gl*", name) || fits("egl*", name)) && !observer_wants_only_vulkan())
        row = gl_wrappings;
    while (row && row->pattern && !fits(row->pattern, name))
        row++;
    return row && row->handle ? row : NULL;
}

bool wrappers_cover(const char *name)
{
    return name && wrapping_of(name);
}

static bool is_same(const struct slot *slot, const struct slot *wanted)
{
    if (wanted->function)
        return slot->handle == wanted->handle && slot->function == wanted->function;
    return slot->name && strcmp(slot->name, wanted->name) == 0 &&
           strcmp(slot->module_path, wanted->module_path) == 0;
}

/* NULL when the pool is used up. */
static void *wrapper_for(struct slot wanted)
{
    pthread_mutex_lock(&slots_lock);
    size_t i = 0;
    while (i < slot_count && !is_same(&slots[i], &wanted) && (void *)wrappers[i] != wanted.function)
        i++;
    if (i == slot_count && i < WRAPPER_COUNT) {
        wanted.name = wanted.name ? strdup(wanted.name) : NULL;
        wanted.module_path = wanted.name ? strdup(wanted.module_path) : NULL;
        slots[i] = wanted;
        slot_count += wanted.function || wanted.module_path;
    }
    void *wrapper = i < slot_count ? (void *)wrappers[i] : NULL;
    pthread_mutex_unlock(&slots_lock);
    return wrapper;
}

void *wrappers_wrap(const char *name, void *function)
{
    const struct wrapping *row = name && function ? wrapping_of(name) : NULL;
    void *wrapper = row ? wrapper_for((struct slot){ function, row->handle, NULL, NULL }) : NULL;
    return wrapper ? wrapper : function;
}

void *wrappers_wrap_unbound(const char *name, const char *module_path)
{
    const struct wrapping *row = wrapping_of(name);
    return row ? wrapper_for((struct slot){ NULL, row->handle, (char *)name, (char *)module_path })
               : NULL;
}
