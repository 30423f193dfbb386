/* What the hook makes of each call to OpenGL, GLX and EGL. */
#include "probe/hook/frames.h"
#include "probe/hook/gl/context.h"
#include "probe/hook/linux/wrappers.h"

static size_t in_block(enum hook_block block, struct call *call)
{
    observer_begin(block);
    size_t result = call_through(call);
    observer_end();
    return result;
}

/* False for a call that GL makes to itself. */
static bool is_programs(void)
{
    observer_note_graphics();
    return !observer_is_inside();
}

static size_t give_work(enum hook_block block, struct call *call)
{
    if (!is_programs())
        return call_through(call);
    observer_begin(block); /* first, since it may be what starts the recording */
    bool is_skipped = gl_can_skip_call();
    if (!is_skipped)
        gl_before_work();
    frames_note_work(0, block == BLOCK_DRAW);
    size_t result = call_through(call);
    if (!is_skipped)
        gl_after_work();
    observer_end();
    return result;
}

__attribute__((noinline)) static size_t draw(struct call *call)
{
    return give_work(BLOCK_DRAW, call);
}

static size_t make_mipmaps(struct call *call)
{
    return give_work(BLOCK_UPLOAD, call);
}

/* For the functions that a frame calls by the thousand. */
static size_t short_draw(struct call *call)
{
    return gl_shortcut.needs_no_block && gl_can_skip_call() ? call_through_short(call) : draw(call);
}

static size_t upload(struct call *call)
{
    return is_programs() && observer_leads() ? in_block(BLOCK_UPLOAD, call) : call_through(call);
}

static size_t begin_primitives(struct call *call)
{
    size_t result = short_draw(call);
    gl_forbid_calls(true);
    return result;
}

static size_t begin_list(struct call *call)
{
    gl_forbid_calls(true);
    return call_through(call);
}

static size_t end_primitives_or_list(struct call *call)
{
    gl_forbid_calls(false);
    return call_through(call);
}

/* ---- Labels --------------------------------------------------------------------------------- */

/* NOLINTBEGIN(performance-no-int-to-ptr): a wrapper takes every argument as a number */

static size_t push_group(struct call *call)
{
    const char *text = (const char *)call->arguments[3];
    if (is_programs())
        gl_label(text ? text : "", (int)call->arguments[2]);
    return call_through(call);
}

/* Here a length of zero stands for a text that ends with a zero. */
static size_t push_marker(struct call *call)
{
    const char *text = (const char *)call->arguments[1];
    int size = (int)call->arguments[0];
    if (is_programs())
        gl_label(text ? text : "", size ? size : -1);
    return call_through(call);
}

static size_t pop_label(struct call *call)
{
    if (is_programs())
        gl_label(NULL, 0);
    return call_through(call);
}

/* ---- Waits and frames ----------------------------------------------------------------------- */

static size_t send_work(enum hook_block block, struct call *call)
{
    if (!is_programs())
        return call_through(call);
    gl_stop_batch();
    size_t result = in_block(block, call);
    gl_drain_if_turn_ends();
    return result;
}

/* GLX has no call that makes a window, so we look at what the program draws in. */
static size_t end_wait(const char *name, size_t result)
{
    static atomic_uint waits; /* asking the server takes long, so it is done ever more rarely */
    const struct gl_functions *gl =
        frames_are_inferred() && !observer_is_inside() ? gl_current_functions() : NULL;
    if (gl && gl->has_back_buffer && __builtin_popcount(++waits) == 1 && gl_window_is_shown())
        frames_note_window();
    if (frames_wait_ended(GPU_API_GL, name))
        gl_raise_window();
    return result;
}

static size_t flush(struct call *call)
{
    return end_wait("glFlush", send_work(BLOCK_SYNC, call));
}

static size_t finish(struct call *call)
{
    return end_wait("glFinish", send_work(BLOCK_SYNC, call));
}

static size_t read_back(struct call *call)
{
    return end_wait("read-back", send_work(BLOCK_SYNC, call));
}

static size_t end_poll(bool is_ready, size_t result)
{
    observer_note_poll(is_ready);
    return is_ready ? end_wait("fence", result) : result;
}

static size_t wait_for_fence(struct call *call)
{
    size_t result = send_work(BLOCK_SYNC, call);
    return end_poll((unsigned)result != GL_TIMEOUT_EXPIRED, result);
}

static size_t ask_about_fence(struct call *call)
{
    const int *status = (const int *)call->arguments[4];
    size_t result = send_work(BLOCK_SYNC, call);
    if ((unsigned)call->arguments[1] != GL_SYNC_STATUS || (int)call->arguments[2] < 1 || !status)
        return result;
    return end_poll(*status == GL_SIGNALED, result);
}

static size_t swap(struct call *call)
{
    size_t result = send_work(BLOCK_SWAP, call);
    if (frames_present(GPU_API_GL, call->arguments[1]))
        gl_raise_window();
    return result;
}

/* ---- Contexts, vsync and looking functions up ----------------------------------------------- */

static size_t unobserved(struct call *call)
{
    observer_enter();
    size_t result = call_through(call);
    observer_leave();
    return result;
}

static size_t make_current(struct call *call)
{
    if (is_programs())
        gl_leave_context();
    size_t result = unobserved(call);
    if (is_programs() && frames_are_inferred())
        gl_current_functions(); /* while a new context still has the window's framebuffer bound */
    return result;
}

static size_t make_window(struct call *call)
{
    frames_note_window();
    return unobserved(call);
}

static size_t destroy_context(struct call *call)
{
    if (is_programs() && call->arguments[1])
        gl_forget_context((const void *)call->arguments[1]);
    return unobserved(call);
}

static size_t terminate(struct call *call)
{
    if (is_programs())
        gl_forget_context(NULL);
    return unobserved(call);
}

static size_t without_vsync(struct call *call, size_t interval)
{
    if (is_programs() && observer_leads())
        call->arguments[interval] = 0;
    return call_through(call);
}

static size_t mesa_interval(struct call *call)
{
    return without_vsync(call, 0);
}

static size_t egl_interval(struct call *call)
{
    return without_vsync(call, 1);
}

static size_t ext_interval(struct call *call)
{
    return without_vsync(call, 2);
}

/* It takes no 0. */
static size_t sgi_interval(struct call *call)
{
    return is_programs() && observer_leads() ? 0 : call_through(call);
}

static size_t look_up(struct call *call)
{
    void *function = (void *)unobserved(call);
    const char *name = (const char *)call->arguments[0];
    return (size_t)(observer_is_inside() ? function : wrappers_wrap(name, function));
}

/* NOLINTEND(performance-no-int-to-ptr) */

/* A test holds this against Khronos's registry. */
const struct wrapping gl_wrappings[] = {
    { "glDrawBuffer*", NULL },
    { "glDrawTex*", NULL },
    { "glDrawVkImage*", NULL },
    { "glDrawArrays*", short_draw },
    { "glDrawElementsInstancedBaseVertexBaseInstance*", draw },
    { "glDrawElements*", short_draw },
    { "glDrawRangeElements", short_draw },
    { "glDraw*", draw },
    { "glMultiDraw*", draw },
    { "glClear", draw },
    { "glClearBuffer*", draw },
    { "glClearNamed*", draw },
    { "glClearTex*", draw },
    { "glBlit*", draw },
    { "glCopy*", draw },
    { "glDispatchCompute*", draw },
    { "glCallList*", draw },
    { "glBegin", begin_primitives },
    { "glNewList", begin_list },
    { "glEnd", end_primitives_or_list },
    { "glEndList", end_primitives_or_list },

    { "glBufferData*", upload },
    { "glBufferSubData*", upload },
    { "glNamedBufferData*", upload },
    { "glNamedBufferSubData*", upload },
    { "glGenerateMipmap*", make_mipmaps },
    { "glGenerateTextureMipmap*", make_mipmaps },
    { "glTexImage*", upload },
    { "glTexSubImage*", upload },
    { "glTextureSubImage*", upload },
    { "glCompressedTex*", upload },

    { "glPushDebugGroup*", push_group },
    { "glPopDebugGroup*", pop_label },
    { "glPushGroupMarkerEXT", push_marker },
    { "glPopGroupMarkerEXT", pop_label },

    { "glFlush", flush },
    { "glFinish", finish },
    { "glReadPixels", read_back },
    { "glReadnPixels*", read_back },
    { "glGetTexImage", read_back },
    { "glGetTextureImage", read_back },
    { "glGetBufferSubData", read_back },
    { "glGetNamedBufferSubData", read_back },
    { "glClientWaitSync", wait_for_fence },
    { "glGetSynciv", ask_about_fence },
    { "glXSwapBuffers", swap },
    { "eglSwapBuffers", swap },
    { "eglSwapBuffersWithDamage*", swap },

    { "glXMakeCurrent*", make_current },
    { "glXMakeContextCurrent", make_current },
    { "eglMakeCurrent", make_current },
    { "eglReleaseThread", make_current },
    { "eglCreateWindowSurface", make_window },
    { "eglCreatePlatformWindowSurface*", make_window },
    { "glXDestroyContext", destroy_context },
    { "eglDestroyContext", destroy_context },
    { "eglTerminate", terminate },
    { "glXSwapIntervalMESA", mesa_interval },
    { "eglSwapInterval", egl_interval },
    { "glXSwapIntervalEXT", ext_interval },
    { "glXSwapIntervalSGI", sgi_interval },
    { "glXGetProcAddress*", look_up },
    { "eglGetProcAddress", look_up },
    { NULL, NULL },
};
