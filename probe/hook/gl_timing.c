#include "probe/hook/gl_timing.h"

#include "adapters/framegate_gl.h"
#include "probe/hook/timing.h"
#include "probe/hook/window.h"

#include <stdatomic.h>

static _Thread_local bool has_drawn, ends_frame;
static atomic_bool has_swapped;

/* One context's frames are timed on the GPU: the first to draw, for as long as it lives. */
static struct {
    fg_gl gl;
    void *context;
} gpu;
static _Thread_local bool owns_gpu;
static atomic_flag gpu_is_owned = ATOMIC_FLAG_INIT;

static void *current_context(void)
{
    static _Thread_local void *(*ask[2])(void);
    static const char *const names[] = { "glXGetCurrentContext", "eglGetCurrentContext" };
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < 2; i++) {
            if (round == 1 && !ask[i])
                ask[i] = (void *(*)(void))real_function(names[i]);
            void *context = ask[i] ? ask[i]() : NULL;
            if (context)
                return context;
        }
    }
    return NULL;
}

static bool gpu_is_current(void)
{
    return owns_gpu && current_context() == gpu.context;
}

static void gpu_begin_frame(void)
{
    if (!owns_gpu && current_context() && !atomic_flag_test_and_set(&gpu_is_owned)) {
        owns_gpu = true;
        gpu.context = current_context();
        fg_gl_open(&gpu.gl, real_function);
    }
    if (gpu_is_current())
        fg_gl_begin(&gpu.gl, "frame");
}

/* Any context may be the one that goes, and a new one may get its address. */
static void gpu_let_go(void)
{
    if (!owns_gpu)
        return;
    if (gpu_is_current())
        fg_gl_close(&gpu.gl);
    owns_gpu = false;
    atomic_flag_clear(&gpu_is_owned);
}

static void note_call(enum call_kind kind)
{
    if (kind == CALL_SWAP)
        has_swapped = true;
    ends_frame = (kind == CALL_SWAP || (kind == CALL_FLUSH && has_drawn && !has_swapped)) &&
                 timing_claims_frames(API_GL);
    if (kind == CALL_DESTROY)
        gpu_let_go();
    if (kind == CALL_DRAW && !has_drawn)
        gpu_begin_frame();
    has_drawn |= kind == CALL_DRAW;
    if (ends_frame && gpu_is_current())
        fg_gl_frame(&gpu.gl);
}

void gl_before(enum call_kind kind)
{
    static const enum hook_block blocks[] = {
        [CALL_DRAW] = BLOCK_DRAW,  [CALL_UPLOAD] = BLOCK_UPLOAD, [CALL_SYNC] = BLOCK_SYNC,
        [CALL_FLUSH] = BLOCK_SYNC, [CALL_SWAP] = BLOCK_SWAP,     [CALL_DESTROY] = BLOCK_SYNC,
    };
    if (timing_enter()) {
        note_call(kind);
        timing_begin(blocks[kind]);
    }
}

static void raise_window(void)
{
    void *(*display)(void) = (void *(*)(void))real_function("glXGetCurrentDisplay");
    unsigned long (*drawable)(void) =
        (unsigned long (*)(void))real_function("glXGetCurrentDrawable");
    if (display && drawable)
        window_raise_xlib(display(), drawable());
}

void gl_after(void)
{
    if (!timing_leave() || !ends_frame)
        return;
    ends_frame = has_drawn = false;
    if (timing_end_frame())
        raise_window();
}
