/* The library that the runner preloads into every process of a command. It only watches for a
 * library that uses the GPU, and then loads the rest of the hook.
 *
 * It must do no harm in any program, so it is linked against no libc, and takes its few functions
 * from whichever the program has. It exports no name of GL's, since programs use those for their
 * own variables. Where the rest of the hook cannot be loaded, the program runs unobserved.
 */
#include "probe/hook/preload.h"

#include "probe/source/observer.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Before glibc 2.34 these are in libdl, which every library for the GPU needs. */
#pragma weak dlopen
#pragma weak dlsym
#pragma weak dlerror

static const struct interceptor *_Atomic interceptor;
static atomic_bool has_started;

struct search {
    unsigned long long loads; /* that the process has made; at first, when we last looked */
    bool is_under_way, found;
};

static int visit(struct dl_phdr_info *module, size_t size, void *context)
{
    struct search *search = context;
    (void)size;
    if (!search->is_under_way && module->dlpi_adds == search->loads)
        return 1;
    search->is_under_way = true;
    search->loads = module->dlpi_adds;
    search->found = module->dlpi_name && is_gpu_library(module->dlpi_name);
    return search->found;
}

static void look(void)
{
    static _Atomic unsigned long long loads;
    struct search search = { .loads = loads };
    dl_iterate_phdr(visit, &search);
    const char *path = search.found && dlopen ? getenv(HOOK_LIBRARY_VARIABLE) : NULL;
    if (path && !interceptor) {
        void *library = dlopen(path, RTLD_NOW);
        interceptor = library ? dlsym(library, "framegate_interceptor") : NULL;
    }
    loads = search.loads;
    if (path && interceptor)
        interceptor->redirect_imports();
    if (path)
        dlerror();
}

EXPORTED struct observer OBSERVER = { .libraries_changed = look };

__attribute__((constructor)) static void start(void)
{
    has_started = true;
    look();
}

/* The result is kept, so that the call is no jump and the search starts from this library. */
void *framegate_find_next(const char *name)
{
    void *volatile function = dlsym(RTLD_NEXT, name);
    return function;
}

/* dlsym searches from its caller's library, which it tells by its return address. So the last line
 * must be a jump, and build.mk compiles this file with the optimiser whatever CFLAGS says. Those
 * who ask for the next function are wrappers themselves, and may be in no state for more calls. */
EXPORTED void *framegate_dlsym(void *library, const char *name);
void *framegate_dlsym(void *library, const char *name)
{
    if (has_started && library != RTLD_NEXT) {
        look();
        if (interceptor && interceptor->wraps(name))
            return interceptor->wrap(name, dlsym(library, name));
    }
    return dlsym(library, name);
}

__asm__(".symver framegate_dlsym, dlsym@GLIBC_2.2.5");
__asm__(".symver framegate_dlsym, dlsym@GLIBC_2.17");
__asm__(".symver framegate_dlsym, dlsym@GLIBC_2.34");
