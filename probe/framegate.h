/* Made from probe/source by `make format`; edit the files there. */
/* framegate's probe: times the blocks of every frame, on every thread.
 *
 *     #include "framegate.h"          // cc game.c probe/framegate.c -Iprobe -pthread
 *
 *     while (playing) {
 *         FG_BEGIN("physics");
 *         step_physics();
 *         FG_END();
 *         FG_COUNTER("draw_calls", draw_call_count);
 *         FG_FRAME();
 *     }
 *
 * FG_BEGIN(name)           Begins a block inside the thread's innermost open one.
 * FG_BEGIN_WAIT(name)      The same, for time spent waiting on another thread or the GPU.
 * FG_END()                 Ends the innermost block that this function began or, if it has none
 *                          open, the thread's innermost block.
 * FG_SCOPE(name)           A block that ends with the enclosing scope. C++, or C with gcc or clang.
 * FG_FRAME()               Ends a frame. The first began at the first probe call.
 * FG_SECTION(name)         This frame and those that follow are judged apart, under that name.
 * FG_LOADING(name)         Until the next mark: any number of frames, timed as a whole.
 * FG_COUNTER(name, value)  Adds to a counter, which starts every frame empty.
 * FG_LOG(text)             Notes a message in this frame and thread, to be shown beside them. The
 *                          first 10,000 are kept, up to 512 bytes of each.
 * FG_THREAD(role)          Names the calling thread. Threads of one name are summed. The thread
 *                          that calls FG_FRAME() is always "main", and an unnamed one is "other".
 * FG_CHECKSUM(data, size)  Adds output to the run's checksum. The order of the calls, and the
 *                          threads that make them, do not change it.
 *
 * Names are copied, so any string will do; a literal is fastest. Blocks may recurse and may span
 * frames. A block left open, or an end without a begin, is reported with its source line.
 *
 * Recording. No set-up is needed: the probe records when the variable FRAMEGATE_STREAM names a
 * file, as it does under `framegate run`, or after fg_start(). The file is written at every frame
 * mark, so a crash keeps the earlier frames.
 *
 * Cost. A block costs little more than two clock reads while recording, and otherwise two calls
 * that return at once. Defining FRAMEGATE_DISABLE compiles the probe out, and the macros' arguments
 * are then not evaluated.
 *
 * Libraries. Each may have a copy of framegate.c, and all make one recording. The library whose
 * copy is called first stays loaded while recording; the others may be unloaded and loaded again.
 * To share one copy among Windows DLLs, or libraries that hide their symbols, define
 * FRAMEGATE_EXPORT there and FRAMEGATE_IMPORT elsewhere.
 *
 * Threads. Any thread may call anything, but a signal handler may not. After the program has begun
 * to exit, and in a forked child, calls do nothing.
 */
#ifndef FRAMEGATE_H
#define FRAMEGATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zero selects each default. The functions may be called on any thread, and must not use the probe.
 */
typedef struct fg_options {
    const char *output;  /* the file to write, replaced if it exists; FRAMEGATE_STREAM overrides */
    const char *machine; /* a name for this kind of device, if the runner is on another */

    /* Takes the stream in place of `output`, once a frame or more. False ends the recording. */
    bool (*write)(const void *data, size_t size, void *user);

    /* A clock that all threads share and that never goes back. Give both or neither. Under the
     * runner it is read once more at exit(), also after fg_stop(), to time the shut-down. */
    int64_t (*clock)(void);
    int64_t ticks_per_second;

    /* Like malloc and free. Give both or neither. */
    void *(*allocate)(size_t size, void *user);
    void (*release)(void *memory, void *user);

    void *user;
} fg_options;

typedef struct fg_name fg_name;
typedef struct fg_context fg_context;

/* A point in the recording. Its members may change. */
typedef struct fg_moment {
    uint64_t frame_;
    int64_t time_;
} fg_moment;

typedef struct fg_gpu_block {
    const char *name;
    int64_t begin_ns, end_ns; /* on the GPU's clock */
    unsigned depth;           /* 0 for an outermost block */
} fg_gpu_block;

/* The depth of an entry that is no block. It comes first, with the first block's times, and its
 * name is the role of a queue other than "gpu", such as "gpu.compute". */
#define FG_GPU_QUEUE (~0u)

/* The depth of an entry that is submitted alone, with a queue's role or NULL as its name. The frame
 * then has no time on that queue until one more fg_gpu_submit has brought its blocks. */
#define FG_GPU_AWAITED (~1u)

/* For adapters. Submitted alone, with one of these depths, it has `call` called before every frame
 * mark, or no longer. */
#define FG_GPU_WATCH_ (~2u)
#define FG_GPU_UNWATCH_ (~3u)
struct fg_gpu_watcher_ {
    fg_gpu_block entry;
    void (*call)(void *adapter);
    void *adapter;
};

#ifndef FRAMEGATE_DISABLE

#if defined(_WIN32) && defined(FRAMEGATE_EXPORT)
#define FG_API_ __declspec(dllexport)
#elif defined(_WIN32) && defined(FRAMEGATE_IMPORT)
#define FG_API_ __declspec(dllimport)
#elif defined(FRAMEGATE_EXPORT) || defined(FRAMEGATE_IMPORT)
#define FG_API_ __attribute__((visibility("default")))
#else
#define FG_API_
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Starts recording without the runner, and says whether the probe is recording. A process records
 * once, and options count only if this is what starts it.
 *
 *     fg_start(&(fg_options){ .output = "harbour.fgraw" });                         // C
 *     fg_options options = {}; options.output = "harbour.fgraw"; fg_start(&options); // C++
 */
FG_API_ bool fg_start(const fg_options *options);

/* Completes the recording. exit() and returning from main() do this; _exit() and exec do not. */
FG_API_ void fg_stop(void);

/* The most memory that the process has had resident, in bytes; 0 if unknown. It takes some
 * microseconds: FG_COUNTER("peak_bytes", fg_peak_memory()), once a frame. */
FG_API_ double fg_peak_memory(void);

/* The macros as functions, for other languages. Their blocks have no source line. fg_end() ends the
 * innermost block that fg_begin or fg_push began. */
FG_API_ void fg_begin(const char *name);
FG_API_ void fg_end(void);
FG_API_ void fg_frame(void);
FG_API_ void fg_section(const char *name);
FG_API_ void fg_loading(const char *name);
FG_API_ void fg_counter(const char *name, double value);
FG_API_ void fg_log(const char *text);
FG_API_ void fg_thread(const char *role);
FG_API_ void fg_checksum(const void *data, size_t size);

/* A counter whose value replaces the one that any thread set earlier in the frame. */
FG_API_ void fg_gauge(const char *name, double value);

/* Ends a frame only if the runner's --frame-marker is this name. */
FG_API_ void fg_frame_named(const char *name);

/* Scripts name their blocks at run time, and errors skip their ends:
 *
 *     const fg_name *name = fg_intern(text);   // once; NULL if not recording, which is harmless
 *     size_t depth = fg_push(name);
 *     fg_unwind(depth);                        // ends it, and whatever is still open inside
 *
 * Unwinding to a block that has already ended does nothing. */
FG_API_ const fg_name *fg_intern(const char *text);
FG_API_ size_t fg_push(const fg_name *name);
FG_API_ void fg_unwind(size_t depth);

/* A name with a source line. It is made only if `*known` is NULL, and kept there. Where the name is
 * that of a function, `file` may be "SIGNATURE\nFILE", which keeps functions of one name apart. */
FG_API_ const fg_name *fg_intern_at(const fg_name *volatile *known, const char *text,
                                    const char *file, int line);

/* A fiber or coroutine keeps its open blocks in a context. They take time only between fg_resume
 * and fg_suspend, inside whichever block resumed them, on whichever thread. A context may resume
 * another; suspending the outer one suspends both. NULL, which fg_context_new gives if not
 * recording, is harmless. */
FG_API_ fg_context *fg_context_new(void);
FG_API_ void fg_resume(fg_context *context);
FG_API_ void fg_suspend(fg_context *context);
FG_API_ void fg_context_free(fg_context *context);

/* The same with contexts that the probe keeps, one for each address and text of `fiber`: suspends
 * the one that this thread last switched to, and resumes this one, unless it is NULL. */
FG_API_ void fg_switch(const char *fiber);

/* GPU times are known frames later. Take a moment when a frame's first GPU block is issued, and
 * give it back with that frame's blocks, in the order they began. adapters/ does this for common
 * APIs. */
FG_API_ fg_moment fg_now(void);
FG_API_ void fg_gpu_submit(fg_moment issued, const fg_gpu_block *blocks, size_t count);

/* Whether another program runs when this frame ends; ask in every frame. If so, wait for the GPU
 * before FG_FRAME(), or the other is charged for this one's work. */
FG_API_ bool fg_in_lockstep(void);

#ifdef __cplusplus
}
#endif

#define FG_BEGIN(name) FG_AT_SITE_(FG_FLAGS_(name), fg_begin_(&fg_site_, (name), __func__))
#define FG_BEGIN_WAIT(name)                                                                        \
    FG_AT_SITE_(FG_FLAGS_(name) | FG_WAIT_, fg_begin_(&fg_site_, (name), __func__))
#define FG_END() FG_AT_SITE_(FG_LITERAL_, fg_end_(&fg_site_, __func__))
#define FG_SCOPE(name) FG_SCOPE_NUMBERED_(name, __COUNTER__)
#define FG_FRAME() fg_frame()
#define FG_SECTION(name) fg_section(name)
#define FG_LOADING(name) fg_loading(name)
#define FG_COUNTER(name, value)                                                                    \
    FG_AT_SITE_(FG_FLAGS_(name), fg_counter_(&fg_site_, (name), FG_DOUBLE_(value)))
#define FG_LOG(text) fg_log(text)
#define FG_THREAD(role) fg_thread(role)
#define FG_CHECKSUM(data, size) fg_checksum((data), (size))

/* What serves the macros of framegate.h. Names that end in an underscore may change. */
#ifndef PROBE_SOURCE_MACROS_H
#define PROBE_SOURCE_MACROS_H

enum {
    FG_LITERAL_ = 1,
    FG_WAIT_ = 2,
    FG_REPLACES_ = 4,
    FG_SECTION_ = 8,
    FG_LOADING_ = 16
};

/* One use of a macro. */
struct fg_site {
    const char *file;
    int line, flags;
    void *volatile known; /* what the probe made of it the first time */
};

#ifdef __cplusplus
extern "C" {
#endif

/* The calling function, or the scope's variable, pairs an end with its begin. */
FG_API_ void fg_begin_(struct fg_site *site, const char *name, const char *function);
FG_API_ void fg_end_(struct fg_site *site, const char *function);
FG_API_ char fg_begin_scope_(struct fg_site *site, const char *name, void *variable);
FG_API_ void fg_end_scope_(void *variable);
FG_API_ void fg_counter_(struct fg_site *site, const char *name, double value);

/* For other profilers' GPU zones, which the hook times as it does labels. `api` is an enum gpu_api
 * of observer.h, and `where` a command buffer or a stream. */
FG_API_ void fg_gpu_label_begin_(int api, const void *where, const char *name);
FG_API_ void fg_gpu_label_end_(int api, const void *where);

#ifdef __cplusplus
}
#endif

/* Only a name that cannot change may be looked up once and remembered. */
#if defined(__GNUC__) || defined(__clang__)
#define FG_FLAGS_(name) (__builtin_constant_p(name) ? FG_LITERAL_ : 0)
#else
#define FG_FLAGS_(name) 0
#endif

/* Under MSVC's /ZI, __LINE__ is a constant only once it is pasted. */
#define FG_LINE_ FG_UNSIGNED_(__LINE__)
#define FG_UNSIGNED_(number) FG_PASTED_(number, U)
#define FG_PASTED_(first, second) first##second

#define FG_AT_SITE_(flags, call)                                                                   \
    do {                                                                                           \
        static struct fg_site fg_site_ = { __FILE__, FG_LINE_, (flags), FG_NULL_ };                \
        call;                                                                                      \
    } while (0)

#define FG_SCOPE_NUMBERED_(name, number) FG_SCOPE_PASTED_(name, number)
#define FG_SCOPE_PASTED_(name, number)                                                             \
    static struct fg_site fg_site_##number = { __FILE__, FG_LINE_, FG_FLAGS_(name), FG_NULL_ };    \
    FG_GUARD_(fg_scope_##number, &fg_site_##number, (name))

#ifdef __cplusplus
struct fg_guard_ {
    fg_guard_(fg_site *site, const char *name)
    {
        fg_begin_scope_(site, name, this);
    }
    ~fg_guard_()
    {
        fg_end_scope_(this);
    }
    fg_guard_(const fg_guard_ &) = delete;
    fg_guard_ &operator=(const fg_guard_ &) = delete;
};
#define FG_GUARD_(variable, site, name) fg_guard_ variable(site, name)
#define FG_DOUBLE_(value) static_cast<double>(value)
#define FG_NULL_ nullptr
#else
#define FG_GUARD_(variable, site, name)                                                            \
    __attribute__((cleanup(fg_end_scope_), unused)) char(variable) =                               \
        fg_begin_scope_(site, name, &(variable))
#define FG_DOUBLE_(value) ((double)(value))
#define FG_NULL_ NULL
#endif

#endif

#else
/* The probe, compiled out. */
#ifndef PROBE_SOURCE_DISABLED_H
#define PROBE_SOURCE_DISABLED_H

/* clang-format off */
static inline bool fg_start(const fg_options *options) { (void)options; return false; }
static inline void fg_stop(void) { }
static inline double fg_peak_memory(void) { return 0; }
static inline void fg_begin(const char *name) { (void)name; }
static inline void fg_end(void) { }
static inline void fg_frame(void) { }
static inline void fg_section(const char *name) { (void)name; }
static inline void fg_loading(const char *name) { (void)name; }
static inline void fg_counter(const char *name, double value) { (void)name, (void)value; }
static inline void fg_log(const char *text) { (void)text; }
static inline void fg_thread(const char *role) { (void)role; }
static inline void fg_checksum(const void *data, size_t size) { (void)data, (void)size; }
static inline void fg_gauge(const char *name, double value) { (void)name, (void)value; }
static inline void fg_frame_named(const char *name) { (void)name; }
static inline const fg_name *fg_intern_at(const fg_name *volatile *known, const char *text, const char *file, int line)
{ (void)known, (void)text, (void)file, (void)line; return NULL; }
static inline void fg_switch(const char *fiber) { (void)fiber; }
static inline const fg_name *fg_intern(const char *text) { (void)text; return NULL; }
static inline size_t fg_push(const fg_name *name) { (void)name; return 0; }
static inline void fg_unwind(size_t depth) { (void)depth; }
static inline fg_context *fg_context_new(void) { return NULL; }
static inline void fg_resume(fg_context *context) { (void)context; }
static inline void fg_suspend(fg_context *context) { (void)context; }
static inline void fg_context_free(fg_context *context) { (void)context; }
static inline fg_moment fg_now(void) { fg_moment none = { 0, 0 }; return none; }
static inline void fg_gpu_submit(fg_moment issued, const fg_gpu_block *blocks, size_t count)
{ (void)issued, (void)blocks, (void)count; }
static inline void fg_gpu_label_begin_(int api, const void *where, const char *name)
{ (void)api, (void)where, (void)name; }
static inline void fg_gpu_label_end_(int api, const void *where) { (void)api, (void)where; }
static inline bool fg_in_lockstep(void) { return false; }
/* clang-format on */

/* Counts as a use of the argument, but never evaluates it. */
#define FG_IGNORE_(argument) (0 ? (void)(argument) : (void)0)

#define FG_BEGIN(name) FG_IGNORE_(name)
#define FG_BEGIN_WAIT(name) FG_IGNORE_(name)
#define FG_END() ((void)0)
#define FG_SCOPE(name) FG_IGNORE_(name)
#define FG_FRAME() ((void)0)
#define FG_SECTION(name) FG_IGNORE_(name)
#define FG_LOADING(name) FG_IGNORE_(name)
#define FG_COUNTER(name, value) FG_IGNORE_(((void)(name), (value)))
#define FG_LOG(text) FG_IGNORE_(text)
#define FG_THREAD(role) FG_IGNORE_(role)
#define FG_CHECKSUM(data, size) FG_IGNORE_(((void)(data), (size)))

#endif

#endif
#endif
