/* The functions of OpenGL that the hook calls itself, and what a context can do. Their few types
 * and numbers are spelled out, so that no header is needed. */
#ifndef PROBE_HOOK_GL_FUNCTIONS_H
#define PROBE_HOOK_GL_FUNCTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    GL_SYNC_FLUSH_COMMANDS_BIT = 1,
    GL_DOUBLEBUFFER = 0x0c32,
    GL_RENDERER = 0x1f01,
    GL_VERSION = 0x1f02,
    GL_EXTENSIONS = 0x1f03,
    GL_NUM_EXTENSIONS = 0x821d,
    GL_QUERY_COUNTER_BITS = 0x8864,
    GL_QUERY_RESULT = 0x8866,
    GL_TIMESTAMP = 0x8e28,
    GL_SYNC_STATUS = 0x9114,
    GL_SYNC_GPU_COMMANDS_COMPLETE = 0x9117,
    GL_SIGNALED = 0x9119,
    GL_TIMEOUT_EXPIRED = 0x911b,
    GL_QUERY_BUFFER = 0x9192,
    GL_QUERY_BUFFER_BINDING = 0x9193,
};

struct gl_functions {
    const char *renderer, *version;
    bool has_fences, has_timestamps, has_query_buffers;
    bool is_software, is_egl;
    bool has_back_buffer; /* known only under GLX */

    void (*Flush)(void), (*Finish)(void);
    void (*GetIntegerv)(unsigned name, int *value);
    void (*GetInteger64v)(unsigned name, int64_t *value);
    void (*BindBuffer)(unsigned target, unsigned buffer);
    void *(*FenceSync)(unsigned condition, unsigned flags);
    unsigned (*ClientWaitSync)(void *fence, unsigned flags, uint64_t timeout_ns);
    void (*DeleteSync)(void *fence);
    void (*GenQueries)(int count, unsigned *queries);
    void (*DeleteQueries)(int count, const unsigned *queries);
    void (*QueryCounter)(unsigned query, unsigned target);
    void (*GetQueryObjectui64v)(unsigned query, unsigned name, uint64_t *result);
};

/* The context that GLX or EGL has made current on this thread, or NULL. */
void *gl_current_handle(void);

/* For that context. */
void gl_functions_load(struct gl_functions *gl);

/* For the X11 window that it draws in, if it has one. */
bool gl_window_is_shown(void);
void gl_raise_window(void);

#endif
