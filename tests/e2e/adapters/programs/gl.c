/* Draws without a window, and never swaps. With ADAPTER it times the GPU itself; without, it is an
 * unmodified program. */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include <stdlib.h>

#ifndef ADAPTER
#define FRAMEGATE_DISABLE
#endif
#include "adapters/framegate_gl.h"

enum {
    FRAMES = 24,
    SIZE = 128
};

static bool make_context(void)
{
    const EGLint wanted[] = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                              EGL_OPENGL_BIT, EGL_NONE };
    const EGLint size[] = { EGL_WIDTH, SIZE, EGL_HEIGHT, SIZE, EGL_NONE };
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLConfig config;
    EGLint count;
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &count))
        return false;
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    return eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, NULL));
}

/* llvmpipe stamps a query when its batch is run, so each needs a batch of its own. */
static void fill(fg_gl *gpu, const char *name, long times)
{
    fg_gl_begin(gpu, name);
    if (gpu->timing)
        glFlush();
    for (long i = 0; i < times; i++)
        glDrawArrays(GL_TRIANGLES, 0, 3);
    fg_gl_end(gpu);
}

int main(int argc, char **argv)
{
    static const GLfloat corners[] = { -1, -1, 3, -1, -1, 3 };
    static fg_gl gpu;
    if (argc != 2 || !make_context())
        return 1;
#ifdef ADAPTER
    fg_gl_open(&gpu, eglGetProcAddress);
#endif
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, NULL);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);

    for (int frame = 0; frame < FRAMES; frame++) {
        glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STREAM_DRAW);
        fg_gl_begin(&gpu, "scene");
        fill(&gpu, "light", 1);
        fill(&gpu, "heavy", strtol(argv[1], NULL, 10));
        fg_gl_end(&gpu);
        fg_gl_frame(&gpu);
        glFinish();
        FG_FRAME();
    }
    fg_gl_close(&gpu);
    return (int)glGetError();
}
