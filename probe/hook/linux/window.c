/* Xlib and XCB are used only if the program has loaded them, so their few types are spelled out
 * here. */
#include "probe/hook/system.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

typedef int error_handler(void *display, void *error);

static int ignore_error(void *display, void *error)
{
    (void)display, (void)error;
    return 0;
}

/* Calls a function of Xlib's with the window, and with `result` if it takes one more. */
static void call_xlib(const char *name, struct window window, void *result)
{
    void *xlib =
        window.connection && window.id ? dlopen("libX11.so.6", RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!xlib)
        return;

    int (*function)(void *, unsigned long, void *) = dlsym(xlib, name);
    int (*sync)(void *, int) = dlsym(xlib, "XSync");
    error_handler *(*set_handler)(error_handler *) = dlsym(xlib, "XSetErrorHandler");

    /* A drawable need not be a window, and the usual handler would end the program for that. */
    sync(window.connection, false);
    error_handler *programs_own = set_handler(ignore_error);
    function(window.connection, window.id, result);
    sync(window.connection, false);
    set_handler(programs_own);
    dlclose(xlib);
}

bool window_is_shown(struct window window)
{
    struct {
        int geometry[6];
        void *visual, *root;
        int styles[4];
        unsigned long backing[2];
        int saves_under;
        unsigned long colours;
        int has_colours, map_state;
        long rest[5];
    } attributes = { 0 };
    call_xlib("XGetWindowAttributes", window, &attributes);
    return attributes.map_state != 0;
}

static void raise_xcb(void *connection, uint32_t window)
{
    void *xcb = connection ? dlopen("libxcb.so.1", RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!xcb)
        return;
    unsigned (*configure)(void *, uint32_t, uint16_t, const uint32_t *) =
        dlsym(xcb, "xcb_configure_window_checked");
    void *(*check)(void *, unsigned) = dlsym(xcb, "xcb_request_check");

    const uint16_t stack_mode = 64;
    const uint32_t above = 0;
    free(check(connection, configure(connection, window, stack_mode, &above)));
    dlclose(xcb);
}

void window_raise(struct window window)
{
    if (window.kind == WINDOW_XCB)
        raise_xcb(window.connection, (uint32_t)window.id);
    else
        call_xlib("XRaiseWindow", window, NULL);
}
