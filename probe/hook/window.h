/* The program's window, which the other side's covers between turns. A covered window is cheaper to
 * show, and some engines stop drawing in it. */
#ifndef PROBE_HOOK_WINDOW_H
#define PROBE_HOOK_WINDOW_H

#include <stdint.h>

/* These do nothing if given NULL. */
void window_raise_xlib(void *display, unsigned long window);
void window_raise_xcb(void *connection, uint32_t window);

#endif
