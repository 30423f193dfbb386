#include "runner/measure/loading.h"

#include "core/base/text.h"
#include "core/report/words.h"
#include "core/run/sections.h"
#include "core/stats/sample.h"
#include "probe/hook/preload.h"
#include "runner/measure/hook.h"

#include <math.h>

/* A user chooses a number of frames by how long they take on a display. */
#define DISPLAY_FRAME_MS (1000.0 / 60)
#define MAX_LOOK_AHEAD_S 20

/* More than a busy machine does to a whole stretch of frames. */
#define LONGER_RATIO 4
#define LONGER_MS 1.0
#define STRETCH_FRAMES 20

static bool is_described(const struct workload *workload)
{
    return workload->loading.seconds > 0 || workload->loading.under_ms > 0;
}

const char *loading_obstacle(const struct workload *workload, struct words events)
{
    if (!words_have(events, HOOK_LOADING_EVENT) || words_have(events, HOOK_LOADED_EVENT))
        return NULL;
    return workload->loading.under_ms > 0
               ? "its loading screen was not over, as --loading-under describes it; give a time "
                 "that all the game's first frames exceed"
               : "its loading screen was not over, as --loading-time describes it; give a shorter "
                 "time";
}

bool loading_check(const struct workload *workload, struct words events, bool has_frames,
                   struct error *err)
{
    const char *obstacle = loading_obstacle(workload, events);
    if (obstacle)
        return fail(err, ERR_MEASUREMENT, "ended while %s", obstacle);
    return !has_frames || !is_described(workload) || hook_finds_frames(workload) ||
           fail(err, ERR_USAGE,
                "has frames of its own, and --loading-under and --loading-time are for those that "
                "the hook finds; mark its loading with FG_LOADING or --loading-marker");
}

/* A time that is shorter than a frame cannot move the start far. */
void loading_note(struct arena *arena, const struct workload *workload, struct words events,
                  struct run *run)
{
    if (words_have(events, HOOK_CLOCK_EVENT) &&
        workload->loading.seconds * (double)run->frame_count >
            run_played_ns(run, run->frame_count) / 1e9)
        run_note(arena, run, NOTE_LOADED_BY_CLOCK,
                 "the loading was ended by the clock, after %g s, so runs may begin at different "
                 "places in the scene; --loading-under finds the same place in each",
                 workload->loading.seconds);
}

static double quantile_ms(const struct run *run, size_t first, size_t count, double share)
{
    struct arena scratch = { 0 };
    double *ms = arena_array(&scratch, double, count);
    for (size_t i = 0; i < count; i++)
        ms[i] = run_undelayed_ms(run, first + i);
    double value = sample_quantile(ms, count, share);
    arena_free(&scratch);
    return value;
}

double loading_look_ahead_s(const struct workload *workload, const struct run *run)
{
    if (!hook_finds_frames(workload) || run->frame_count != workload->frames ||
        is_described(workload) || workload->trains ||
        LONGER_RATIO * quantile_ms(run, 0, run->frame_count, 0.5) > DISPLAY_FRAME_MS)
        return 0;
    return fmin((double)workload->frames * DISPLAY_FRAME_MS / 1000, MAX_LOOK_AHEAD_S);
}

bool loading_check_longer_run(const struct workload *workload, const struct run *longer,
                              struct error *err)
{
    size_t kept = workload->frames;
    if (longer->frame_count <= kept)
        return true;
    double limit_ms = LONGER_RATIO * quantile_ms(longer, 0, kept, 0.75) + LONGER_MS;
    for (size_t first = kept; first + STRETCH_FRAMES <= longer->frame_count;
         first += STRETCH_FRAMES) {
        double later_ms = quantile_ms(longer, first, STRETCH_FRAMES, 0.25);
        if (later_ms <= limit_ms)
            continue;
        struct arena scratch = { 0 };
        double first_ms = quantile_ms(longer, 0, kept, 0.5);
        fail(err, ERR_MEASUREMENT,
             "may show only a loading screen in its first %zu frames: they take %s each, and are "
             "over in %.2f s without vsync, but after %.2f s frames take %s. To skip it, give "
             "--loading-under %.2g or \"loading_under\"; if it has none, --loading-time 0.001",
             kept, words_ms(&scratch, first_ms), run_played_ns(longer, kept) / 1e9,
             run_played_ns(longer, first) / 1e9, words_ms(&scratch, later_ms), later_ms / 2);
        arena_free(&scratch);
        return false;
    }
    return true;
}
