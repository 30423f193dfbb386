#include "core/view/parts.h"

#include "core/comparison/comparison.h"
#include "core/stats/sample.h"

#include <math.h>

/* Less than this share of a frame is left over by rounding, since stored times have seven digits.
 */
#define ROUNDING_SHARE 1e-5

json_t *view_ms(int64_t ns)
{
    return json_real((double)ns / NS_PER_MS);
}

size_t view_step(size_t frames, size_t max_points)
{
    return MAX((frames + max_points - 1) / max_points, 1);
}

bool *view_choose(struct arena *arena, const double *weights, size_t count, size_t limit,
                  size_t *omitted)
{
    size_t present = count;
    const double *sorted = sample_sorted(arena, weights, &present);
    size_t room = MIN(limit, present);
    double lightest = room ? sorted[present - room] : INFINITY;
    *omitted = present - room;

    bool *chosen = arena_array(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        chosen[i] = weights[i] > lightest;
        room -= chosen[i];
    }
    /* Of equals the first win, so a block is chosen before its children. */
    for (size_t i = 0; i < count && room > 0; i++) {
        if (weights[i] == lightest) {
            chosen[i] = true;
            room--;
        }
    }
    return chosen;
}

json_t *view_block(const char *thread, const char *path, bool wait)
{
    return json_pack("{s:o, s:o, s:b}", "thread", json_text(thread), "path", json_text(path),
                     "wait", wait);
}

double *view_outside_ms(struct arena *arena, const struct summary *summary)
{
    size_t count;
    const struct block_summary **outermost = summary_outermost(arena, summary, &count);
    double *outside_ms = arena_array(arena, double, summary->run_count);
    for (size_t run = 0; run < summary->run_count; run++) {
        double frame_ms = summary->runs[run].mean_ms, ms = frame_ms;
        bool has_blocks = false;
        for (size_t i = 0; i < count; i++) {
            double total_ms = outermost[i]->values[BLOCK_TOTAL_MS][run];
            has_blocks |= !isnan(total_ms);
            ms -= isnan(total_ms) ? 0 : total_ms;
        }
        outside_ms[run] = has_blocks && ms > ROUNDING_SHARE * frame_ms ? ms : 0;
    }
    return outside_ms;
}

json_t *view_outside_block(double ms)
{
    json_t *shown = view_block(MAIN_THREAD, OUTSIDE_ANY_BLOCK, false);
    json_object_update_new(shown,
                           json_pack("{s:b, s:o, s:o, s:i}", "outside", true, "total_ms",
                                     json_figure(ms), "self_ms", json_figure(ms), "calls", 0));
    return shown;
}

json_t *view_log(const struct log_message *log)
{
    return json_pack("{s:o, s:o, s:o}", "frame", json_count(log->frame), "thread",
                     json_text(log->thread), "text", json_text(log->text));
}
