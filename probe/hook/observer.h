/* What the hook's parts for each API share: their dealings with the probe.
 *
 * The hook either follows or leads. It follows a program that marks its own frames, and then adds
 * only waits and GPU blocks to that recording. It leads in one that does not: it starts a probe of
 * its own, ends the frames, gives every call a block, and turns vsync off. */
#ifndef PROBE_HOOK_OBSERVER_H
#define PROBE_HOOK_OBSERVER_H

#include "probe/source/observer.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* For lists of functions that give their parameters in brackets. */
#define WITH(...) __VA_ARGS__

/* For the few variables that every call reads. A library that is loaded late has little room for
 * them. */
#define FAST_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

enum hook_block {
    BLOCK_DRAW,
    BLOCK_UPLOAD,
    BLOCK_SUBMIT,
    BLOCK_SWAP, /* this and the next two are waits */
    BLOCK_SYNC,
    BLOCK_GPU_WAIT,
};

enum queue_wait {
    WAIT_FOR_NONE,
    WAIT_FOR_ROOM,   /* until another frame may begin */
    WAIT_FOR_FRAMES, /* for all but a long job on a queue of its own */
    WAIT_FOR_ALL,
};

/* From now on the probe calls these: the first at each frame's end, to collect from every queue,
 * and the second for its own GPU zones. */
void observer_start(void (*collect)(enum queue_wait wait),
                    void (*label)(int api, const void *where, const char *name));

/* Whether --hook says to leave the other APIs alone. */
bool observer_wants_only_vulkan(void);

/* The first use of a graphics API decides whether the hook leads. */
void observer_note_graphics(void);
bool observer_has_graphics(void);
bool observer_leads(void);

/* NULL until the recording has started. */
const struct recorder *observer_recorder(void);

/* Its frame is UINT64_MAX while nothing records. */
struct moment observer_now(void);

/* Whether the other side of a comparison runs when this frame ends. */
bool observer_turn_ends(void);

/* Around our own calls to a library, and the program's. A call that is made inside another is the
 * library's own business; `observer_enter` is true for one that is not. */
bool observer_enter(void);
void observer_leave(void);
bool observer_is_inside(void);

/* The same, with a block for the outermost call. */
void observer_begin(enum hook_block block);
void observer_end(void);

/* After the program has asked whether the GPU has finished. A thread that used next to no CPU since
 * it was last told no has spun or slept, and that time counts as a wait. */
void observer_note_poll(bool is_ready);

void observer_tell_runner(const char *line);

/* The GPU was reset or removed. Frames then take next to no time, so the run must not count. */
void observer_note_device_lost(void);

/* The first GPU that is given work names the machine's. */
void observer_name_gpu(const char *name, const char *driver);
void observer_add_memory(int64_t bytes);

/* The system's monotonic clock. */
int64_t observer_clock_ns(void);

#endif
