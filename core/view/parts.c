#include "core/view/parts.h"

#include "core/stats/sample.h"

#include <math.h>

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

json_t *view_log(const struct log_message *log)
{
    return json_pack("{s:o, s:o, s:o}", "frame", json_count(log->frame), "thread",
                     json_text(log->thread), "text", json_text(log->text));
}
