#include "probe/hook/timing.h"

#include "adapters/framegate_gl.h"
#include "probe/hook/window.h"

#include <stdatomic.h>

static _Thread_local unsigned depth;
static _Thread_local bool marks_frames, has_drawn, ends_frame;
static atomic_bool has_swapped;

/* The time between calls, on a thread that marks frames. It is open when the program exits. */
static _Thread_local const fg_name *program;
static _Thread_local size_t program_depth;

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
                fg_gl_load_(real_function, names[i], (void *)&ask[i]);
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

void timing_before(enum call_kind kind)
{
    if (depth++ > 0)
        return;
    if (marks_frames)
        fg_unwind(program_depth);

    if (kind == CALL_SWAP)
        has_swapped = true;
    ends_frame = kind == CALL_SWAP || (kind == CALL_FLUSH && has_drawn && !has_swapped);
    if (kind == CALL_DESTROY)
        gpu_let_go();
    if (kind == CALL_DRAW && !has_drawn)
        gpu_begin_frame();
    has_drawn |= kind == CALL_DRAW;
    if (ends_frame && gpu_is_current())
        fg_gl_frame(&gpu.gl);

    if (kind == CALL_DRAW)
        FG_BEGIN("draw");
    else if (kind == CALL_UPLOAD)
        FG_BEGIN("upload");
    else if (kind == CALL_SWAP)
        FG_BEGIN_WAIT("swap");
    else
        FG_BEGIN_WAIT("sync");
}

void timing_after(void)
{
    if (--depth > 0)
        return;
    FG_END();
    if (ends_frame) {
        bool ends_turn = fg_in_lockstep();
        FG_FRAME();
        if (ends_turn)
            window_raise();
        if (!marks_frames)
            program = fg_intern("program");
        marks_frames = true;
        has_drawn = false;
    }
    if (marks_frames)
        program_depth = fg_push(program);
}

bool timing_is_inside(void)
{
    return depth > 0;
}
