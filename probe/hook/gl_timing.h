/* What the hook makes of a program's GL calls: frames, and the blocks in them. */
#ifndef PROBE_HOOK_GL_TIMING_H
#define PROBE_HOOK_GL_TIMING_H

enum call_kind {
    CALL_DRAW,
    CALL_UPLOAD,
    CALL_SYNC,
    CALL_FLUSH,
    CALL_SWAP,
    CALL_DESTROY, /* of a context */
};

/* Around each call. */
void gl_before(enum call_kind kind);
void gl_after(void);

/* From gl_intercept.c: a function of the loaded GL libraries, never our own; or NULL. */
void *real_function(const char *name);

#endif
