/* The program's window, which the other side's covers between turns. A covered window is cheaper to
 * show, and some engines stop drawing in it. */
#ifndef PROBE_HOOK_WINDOW_H
#define PROBE_HOOK_WINDOW_H

#include <stdbool.h>
#include <stdint.h>

struct xlib_window {
    void *display;
    unsigned long id; /* of any drawable */
};

bool window_is_shown(struct xlib_window window);

/* These do nothing if given NULL. */
void window_raise_xlib(struct xlib_window window);
void window_raise_xcb(void *connection, uint32_t window);

#endif
