/* What `--hook gl` preloads this library for. A program reaches GL by linking to it, through dlsym,
 * or through a GetProcAddress that it found in one of those ways; all three lead to the functions
 * here.
 */
#include "probe/hook/gl_calls.h"
#include "probe/hook/gl_timing.h"
#include "probe/hook/timing.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

typedef void *lookup_function(const char *name);
typedef void *dlsym_function(void *library, const char *name);

#define CALLS(X) TIMED_CALLS(X) TIMED_EGL_CALLS(X) INTERVAL_CALLS(X)

#define SLOT_OF_CALL(kind, name, parameters, arguments) SLOT_##name,
#define SLOT_OF_LOOKUP(name) SLOT_##name,
enum slot {
    CALLS(SLOT_OF_CALL) LOOKUPS(SLOT_OF_LOOKUP) SLOT_COUNT
};

static void *_Atomic real[SLOT_COUNT];

static dlsym_function *real_dlsym(void)
{
    static const char *const versions[] = { "GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17" };
    static dlsym_function *_Atomic found;
    for (size_t i = 0; !found && i < sizeof versions / sizeof *versions; i++)
        found = (dlsym_function *)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    return found;
}

/* We remember functions, so their library must stay where it is. SDL unloads libEGL between
 * windows, and loads it again. */
static void *kept_loaded(void *function)
{
    Dl_info library;
    if (function && dladdr(function, &library))
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    return function;
}

/* A library that the program loaded privately is not among the next ones. */
static void *real_export(const char *name)
{
    static const char *const libraries[] = { "libGL.so.1", "libGLX.so.0", "libEGL.so.1" };
    void *function = real_dlsym()(RTLD_NEXT, name);
    for (size_t i = 0; !function && i < sizeof libraries / sizeof *libraries; i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
        function = library ? real_dlsym()(library, name) : NULL;
    }
    return kept_loaded(function);
}

void *real_function(const char *name)
{
    static const char *const lookups[] = { "glXGetProcAddressARB", "eglGetProcAddress" };
    void *function = real_export(name);
    for (size_t i = name[0] == 'e'; !function && i < (name[2] == 'X' ? 1u : 2u); i++) {
        lookup_function *lookup = (lookup_function *)real_export(lookups[i]);
        function = lookup ? lookup(name) : NULL;
    }
    return function;
}

static void *real_at(enum slot slot, const char *name)
{
    if (!real[slot])
        real[slot] = real_function(name);
    return real[slot];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists of parameters */
#define DEFINE_CALL(kind, name, parameters, arguments)                                             \
    EXPORTED void name parameters;                                                                 \
    void name parameters                                                                           \
    {                                                                                              \
        gl_before(CALL_##kind);                                                                    \
        ((void(*) parameters)real_at(SLOT_##name, #name)) arguments;                               \
        gl_after();                                                                                \
    }

#define DEFINE_EGL_CALL(kind, name, parameters, arguments)                                         \
    EXPORTED int name parameters;                                                                  \
    int name parameters                                                                            \
    {                                                                                              \
        gl_before(CALL_##kind);                                                                    \
        int result = ((int(*) parameters)real_at(SLOT_##name, #name))arguments;                    \
        gl_after();                                                                                \
        return result;                                                                             \
    }

#define DEFINE_INTERVAL_CALL(type, name, parameters, body)                                         \
    EXPORTED type name parameters;                                                                 \
    type name parameters                                                                           \
    {                                                                                              \
        type(*call) parameters = real_at(SLOT_##name, #name);                                      \
        (void)call, (void)interval;                                                                \
        body;                                                                                      \
    }

#define DEFINE_LOOKUP(name)                                                                        \
    EXPORTED void *name(const char *wanted);                                                       \
    void *name(const char *wanted)                                                                 \
    {                                                                                              \
        lookup_function *lookup = (lookup_function *)real_at(SLOT_##name, #name);                  \
        return lookup ? substitute(slot_of(wanted), lookup(wanted)) : NULL;                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static enum slot slot_of(const char *name);
static void *substitute(enum slot slot, void *function);

TIMED_CALLS(DEFINE_CALL)
TIMED_EGL_CALLS(DEFINE_EGL_CALL)
INTERVAL_CALLS(DEFINE_INTERVAL_CALL)
LOOKUPS(DEFINE_LOOKUP)

#define ENTRY_OF_CALL(kind, name, parameters, arguments) { #name, (void *)(name) },
#define ENTRY_OF_LOOKUP(name) { #name, (void *)(name) },
static const struct {
    const char *name;
    void *ours;
} entries[SLOT_COUNT] = { CALLS(ENTRY_OF_CALL) LOOKUPS(ENTRY_OF_LOOKUP) };

/* SLOT_COUNT for a function that is not ours. What GL looks up for itself, in the middle of a call,
 * must be the real one. */
static enum slot slot_of(const char *name)
{
    size_t slot =
        name && (name[0] == 'g' || name[0] == 'e') && !timing_is_inside() ? 0 : SLOT_COUNT;
    while (slot < SLOT_COUNT && strcmp(entries[slot].name, name) != 0)
        slot++;
    return (enum slot)slot;
}

/* Ours in place of a function that exists. A search of the whole process finds ours even where GL
 * is not loaded. */
static void *substitute(enum slot slot, void *function)
{
    if (slot == SLOT_COUNT || !function)
        return function;
    if (function == entries[slot].ours)
        return real_at(slot, entries[slot].name) ? function : NULL;
    if (!real[slot])
        real[slot] = kept_loaded(function);
    return entries[slot].ours;
}

/* dlsym searches from its caller's library, which it tells by its return address. So the last line
 * must be a jump, and build.mk compiles this file with the optimiser whatever CFLAGS says. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED void *dlsym(void *restrict library, const char *restrict name)
{
    enum slot slot = library == RTLD_NEXT ? SLOT_COUNT : slot_of(name);
    if (slot != SLOT_COUNT)
        return substitute(slot, real_dlsym()(library, name));
    return real_dlsym()(library, name);
}
