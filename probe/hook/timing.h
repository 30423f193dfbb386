/* What the hooks for OpenGL and Vulkan share: the blocks around a program's calls, and its frames.
 */
#ifndef PROBE_HOOK_TIMING_H
#define PROBE_HOOK_TIMING_H

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

enum api {
    API_NONE,
    API_GL,
    API_VULKAN,
};

enum hook_block {
    BLOCK_DRAW,
    BLOCK_UPLOAD,
    BLOCK_SUBMIT,
    BLOCK_SWAP,
    BLOCK_SYNC,
};

/* Around each call: enter, begin its block, and leave. One that a library makes from inside another
 * has no block, and for it `timing_enter` and `timing_leave` are false. */
bool timing_enter(void);
void timing_begin(enum hook_block block);
bool timing_leave(void);

/* Whether this thread is in a call. */
bool timing_is_inside(void);

/* Whether this API ends frames. One may be built on the other, so only the first to ask does. */
bool timing_claims_frames(enum api api);

/* True if the other side of a comparison ran before this returned. */
bool timing_end_frame(void);

#endif
