/* GPU blocks for OpenGL 3.3 and later. It needs no GL header.
 *
 *     static fg_gl gpu;
 *     fg_gl_open(&gpu, SDL_GL_GetProcAddress);
 *
 *     fg_gl_begin(&gpu, "shadows");
 *     draw_shadows();
 *     fg_gl_end(&gpu);
 *     fg_gl_frame(&gpu);
 *     swap_buffers();
 *     FG_FRAME();
 *
 *     fg_gl_close(&gpu);
 *
 * Use it on one thread, with one context current. A name must last for eight frames.
 */
#ifndef FRAMEGATE_GL_H
#define FRAMEGATE_GL_H

#include "framegate_gpu.h"

#include <string.h>

#ifdef _WIN32
#define FG_GL_CALL_ __stdcall
#else
#define FG_GL_CALL_
#endif

enum {
    FG_GL_VERSION_ = 0x1f02,
    FG_GL_QUERY_RESULT_ = 0x8866,
    FG_GL_QUERY_RESULT_AVAILABLE_ = 0x8867,
    FG_GL_TIMESTAMP_ = 0x8e28,
    FG_GL_QUERY_BUFFER_ = 0x9192,
    FG_GL_QUERY_BUFFER_BINDING_ = 0x9193
};

/* Its members may change. */
typedef struct fg_gl {
    struct fg_gpu_ gpu;
    bool timing, has_query_buffers;
    unsigned queries[FG_GPU_QUERIES_];
    const unsigned char *(FG_GL_CALL_ *get_string)(unsigned name);
    void(FG_GL_CALL_ *finish)(void);
    void(FG_GL_CALL_ *generate)(int count, unsigned *queries);
    void(FG_GL_CALL_ *remove)(int count, const unsigned *queries);
    void(FG_GL_CALL_ *stamp)(unsigned query, unsigned target);
    void(FG_GL_CALL_ *result)(unsigned query, unsigned which, uint64_t *result);
    void(FG_GL_CALL_ *get)(unsigned name, int *value);
    void(FG_GL_CALL_ *bind)(unsigned target, unsigned buffer);
} fg_gl;

/* A loader gives either an object's pointer, as SDL2's does, or a function's, as those of SDL3,
 * GLFW and EGL do. One member is set. */
struct fg_gl_loader_ {
    void *(*object)(const char *name);
    void (*(*function)(const char *name))(void);
};

/* ISO C has no cast from an object's pointer to a function's. */
static inline bool fg_gl_load_(struct fg_gl_loader_ load, const char *name, void *function)
{
    void (*address)(void) = load.function ? load.function(name) : NULL;
    void *object = load.object ? load.object(name) : NULL;
    if (object)
        memcpy(&address, &object, sizeof address);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static inline bool fg_gl_open_(fg_gl *gl, struct fg_gl_loader_ load)
{
    memset(gl, 0, sizeof *gl);
    if (!fg_gl_load_(load, "glFinish", &gl->finish) ||
        !fg_gl_load_(load, "glGetString", &gl->get_string))
        return false;
    const unsigned char *version = gl->get_string(FG_GL_VERSION_);
    bool recent = version && version[0] <= '9' &&
                  (version[0] > '3' || (version[0] == '3' && version[2] >= '3'));
    gl->timing = recent && fg_gl_load_(load, "glGenQueries", &gl->generate) &&
                 fg_gl_load_(load, "glDeleteQueries", &gl->remove) &&
                 fg_gl_load_(load, "glQueryCounter", &gl->stamp) &&
                 fg_gl_load_(load, "glGetQueryObjectui64v", &gl->result);
    gl->has_query_buffers = gl->timing && strncmp((const char *)version, "4.4", 3) >= 0 &&
                            fg_gl_load_(load, "glGetIntegerv", &gl->get) &&
                            fg_gl_load_(load, "glBindBuffer", &gl->bind);
    if (gl->timing)
        gl->generate(FG_GPU_QUERIES_, gl->queries);
    return gl->timing;
}

/* False if the context has no timestamps. The other calls then time nothing, and are harmless. */
static inline bool fg_gl_open(fg_gl *gl, void *(*load)(const char *name))
{
    const struct fg_gl_loader_ loader = { load, NULL };
    return fg_gl_open_(gl, loader);
}

#ifdef __cplusplus
#define fg_gl_open_functions_ fg_gl_open
#else
#define fg_gl_open(gl, load)                                                                       \
    _Generic((load), void (*(*)(const char *))(void)                                               \
             : fg_gl_open_functions_, default                                                      \
             : fg_gl_open)(gl, load)
#endif

static inline bool fg_gl_open_functions_(fg_gl *gl, void (*(*load)(const char *name))(void))
{
    const struct fg_gl_loader_ loader = { NULL, load };
    return fg_gl_open_(gl, loader);
}

static inline void fg_gl_begin(fg_gl *gl, const char *name)
{
    int query = gl->timing ? fg_gpu_begin_(&gl->gpu, name) : (int)FG_GPU_UNTIMED_;
    if (query != FG_GPU_UNTIMED_)
        gl->stamp(gl->queries[query], FG_GL_TIMESTAMP_);
}

static inline void fg_gl_end(fg_gl *gl)
{
    int query = fg_gpu_end_(&gl->gpu);
    if (query != FG_GPU_UNTIMED_)
        gl->stamp(gl->queries[query], FG_GL_TIMESTAMP_);
}

static inline void fg_gl_collect_(fg_gl *gl)
{
    for (const struct fg_gpu_frame_ *frame; (frame = fg_gpu_awaited_(&gl->gpu)) != NULL;) {
        const unsigned *queries = gl->queries + fg_gpu_first_query_(gl->gpu.oldest);
        uint64_t ticks[FG_GPU_FRAME_QUERIES_] = { 0 };
        for (int i = 0; i < 2 * frame->count; i++) {
            uint64_t available = 0;
            gl->result(queries[i], FG_GL_QUERY_RESULT_AVAILABLE_, &available);
            if (!available)
                return;
            gl->result(queries[i], FG_GL_QUERY_RESULT_, &ticks[i]);
        }
        fg_gpu_retire_(&gl->gpu, ticks, 1);
    }
}

static inline void fg_gl_close_frame_(fg_gl *gl, bool wait)
{
    while (gl->gpu.depth > 0)
        fg_gl_end(gl);
    fg_gpu_close_frame_(&gl->gpu);
    if (wait && gl->finish) {
        FG_BEGIN_WAIT("gpu wait");
        gl->finish();
        FG_END();
    }

    /* With a buffer bound for them, results would be written into that. */
    int bound = 0;
    if (gl->has_query_buffers)
        gl->get(FG_GL_QUERY_BUFFER_BINDING_, &bound);
    if (bound)
        gl->bind(FG_GL_QUERY_BUFFER_, 0);
    fg_gl_collect_(gl);
    if (bound)
        gl->bind(FG_GL_QUERY_BUFFER_, (unsigned)bound);
}

/* Once a frame, after the last block. It waits for the GPU only if a turn ends. */
static inline void fg_gl_frame(fg_gl *gl)
{
    fg_gl_close_frame_(gl, fg_in_lockstep());
}

/* Waits for the last frames' times. */
static inline void fg_gl_close(fg_gl *gl)
{
    fg_gl_close_frame_(gl, gl->timing);
    if (gl->timing)
        gl->remove(FG_GPU_QUERIES_, gl->queries);
    memset(gl, 0, sizeof *gl);
}

#endif
