/* What the hook makes of a program's GL calls: frames, and the blocks in them. */
#ifndef PROBE_HOOK_TIMING_H
#define PROBE_HOOK_TIMING_H

#include <stdbool.h>

enum call_kind {
    CALL_DRAW,
    CALL_UPLOAD,
    CALL_SYNC,
    CALL_FLUSH,
    CALL_SWAP,
    CALL_DESTROY, /* of a context */
};

/* Around each call. One that a GL library makes from inside another is not timed. */
void timing_before(enum call_kind kind);
void timing_after(void);

/* Whether this thread is between those two. */
bool timing_is_inside(void);

/* From intercept.c: a function of the loaded GL libraries, never our own; or NULL. */
void *real_function(const char *name);

#endif
