/* What the hook needs of the operating system. linux/ and windows/ each provide it. */
#ifndef PROBE_HOOK_SYSTEM_H
#define PROBE_HOOK_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The file beside the recording in which the runner reads events, for appending; or NULL. */
FILE *system_open_events(void);

/* The calling thread's CPU time. It must resolve microseconds, but may be off by a small factor. */
int64_t system_thread_cpu_ns(void);

/* The program's window, which the other side's covers between turns. A covered window is cheaper to
 * show, and some engines stop drawing in it. Zeroed, it is none. */
struct window {
    enum {
        WINDOW_XLIB,
        WINDOW_XCB,
        WINDOW_WIN32,
    } kind;
    void *connection; /* to the X server */
    uintptr_t id;     /* of any drawable, or a window's handle */
};

void window_raise(struct window window);

/* For Xlib's only. */
bool window_is_shown(struct window window);

#endif
