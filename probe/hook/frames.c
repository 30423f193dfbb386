#include "probe/hook/frames.h"

#include "framegate.h"
#include "probe/source/wire.h"

#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

static atomic_bool has_window;
static atomic_uint submissions_made, commands_given; /* in this frame */

void frames_note_window(void)
{
    has_window = true;
}

bool frames_are_inferred(void)
{
    return !has_window && observer_leads();
}

void frames_note_work(unsigned submissions, unsigned commands)
{
    if (!frames_are_inferred())
        return;
    submissions_made += submissions;
    commands_given += commands;
}

/* One API may be built on the other, so only the first to ask ends frames. */
static bool ends_frames(enum gpu_api api)
{
    static _Atomic enum gpu_api owner;
    enum gpu_api before = GPU_API_NONE;
    return observer_leads() && !observer_is_inside() &&
           (atomic_compare_exchange_strong(&owner, &before, api) || before == api);
}

static bool end_frame(void)
{
    bool ends_turn = fg_in_lockstep();
    fg_frame_named(HOOK_MARKER);
    return ends_turn;
}

bool frames_present(enum gpu_api api)
{
    has_window = true;
    return ends_frames(api) && end_frame();
}

/* One more wait would split each frame in two, so counters tell the runner what it was made of. */
bool frames_wait_ended(enum gpu_api api, const char *call)
{
    if (has_window || !(submissions_made || commands_given) || !ends_frames(api))
        return false;
    char name[64];
    snprintf(name, sizeof name, INFERRED_COUNTERS "%s", call);
    fg_counter(name, 1);
    fg_counter(INFERRED_COUNTERS "commands", atomic_exchange(&commands_given, 0));
    if (api == GPU_API_VULKAN)
        fg_counter(INFERRED_COUNTERS "submissions", atomic_exchange(&submissions_made, 0));
    return end_frame();
}

/* A thread that used next to no CPU since it last asked has spun or slept. It is kept for a few
 * times as long as it stayed away, so that most of its time is in the wait. */
int64_t frames_poll_patience_ns(void)
{
    enum {
        IDLE_CPU_NS = 30000,
        LEAST_NS = 200000,
        MOST_NS = 10000000,
        ASKS_BEFORE_WAITING = 8, /* a program may ask about each of several fences in a row */
    };
    static _Thread_local struct {
        int64_t cpu_ns, ns, patience_ns;
        unsigned idle_asks;
    } last;
    struct timespec cpu;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    int64_t cpu_ns = cpu.tv_sec * INT64_C(1000000000) + cpu.tv_nsec, ns = observer_clock_ns();
    int64_t away_ns = ns - last.ns - last.patience_ns;
    last.idle_asks = cpu_ns - last.cpu_ns < IDLE_CPU_NS ? last.idle_asks + 1 : 0;
    last.cpu_ns = cpu_ns;
    last.ns = ns;
    last.patience_ns = 8 * away_ns < LEAST_NS ? LEAST_NS : 8 * away_ns;
    if (last.patience_ns > MOST_NS ||
        last.idle_asks < (away_ns < LEAST_NS ? ASKS_BEFORE_WAITING : 1))
        last.patience_ns = 0;
    return last.patience_ns;
}
