#include "probe/hook/loading.h"

#include "framegate.h"
#include "probe/hook/observer.h"
#include "probe/hook/preload.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A loading screen has long frames too, but seldom so many in a row. */
#define LONG_FRAMES_OF_PLAY 10

static int64_t least_ns, frames_under_ns;
static atomic_bool is_loading;
static _Atomic int64_t first_ns, latest_ns;
static atomic_uint long_frames; /* in a row */

__attribute__((constructor)) static void read_description(void)
{
    char *rest = getenv(HOOK_LOADING_VARIABLE);
    least_ns = rest ? strtoll(rest, &rest, 10) : 0;
    frames_under_ns = rest ? strtoll(rest, NULL, 10) : 0;
    is_loading = least_ns || frames_under_ns;
}

void loading_note_frame(void)
{
    if (!is_loading)
        return;
    int64_t now_ns = observer_clock_ns(), before_ns = atomic_exchange(&latest_ns, now_ns);
    if (!before_ns) {
        first_ns = now_ns;
        observer_tell_runner(HOOK_LOADING_EVENT);
        fg_loading("start");
        return;
    }
    unsigned needed = frames_under_ns ? LONG_FRAMES_OF_PLAY : 1;
    long_frames = now_ns - before_ns >= frames_under_ns ? long_frames + 1 : 0;
    if (long_frames < needed || now_ns - first_ns < least_ns)
        return;
    is_loading = false;
    observer_tell_runner(HOOK_LOADED_EVENT);
    if (long_frames > needed)
        observer_tell_runner(HOOK_CLOCK_EVENT);
    fg_section("play");
}
