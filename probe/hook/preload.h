/* What the runner, the preloaded library and the library for the GPU agree on. */
#ifndef PROBE_HOOK_PRELOAD_H
#define PROBE_HOOK_PRELOAD_H

#include "probe/source/observer.h"

/* On Windows one library is both. The runner loads it into its child, and it follows from there. */
#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#define HOOK_IS_FOR_WINDOWS true
#define HOOK_PRELOADED_LIBRARY OBSERVER_LIBRARY
#define HOOK_GPU_LIBRARY OBSERVER_LIBRARY
#else
#define EXPORTED __attribute__((visibility("default")))
#define HOOK_IS_FOR_WINDOWS false
#define HOOK_PRELOADED_LIBRARY "libframegate-hook.so"
#define HOOK_GPU_LIBRARY "libframegate-gpu.so"
#endif

/* The path of the library for the GPU. */
#define HOOK_LIBRARY_VARIABLE "FRAMEGATE_HOOK_LIBRARY"

/* Where frames come from. With one of --hook's words, the hook finds them. */
#define HOOK_MODE_VARIABLE "FRAMEGATE_HOOK"
#define HOOK_MODE_MARKS "marks"   /* the program's probe */
#define HOOK_MODE_EITHER "either" /* that, if it has started when graphics are first used */

/* The hook tells the runner that a process uses a graphics API, and that its probe lets the hook
 * observe that. */
#define HOOK_GRAPHICS_EVENT "graphics used"
#define HOOK_OBSERVED_EVENT "graphics observed"

/* The hook says so if it inferred frames, and the program then presented: those were its loading.
 * With the variable set, it infers none. */
#define HOOK_PRESENTS_EVENT "graphics presented late"
#define HOOK_PRESENTS_VARIABLE "FRAMEGATE_HOOK_PRESENTS"

/* The hook's first frames are a loading. The variable has two numbers of nanoseconds: how long it
 * lasts at least, and a time that its frames stay under. The hook says when it begins and ends, and
 * whether the first number cut into frames that may have been the game's. */
#define HOOK_LOADING_VARIABLE "FRAMEGATE_HOOK_LOADING_NS"
#define HOOK_LOADING_EVENT "loading screen shown"
#define HOOK_LOADED_EVENT "loading screen over"
#define HOOK_CLOCK_EVENT "loading screen ended by the clock"

#define HOOK_LOST_EVENT "graphics device lost"

/* A child process could not be given the hook. A sentence follows that says which, and why. */
#define HOOK_REFUSED_EVENT "hook refused: "

/* The library for the GPU exports one of these as `framegate_interceptor`. */
struct interceptor {
    void (*redirect_imports)(void); /* whenever libraries have been loaded */
    bool (*wraps)(const char *name);
    void *(*wrap)(const char *name, void *function);
};

/* From the preloaded library: a function of any library that the whole process can see. The program
 * itself is passed over, since it may only stand in for one. */
EXPORTED void *framegate_find_next(const char *name);

/* Whether this is the path of a library whose calls the hook wraps, or of a part of one. It uses no
 * libc, for the sake of preload.c. */
static inline bool is_gpu_library(const char *path)
{
    static const char starts[][14] = { "libGL.", "libGLX",     "libGLES", "libGLdispatch",
                                       "libEGL", "libOpenGL.", "libcuda." };
    const char *name = path;
    for (; *path; path++)
        name = *path == '/' ? path + 1 : name;
    for (unsigned i = 0; i < sizeof starts / sizeof *starts; i++) {
        unsigned size = 0;
        while (starts[i][size] && starts[i][size] == name[size])
            size++;
        if (!starts[i][size])
            return true;
    }
    return false;
}

#endif
