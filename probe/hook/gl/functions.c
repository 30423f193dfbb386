#include "probe/hook/gl/functions.h"

#include "probe/hook/observer.h"
#include "probe/hook/system.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void *lookup_function(const char *name);

/* A window system that the program has loaded, perhaps privately. */
static struct system {
    const char *library, *current_name, *lookup_name;
    void *(*_Atomic current)(void);
} systems[] = {
    { "libGLX.so.0", "glXGetCurrentContext", .lookup_name = "glXGetProcAddressARB" },
    { "libEGL.so.1", "eglGetCurrentContext", .lookup_name = "eglGetProcAddress" },
    { "libGL.so.1", "glXGetCurrentContext", .lookup_name = "glXGetProcAddressARB" },
};

/* The library stays loaded from now on. */
static void *export_of(const struct system *system, const char *name)
{
    observer_enter();
    void *library = dlopen(system->library, RTLD_LAZY | RTLD_NOLOAD);
    void *function = library ? dlsym(library, name) : NULL;
    dlerror();
    observer_leave();
    return function;
}

/* To look for a library that is not loaded is slow, so those that are known are asked first. */
static const struct system *current_system(void)
{
    for (int looks = 0; looks < 2; looks++) {
        for (struct system *system = systems; system < systems + COUNT(systems); system++) {
            if (looks && !system->current)
                system->current = (void *(*)(void))export_of(system, system->current_name);
            if (system->current && system->current())
                return system;
        }
    }
    return NULL;
}

void *gl_current_handle(void)
{
    const struct system *system = current_system();
    return system ? system->current() : NULL;
}

static bool has_extension(const struct gl_functions *gl, lookup_function *lookup, int version,
                          const char *name)
{
    if (version < 30) {
        const char *all = ((const char *(*)(unsigned))lookup("glGetString"))(GL_EXTENSIONS);
        return all && strstr(all, name);
    }
    const char *(*extension)(unsigned, unsigned) = lookup("glGetStringi");
    int count = 0;
    gl->GetIntegerv(GL_NUM_EXTENSIONS, &count);
    while (count > 0 && strcmp(extension(GL_EXTENSIONS, (unsigned)count - 1), name) != 0)
        count--;
    return count > 0;
}

/* "4.5 (Core Profile) Mesa" and "OpenGL ES 3.2 Mesa" give 45 and 32. */
static int version_of(const char *text)
{
    char *rest;
    long major = strtol(text + strcspn(text, "0123456789"), &rest, 10);
    return (int)(10 * major + (*rest ? strtol(rest + 1, NULL, 10) : 0));
}

static void *query_function(lookup_function *lookup, const char *name, bool is_embedded)
{
    char whole[64];
    snprintf(whole, sizeof whole, "%s%s", name, is_embedded ? "EXT" : "");
    return lookup(whole);
}

static void load_timestamps(struct gl_functions *gl, lookup_function *lookup, bool is_embedded)
{
    void (*describe)(unsigned, unsigned, int *) =
        query_function(lookup, "glGetQueryiv", is_embedded);
    gl->GenQueries = query_function(lookup, "glGenQueries", is_embedded);
    gl->DeleteQueries = query_function(lookup, "glDeleteQueries", is_embedded);
    gl->QueryCounter = query_function(lookup, "glQueryCounter", is_embedded);
    gl->GetQueryObjectui64v = query_function(lookup, "glGetQueryObjectui64v", is_embedded);
    int bits = 0;
    describe(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    gl->has_timestamps = bits > 0;
}

void gl_functions_load(struct gl_functions *gl)
{
    const struct system *system = current_system();
    lookup_function *lookup = (lookup_function *)export_of(system, system->lookup_name);
    const char *(*text_of)(unsigned) = lookup("glGetString");
    *gl = (struct gl_functions){
        .renderer = text_of(GL_RENDERER),
        .version = text_of(GL_VERSION),
        .is_egl = system->lookup_name[0] == 'e',
        .Flush = lookup("glFlush"),
        .Finish = lookup("glFinish"),
        .GetIntegerv = lookup("glGetIntegerv"),
        .GetInteger64v = lookup("glGetInteger64v"),
        .BindBuffer = lookup("glBindBuffer"),
        .FenceSync = lookup("glFenceSync"),
        .ClientWaitSync = lookup("glClientWaitSync"),
        .DeleteSync = lookup("glDeleteSync"),
    };
    if (!gl->renderer || !gl->version) {
        gl->renderer = gl->version = "";
        return;
    }

    int version = version_of(gl->version);
    bool is_embedded = strstr(gl->version, "OpenGL ES");
    int is_doubled = !gl->is_egl;
    if (is_doubled && !is_embedded)
        gl->GetIntegerv(GL_DOUBLEBUFFER, &is_doubled);
    gl->has_back_buffer = is_doubled;
    gl->is_software = strstr(gl->renderer, "llvmpipe");
    gl->has_fences =
        version >= (is_embedded ? 30 : 32) || has_extension(gl, lookup, version, "GL_ARB_sync");
    gl->has_query_buffers = has_extension(gl, lookup, version, "GL_ARB_query_buffer_object") ||
                            (!is_embedded && version >= 44);
    if (gl->has_fences &&
        ((!is_embedded && version >= 33) ||
         has_extension(gl, lookup, version,
                       is_embedded ? "GL_EXT_disjoint_timer_query" : "GL_ARB_timer_query")))
        load_timestamps(gl, lookup, is_embedded);
}

static struct window current_window(void)
{
    const struct system *system = current_system();
    void *(*display)(void) = system ? export_of(system, "glXGetCurrentDisplay") : NULL;
    unsigned long (*drawable)(void) = system ? export_of(system, "glXGetCurrentDrawable") : NULL;
    return display && drawable ? (struct window){ WINDOW_XLIB, display(), drawable() }
                               : (struct window){ 0 };
}

bool gl_window_is_shown(void)
{
    return window_is_shown(current_window());
}

void gl_raise_window(void)
{
    window_raise(current_window());
}
