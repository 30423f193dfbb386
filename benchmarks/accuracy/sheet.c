#include "benchmarks/accuracy/sheet.h"

#include "core/run/builder.h"

#include <math.h>
#include <stdlib.h>

#define BLOCK_MS (2.0 / SHEET_BLOCKS)

const char *const sheet_block_names[SHEET_BLOCKS] = {
    "particles", "animation", "pathfinding", "sort", "raster", "blur",
};

struct sheet sheet_simulate(struct arena *arena, struct random *random, size_t frames,
                            double slowness, struct disturbance noise)
{
    struct sheet sheet = { arena_array(arena, struct sheet_frame, frames), frames };
    double luck = slowness * exp(noise.run_deviation * random_normal(random));
    for (size_t frame = 0; frame < frames; frame++) {
        double scene = 1 + 0.1 * sin((double)frame / 7);
        double block_ms =
            BLOCK_MS * luck * scene * exp(noise.frame_deviation * random_normal(random));
        for (size_t block = 0; block < SHEET_BLOCKS; block++)
            sheet.frames[frame].block_ms[block] = block_ms;
        sheet.frames[frame].frame_ms = block_ms * SHEET_BLOCKS;

        if (random_unit(random) < noise.preemption) {
            size_t victim = random_below(random, SHEET_BLOCKS);
            sheet_slow(sheet, frame, victim, 1 - 1.5 * log(random_unit(random)));
        }
    }
    return sheet;
}

struct sheet sheet_copy(struct arena *arena, struct sheet sheet)
{
    sheet.frames = arena_copy(arena, sheet.frames, sheet.count * sizeof *sheet.frames);
    return sheet;
}

void sheet_slow(struct sheet sheet, size_t frame, size_t block, double factor)
{
    double added_ms = sheet.frames[frame].frame_ms * (factor - 1);
    sheet.frames[frame].frame_ms += added_ms;
    sheet.frames[frame].block_ms[block] += added_ms;
}

static int64_t to_ns(double ms)
{
    return llround(ms * NS_PER_MS);
}

static bool build(struct builder *builder, struct sheet sheet, struct error *err)
{
    for (uint32_t frame = 0; frame < sheet.count; frame++)
        if (!builder_frame(builder, to_ns(sheet.frames[frame].frame_ms), -1, err))
            return false;

    for (size_t column = 0; column < SHEET_BLOCKS; column++) {
        size_t block;
        if (!builder_block(builder, MAIN_THREAD, sheet_block_names[column], false, &block, err))
            return false;
        for (uint32_t frame = 0; frame < sheet.count; frame++) {
            int64_t ns = to_ns(sheet.frames[frame].block_ms[column]);
            if (!builder_cell(builder, block, cell_of_call(frame, ns), err))
                return false;
        }
    }
    return true;
}

struct run sheet_to_run(struct arena *arena, struct sheet sheet)
{
    struct builder *builder = builder_new();
    struct run run = { 0 };
    struct error err;
    if (!build(builder, sheet, &err) || !builder_finish(builder, arena, &run, &err))
        abort();
    builder_free(builder);
    return run;
}

struct run sheet_to_outline(struct arena *arena, struct sheet sheet)
{
    int64_t *frame_ns = arena_array(arena, int64_t, sheet.count);
    for (size_t frame = 0; frame < sheet.count; frame++)
        frame_ns[frame] = to_ns(sheet.frames[frame].frame_ms);
    return (struct run){ .frame_count = sheet.count, .frame_ns = frame_ns };
}
