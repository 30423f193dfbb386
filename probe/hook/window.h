/* The program's window, which the other side's covers between turns. */
#ifndef PROBE_HOOK_WINDOW_H
#define PROBE_HOOK_WINDOW_H

/* Raises the window that this thread draws to with GLX, if there is one. A covered window is
 * cheaper to show, and some engines stop drawing in it. */
void window_raise(void);

#endif
