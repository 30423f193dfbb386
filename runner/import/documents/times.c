#include "runner/import/documents/times.h"

#include "core/base/text.h"
#include "core/run/builder.h"

#include <math.h>

bool times_read(struct arena *arena, struct json_stream *json, struct times *times,
                struct error *err)
{
    return times_read_with(arena, json, json_stream_number, times, err);
}

bool times_read_with(struct arena *arena, struct json_stream *json,
                     double (*read)(struct json_stream *), struct times *times, struct error *err)
{
    if (!json_stream_enter(json, TOKEN_ARRAY))
        return true;
    while (json_stream_item(json)) {
        if (times->count == RUN_MAX_FRAMES)
            return fail(err, ERR_LIMIT, "more than the limit of %d frames a run", RUN_MAX_FRAMES);
        *arena_push(arena, times->ms, times->count) = read(json);
    }
    return true;
}

static bool is_time(double ms)
{
    return ms >= 0 && ms * NS_PER_MS <= (double)RUN_MAX_TIME_NS;
}

bool times_were_measured(struct times times)
{
    for (size_t i = 0; i < times.count; i++)
        if (fabs(times.ms[i]) > 0)
            return true;
    return false;
}

static bool add_companion(struct builder *builder, struct times frames,
                          const struct companion *companion, struct error *err)
{
    if (companion->times.count != frames.count || !times_were_measured(companion->times))
        return true;
    size_t number;
    bool ok = companion->thread ? builder_block(builder, companion->thread, companion->name,
                                                companion->wait, &number, err)
                                : builder_counter(builder, companion->name, &number, err);
    uint32_t frame = 0;
    for (size_t i = 0; ok && i < frames.count; i++) {
        double ms = companion->times.ms[i];
        if (!is_time(frames.ms[i]))
            continue;
        if (!companion->thread && !isnan(ms)) {
            ok = builder_reading(builder, number, (struct reading){ frame, ms }, err);
        } else if (companion->thread && is_time(ms)) {
            int64_t ns = llround(ms * NS_PER_MS);
            ok = builder_cell(builder, number, cell_of_call(frame, ns), err);
        }
        frame++;
    }
    return ok;
}

bool times_to_run(struct arena *arena, struct times frames, const struct companion *companions,
                  size_t count, struct run *run, struct error *err)
{
    struct builder *builder = builder_new();
    bool ok = true;
    for (size_t i = 0; ok && i < frames.count; i++)
        if (is_time(frames.ms[i]))
            ok = builder_frame(builder, llround(frames.ms[i] * NS_PER_MS), -1, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = add_companion(builder, frames, &companions[i], err);
    ok = ok && builder_finish(builder, arena, run, err);
    builder_free(builder);

    size_t skipped = frames.count - run->frame_count;
    if (ok && skipped)
        run_note(arena, run, "rows_skipped", "Left out %zu frame%s without a time.", skipped,
                 text_plural(skipped));
    return ok;
}
