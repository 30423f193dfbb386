#include "probe/hook/frames.h"

#include "framegate.h"
#include "probe/hook/loading.h"
#include "probe/hook/preload.h"
#include "probe/source/wire.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_bool has_window, has_inferred;
static atomic_bool has_work, has_had_work; /* since the last present; ever */
static _Atomic uint64_t main_surface, other_surface;
static atomic_uint submissions_made, commands_given; /* in this frame */

__attribute__((constructor)) static void read_what_is_known(void)
{
    has_window = getenv(HOOK_PRESENTS_VARIABLE);
}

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
    if (!has_work)
        has_work = true;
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
    loading_note_frame();
    bool ends_turn = fg_in_lockstep();
    fg_frame_named(HOOK_MARKER);
    return ends_turn;
}

void frames_forget_surface(void)
{
    main_surface = 0;
}

/* A frame may show several windows, so only the first one's presents count. Another takes over if
 * it is shown twice without that one, as after a splash screen. */
static bool is_main_surface(uint64_t surface)
{
    if (main_surface && surface != main_surface && surface != other_surface) {
        atomic_compare_exchange_strong(&other_surface, &(uint64_t){ 0 }, surface);
        return false;
    }
    main_surface = surface;
    other_surface = 0;
    return true;
}

/* One more present would split each frame in two. So counters tell the runner of those that may not
 * be the end of the program's own frame. */
bool frames_present(enum gpu_api api, uint64_t surface)
{
    has_window = true;
    if (atomic_exchange(&has_inferred, false))
        observer_tell_runner(HOOK_PRESENTS_EVENT);
    if (!ends_frames(api))
        return false;
    if (!is_main_surface(surface)) {
        fg_counter(INFERRED_COUNTERS "presents to other windows", 1);
        return false;
    }
    if (atomic_exchange(&has_work, false))
        has_had_work = true;
    else if (has_had_work)
        fg_counter(INFERRED_COUNTERS "presents without work", 1);
    return end_frame();
}

/* One more wait would do the same, so counters tell what the frame was made of. */
bool frames_wait_ended(enum gpu_api api, const char *call)
{
    if (has_window || !(submissions_made || commands_given) || !ends_frames(api))
        return false;
    has_inferred = true;
    char name[64];
    snprintf(name, sizeof name, INFERRED_COUNTERS "%s", call);
    fg_counter(name, 1);
    fg_counter(INFERRED_COUNTERS "commands", atomic_exchange(&commands_given, 0));
    if (api != GPU_API_GL)
        fg_counter(INFERRED_COUNTERS "submissions", atomic_exchange(&submissions_made, 0));
    return end_frame();
}
