/* The least that draws frames with each of the system's graphics APIs. They are loaded on demand,
 * so the runner starts without them. */
#ifndef RUNNER_OS_GRAPHICS_H
#define RUNNER_OS_GRAPHICS_H

#include "core/base/error.h"

struct graphics_api {
    const char *word, *name; /* "gl", "OpenGL" */

    /* Releases nothing, so it is for a process that then ends. ERR_NOT_FOUND means that the machine
     * lacks the API, a device or a desktop. */
    bool (*draw)(size_t frames, struct error *err);
};

#define GRAPHICS_API_COUNT 2
extern const struct graphics_api graphics_apis[GRAPHICS_API_COUNT];

#endif
