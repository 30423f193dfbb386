#include "core/run/gpu.h"

#include "core/base/text.h"
#include "core/run/series.h"

#include <math.h>

bool role_is_gpu(const char *role)
{
    return text_equal(role, GPU_ROLE) || text_starts_with(role, GPU_ROLE ".");
}

/* A block that cannot be read is passed over, and found out when it is summarised. */
const bool *run_timed_frames(struct arena *arena, const struct run *run, const char *role)
{
    if (!role_is_gpu(role))
        return NULL;
    bool *timed = arena_array(arena, bool, run->frame_count);
    size_t left = run->frame_count;
    for (size_t b = 0; b < run->block_count && left > 0; b++) {
        struct arena scratch = { 0 };
        struct error ignored;
        struct row *rows = NULL;
        size_t count = 0;
        if (!text_equal(run->blocks[b].thread, role) ||
            !series_decode(&scratch, &series_cells, run->blocks[b].cells, run->frame_count, &rows,
                           &count, &ignored))
            count = 0;
        for (size_t i = 0; i < count; i++) {
            left -= !timed[rows[i].column[CELL_FRAME]];
            timed[rows[i].column[CELL_FRAME]] = true;
        }
        arena_free(&scratch);
    }
    return timed;
}

size_t frames_counted_and_timed(const struct run *run, const double *counted_ms, const bool *timed)
{
    size_t count = 0;
    for (size_t frame = 0; frame < run->frame_count; frame++)
        count += !isnan(counted_ms[frame]) && (!timed || timed[frame]);
    return count;
}
