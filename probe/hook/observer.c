#include "probe/hook/observer.h"

#include "framegate.h"
#include "probe/hook/preload.h"
#include "probe/hook/system.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* On Linux the preloaded library's comes first. This one serves where a launcher has dropped that.
 */
EXPORTED struct observer OBSERVER;

static atomic_bool has_graphics;
static FAST_THREAD_LOCAL struct {
    unsigned depth;
    bool has_block;
} calls;

static bool mode_is(const char *mode)
{
    const char *given = getenv(HOOK_MODE_VARIABLE);
    return strcmp(given ? given : HOOK_MODE_MARKS, mode) == 0;
}

bool observer_wants_only_vulkan(void)
{
    return mode_is("vulkan");
}

void observer_tell_runner(const char *line)
{
    FILE *events = system_open_events();
    if (events) {
        fprintf(events, "%s\n", line);
        fclose(events);
    }
}

void observer_note_device_lost(void)
{
    static atomic_flag has_told;
    if (!atomic_flag_test_and_set(&has_told))
        observer_tell_runner(HOOK_LOST_EVENT);
}

static void decide(void)
{
    OBSERVER.finds_frames =
        mode_is(HOOK_MODE_EITHER) ? !OBSERVER.recorder : !mode_is(HOOK_MODE_MARKS);
    has_graphics = true;
    observer_tell_runner(HOOK_GRAPHICS_EVENT);
}

void observer_note_graphics(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!has_graphics)
        pthread_once(&once, decide);
}

bool observer_has_graphics(void)
{
    return has_graphics;
}

bool observer_leads(void)
{
    return has_graphics && OBSERVER.finds_frames;
}

const struct recorder *observer_recorder(void)
{
    return __atomic_load_n(&OBSERVER.recorder, __ATOMIC_ACQUIRE);
}

struct moment observer_now(void)
{
    const struct recorder *recorder = observer_recorder();
    return recorder ? recorder->now() : (struct moment){ UINT64_MAX, 0 };
}

/* Our copy of the probe passes calls on to the one that records, and else starts to record. */
bool observer_turn_ends(void)
{
    return (observer_leads() || observer_recorder()) && fg_in_lockstep();
}

bool observer_enter(void)
{
    return calls.depth++ == 0;
}

void observer_leave(void)
{
    calls.depth--;
}

bool observer_is_inside(void)
{
    return calls.depth > 0;
}

void observer_begin(enum hook_block block)
{
    static struct {
        const char *name;
        struct fg_site site;
    } blocks[] = {
        [BLOCK_DRAW] = { "draw", { "", .flags = FG_LITERAL_ } },
        [BLOCK_UPLOAD] = { "upload", { "", .flags = FG_LITERAL_ } },
        [BLOCK_SUBMIT] = { "submit", { "", .flags = FG_LITERAL_ } },
        [BLOCK_SWAP] = { "swap", { "", .flags = FG_LITERAL_ | FG_WAIT_ } },
        [BLOCK_SYNC] = { "sync", { "", .flags = FG_LITERAL_ | FG_WAIT_ } },
        [BLOCK_GPU_WAIT] = { "gpu wait", { "", .flags = FG_LITERAL_ | FG_WAIT_ } },
    };
    if (!observer_enter())
        return;
    calls.has_block = observer_leads() || (block >= BLOCK_SWAP && observer_recorder());
    if (calls.has_block)
        fg_begin_scope_(&blocks[block].site, blocks[block].name, &calls);
}

void observer_end(void)
{
    observer_leave();
    if (!observer_is_inside() && calls.has_block)
        fg_end_scope_(&calls);
}

void observer_note_poll(bool is_ready)
{
    enum {
        IDLE_CPU_NS = 30000
    };
    static _Thread_local struct {
        struct poll poll;
        int64_t cpu_ns;
        bool goes_on;
    } last;
    if (observer_is_inside() || !observer_recorder() || (is_ready && !last.goes_on))
        return;
    observer_begin(BLOCK_SYNC);
    int64_t cpu_ns = system_thread_cpu_ns();
    observer_recorder()->note_poll(&last.poll, last.goes_on && cpu_ns - last.cpu_ns < IDLE_CPU_NS);
    last.cpu_ns = cpu_ns;
    last.goes_on = !is_ready;
    observer_end();
}

static struct {
    atomic_flag is_taken;
    atomic_bool is_unreported;
    char name[200], driver[200];
} gpu;

static struct {
    _Atomic int64_t bytes, peak_bytes, reported_bytes;
} memory;

void observer_name_gpu(const char *name, const char *driver)
{
    if (atomic_flag_test_and_set(&gpu.is_taken))
        return;
    snprintf(gpu.name, sizeof gpu.name, "%s", name);
    snprintf(gpu.driver, sizeof gpu.driver, "%s", driver);
    gpu.is_unreported = true;
}

void observer_add_memory(int64_t bytes)
{
    int64_t now = atomic_fetch_add(&memory.bytes, bytes) + bytes, peak = memory.peak_bytes;
    while (now > peak && !atomic_compare_exchange_weak(&memory.peak_bytes, &peak, now))
        continue;
}

static void (*collect_queues)(enum queue_wait wait);

static void end_frame(enum queue_wait wait)
{
    collect_queues(wait);
    const struct recorder *recorder = observer_recorder();
    static atomic_flag has_reported;
    int64_t peak = memory.peak_bytes;
    if (has_graphics && !atomic_flag_test_and_set(&has_reported))
        observer_tell_runner(HOOK_OBSERVED_EVENT);
    if (atomic_exchange(&gpu.is_unreported, false))
        recorder->name_gpu(gpu.name, gpu.driver);
    if (atomic_exchange(&memory.reported_bytes, peak) != peak)
        recorder->note_gpu_memory((uint64_t)peak);
}

static void frame_ending(bool drains)
{
    end_frame(drains ? WAIT_FOR_FRAMES : WAIT_FOR_ROOM);
}

static void finish_work(void)
{
    end_frame(WAIT_FOR_ALL);
}

void observer_start(void (*collect)(enum queue_wait wait),
                    void (*label)(int api, const void *where, const char *name))
{
    collect_queues = collect;
    OBSERVER.label = label;
    OBSERVER.finish_work = finish_work;
    __atomic_store_n(&OBSERVER.frame_ending, frame_ending, __ATOMIC_RELEASE);
}

int64_t observer_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}
