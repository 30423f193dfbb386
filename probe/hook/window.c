/* Xlib is used only if the program has loaded it, so its few types are spelled out here. */
#include "probe/hook/window.h"

#include "probe/hook/timing.h"

#include <dlfcn.h>
#include <stddef.h>

typedef int error_handler(void *display, void *error);

static int ignore_error(void *display, void *error)
{
    (void)display, (void)error;
    return 0;
}

void window_raise(void)
{
    void *(*current_display)(void) = (void *(*)(void))real_function("glXGetCurrentDisplay");
    unsigned long (*current_drawable)(void) =
        (unsigned long (*)(void))real_function("glXGetCurrentDrawable");
    void *display = current_display && current_drawable ? current_display() : NULL;
    void *xlib = display ? dlopen("libX11.so.6", RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!xlib)
        return;

    int (*raise)(void *, unsigned long) =
        (int (*)(void *, unsigned long))dlsym(xlib, "XRaiseWindow");
    int (*sync)(void *, int) = (int (*)(void *, int))dlsym(xlib, "XSync");
    error_handler *(*set_handler)(error_handler *) =
        (error_handler * (*)(error_handler *)) dlsym(xlib, "XSetErrorHandler");

    /* A drawable need not be a window, and the usual handler would end the program for that. */
    sync(display, false);
    error_handler *programs_own = set_handler(ignore_error);
    raise(display, current_drawable());
    sync(display, false);
    set_handler(programs_own);
    dlclose(xlib);
}
