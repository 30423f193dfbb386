/* Plays a script with OpenGL, in a debug context without a window. Any error aborts it.
 *
 *     (NAME )  a debug group
 *     dN       fills the screen N times
 *     S I      swaps; finishes
 *     s        swaps a second surface
 *     M        makes a texture's mipmaps
 *     n        uses queries 1 to 4, which it never asked for
 *     W O      waits for a new fence; polls it
 *     Q        binds a buffer for the results of queries, which must stay bound and untouched
 *     l C      compiles a display list with a group and a draw; calls it
 *     m        draws with glBegin and glEnd
 *     R        makes the context current again
 *     T        plays the rest of the word, with commas for spaces, on the render thread, which may
 *              then be one such word behind
 */
#include "script.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <pthread.h>
#include <semaphore.h>

#define SIZE 192

static EGLDisplay display;
static EGLSurface surface, second_surface;
static EGLContext context;
static GLuint query_buffer;

static struct {
    pthread_t thread;
    sem_t has_work, is_free;
    char *script;
} render;

static void complain(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei size,
                     const GLchar *message, const void *unused)
{
    (void)source, (void)id, (void)severity, (void)size, (void)unused;
    if (type == GL_DEBUG_TYPE_ERROR)
        fprintf(stderr, "%s\n", message);
    REQUIRE(type != GL_DEBUG_TYPE_ERROR);
}

static void make_context(void)
{
    static const GLfloat corners[] = { -1, -1, 3, -1, -1, 3 };
    const EGLint wanted[] = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                              EGL_OPENGL_BIT, EGL_NONE };
    EGLConfig config;
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    REQUIRE(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
            eglChooseConfig(display, wanted, &config, 1, &(EGLint){ 0 }));
    surface = eglCreatePbufferSurface(display, config,
                                      (EGLint[]){ EGL_WIDTH, SIZE, EGL_HEIGHT, SIZE, EGL_NONE });
    second_surface = eglCreatePbufferSurface(display, config, NULL);
    context = eglCreateContext(display, config, NULL,
                               (EGLint[]){ EGL_CONTEXT_OPENGL_DEBUG, EGL_TRUE, EGL_NONE });
    REQUIRE(eglMakeCurrent(display, surface, surface, context));
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(complain, NULL);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, corners);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE);
}

static void *run_render_thread(void *unused)
{
    REQUIRE(eglBindAPI(EGL_OPENGL_API) && eglMakeCurrent(display, surface, surface, context));
    for (; sem_wait(&render.has_work) == 0 && render.script; sem_post(&render.is_free)) {
        for (char *comma; (comma = strchr(render.script, ',')) != NULL;)
            *comma = ' ';
        play(render.script);
        free(render.script);
    }
    eglMakeCurrent(display, NULL, NULL, NULL);
    return unused;
}

static void hand_over(char *script)
{
    if (!render.thread) {
        eglMakeCurrent(display, NULL, NULL, NULL);
        sem_init(&render.has_work, 0, 0);
        sem_init(&render.is_free, 0, 1);
        pthread_create(&render.thread, NULL, run_render_thread, NULL);
    }
    FG_BEGIN_WAIT("render thread");
    sem_wait(&render.is_free);
    FG_END();
    render.script = script;
    sem_post(&render.has_work);
}

static void await_fence(bool polls)
{
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, polls ? 0 : UINT64_MAX);
    for (GLint status = 0; polls && status != GL_SIGNALED;)
        glGetSynciv(fence, GL_SYNC_STATUS, 1, NULL, &status);
    glDeleteSync(fence);
}

static void draw_immediately(void)
{
    glBegin(GL_TRIANGLES);
    for (int i = 0; i < 3; i++)
        glVertex2i(i == 1 ? 3 : -1, i == 2 ? 3 : -1);
    glEnd();
}

static void swap_second_surface(void)
{
    eglMakeCurrent(display, second_surface, second_surface, context);
    eglSwapBuffers(display, second_surface);
    eglMakeCurrent(display, surface, surface, context);
}

static void make_mipmaps(void)
{
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 256, 256, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glGenerateMipmap(GL_TEXTURE_2D);
}

static void use_own_queries(void)
{
    for (GLuint query = 1; query <= 4; query++) {
        glBeginQuery(GL_SAMPLES_PASSED, query);
        glEndQuery(GL_SAMPLES_PASSED);
    }
}

static void check_query_buffer(void)
{
    GLint bound;
    uint64_t contents = 1;
    glGetIntegerv(GL_QUERY_BUFFER_BINDING, &bound);
    glGetBufferSubData(GL_QUERY_BUFFER, 0, sizeof contents, &contents);
    REQUIRE((GLuint)bound == query_buffer && contents == 0);
}

static void play_word(char letter, const char *text, long number)
{
    /* clang-format off */
    switch (letter) {
    case '(': glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, (GLsizei)strlen(text), text); break;
    case ')': glPopDebugGroup(); break;
    case 'd': while (number-- > 0) glDrawArrays(GL_TRIANGLES, 0, 3); break;
    case 'S': eglSwapBuffers(display, surface); break;
    case 's': swap_second_surface(); break;
    case 'M': make_mipmaps(); break;
    case 'n': use_own_queries(); break;
    case 'I': glFinish(); break;
    case 'W': case 'O': await_fence(letter == 'O'); break;
    case 'Q':
        glGenBuffers(1, &query_buffer);
        glBindBuffer(GL_QUERY_BUFFER, query_buffer);
        glBufferData(GL_QUERY_BUFFER, 8, &(uint64_t){ 0 }, GL_DYNAMIC_COPY);
        break;
    case 'l': glNewList(1, GL_COMPILE); play("(listed d1 m )"); glEndList(); break;
    case 'C': glCallList(1); break;
    case 'm': draw_immediately(); break;
    case 'R':
        eglMakeCurrent(display, NULL, NULL, NULL);
        eglMakeCurrent(display, surface, surface, context);
        break;
    default: hand_over(strdup(text));
    }
    /* clang-format on */
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    make_context();
    play_all(argv);
    if (render.thread) {
        hand_over(NULL);
        pthread_join(render.thread, NULL);
        eglMakeCurrent(display, surface, surface, context);
    }
    if (query_buffer)
        check_query_buffer();
    REQUIRE(glGetError() == GL_NO_ERROR);
    glFinish();
    eglDestroyContext(display, context);
    eglTerminate(display);
    return 0;
}
