/* libEGL.so.1, with as much of OpenGL as the benchmark and the hook call. It does nothing. */
#include <stdint.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
/* NOLINTBEGIN(misc-unused-parameters) */

static int64_t ticks;

static void nothing(void)
{
}

static const char *text(unsigned name)
{
    return "4.3 null";
}

static void integer(unsigned name, int *value)
{
    *value = 0;
}

static void counter_bits(unsigned target, unsigned name, int *bits)
{
    *bits = 64;
}

static void result(unsigned query, unsigned name, int64_t *ns)
{
    *ns = ticks += 10000;
}

static unsigned satisfied(void)
{
    return 0x911a;
}

void *eglGetCurrentContext(void)
{
    return &ticks;
}

void glDrawArrays(void)
{
}

void glPushDebugGroup(void)
{
}

void glPopDebugGroup(void)
{
}

void eglSwapBuffers(void)
{
}

void *eglGetProcAddress(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } functions[] = {
        { "glGetString", text },           { "glGetIntegerv", integer },
        { "glGetQueryiv", counter_bits },  { "glGetQueryObjectui64v", result },
        { "glClientWaitSync", satisfied }, { "glFenceSync", eglGetCurrentContext },
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, name) == 0)
            return functions[i].function;
    return nothing;
}

/* NOLINTEND(misc-unused-parameters) */
