/* Times the work of the GL context that is current on the calling thread.
 *
 * GL does not say when it sends work to the GPU. So a batch starts at a call that gives work, and
 * stops where the program sends or awaits it, or ends a frame. Each has a timestamp at both ends,
 * and a fence. Nothing here changes state that the program can see, or raises an error. */
#ifndef PROBE_HOOK_GL_CONTEXT_H
#define PROBE_HOOK_GL_CONTEXT_H

#include "probe/hook/gl/functions.h"
#include "probe/hook/queue.h"

#include <stdatomic.h>

/* Most calls that give work need nothing from us. This counts them down, in the calling thread's
 * batch, until one does. */
struct gl_shortcut {
    unsigned calls_left, marks_seen;
    bool needs_no_block;
};
extern FAST_THREAD_LOCAL struct gl_shortcut gl_shortcut;
extern atomic_uint gl_marks_made;

static inline bool gl_can_skip_call(void)
{
    bool can = gl_shortcut.calls_left > 0 &&
               gl_shortcut.marks_seen == atomic_load_explicit(&gl_marks_made, memory_order_relaxed);
    gl_shortcut.calls_left -= can;
    return can;
}

/* Around the others. */
void gl_before_work(void);
void gl_after_work(void);

/* A NULL text ends a label. */
void gl_label(const char *text, ptrdiff_t size);

void gl_stop_batch(void);

/* After the program has sent its work. A thread that marks no frames has no other chance to finish
 * it before a turn ends. */
void gl_drain_if_turn_ends(void);

/* Before the thread's context changes, and before any is destroyed. NULL stands for all of EGL's.
 */
void gl_leave_context(void);
void gl_forget_context(const void *handle);

/* Our calls are not allowed between glBegin and glEnd, and would become part of a display list. */
void gl_forbid_calls(bool forbids);

/* At a frame mark, on whichever thread makes it. */
void gl_end_frame(enum queue_wait wait);

/* NULL if no context is current. */
const struct gl_functions *gl_current_functions(void);

#endif
