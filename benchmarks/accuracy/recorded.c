#include "benchmarks/accuracy/recorded.h"

#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Scattered regressions are planted after this frame, so that they are not taken for warmup. */
#define FIRST_PLANTED_FRAME 16

/* Stored trials begin where the engine first trusts the history. */
#define FIRST_HISTORY 8

static bool read_row(struct arena *arena, char *line, struct batch *batch)
{
    const char *schedule = strsep(&line, ",");
    int64_t numbers[3 + SHEET_BLOCKS];
    for (size_t i = 0; i < COUNT(numbers); i++)
        if (!line || !text_to_integer(strsep(&line, ",\r\n"), &numbers[i]) || numbers[i] < 0)
            return false;
    if (numbers[0] >= BATCH_RUNS)
        return false;

    struct sheet *sheet = text_equal(schedule, "lockstep") ? batch->lockstep : batch->consecutive;
    sheet += numbers[0];
    struct sheet_frame *frame = arena_push(arena, sheet->frames, sheet->count);
    frame->frame_ms = (double)numbers[2] / NS_PER_MS;
    for (size_t block = 0; block < SHEET_BLOCKS; block++)
        frame->block_ms[block] = (double)numbers[3 + block] / NS_PER_MS;
    return true;
}

static bool is_whole(const struct batch *batch)
{
    size_t frames = batch->lockstep[0].count;
    for (size_t run = 0; run < BATCH_RUNS; run++)
        if (batch->consecutive[run].count != frames || batch->lockstep[run].count != frames)
            return false;
    return frames >= 2 * FIRST_PLANTED_FRAME;
}

bool recording_read(struct arena *arena, FILE *file, struct recording *recording, struct error *err)
{
    *recording = (struct recording){ 0 };
    struct batch *batch = NULL;
    char line[512];
    for (size_t number = 1; fgets(line, sizeof line, file); number++) {
        if (text_starts_with(line, "schedule,"))
            batch = arena_push(arena, recording->batches, recording->count);
        else if (!batch || !read_row(arena, line, batch))
            return fail(err, ERR_INPUT, "line %zu is not a row of a noise recording", number);
    }
    for (size_t i = 0; i < recording->count; i++)
        if (!is_whole(&recording->batches[i]))
            return fail(err, ERR_INPUT, "batch %zu lacks runs or frames", i);
    return recording->count > 0 || fail(err, ERR_INPUT, "the noise recording is empty");
}

static bool *choose_frames(struct arena *arena, struct random *random, struct plant plant,
                           size_t frames)
{
    bool *chosen = arena_array(arena, bool, frames);
    if (plant.spread == EVERY_FRAME)
        return memset(chosen, true, frames);

    bool *open = chosen + FIRST_PLANTED_FRAME;
    size_t room = frames - FIRST_PLANTED_FRAME;
    size_t wanted = plant.frames ? plant.frames : (size_t)lround(plant.share * (double)frames);
    if (plant.spread == ONE_STRETCH) {
        memset(open + random_below(random, room - wanted + 1), true, wanted);
        return chosen;
    }
    for (size_t frame = 0; frame < room; frame++) {
        open[frame] = random_below(random, room - frame) < wanted;
        wanted -= open[frame];
    }
    return chosen;
}

/* Lockstep pairs are neighbours; interleaved sides go A B B A; a stored job is any ten runs. */
static struct sheet pick(const struct batch *batch, enum schedule schedule, size_t side, size_t i)
{
    if (schedule == SCHEDULE_LOCKSTEP)
        return batch->lockstep[2 * i + side];
    if (schedule == SCHEDULE_INTERLEAVED)
        return batch->consecutive[2 * i + (side ^ i % 2)];
    return batch->consecutive[side * BATCH_RUNS / 2 + i];
}

struct experiment {
    const struct recording *recording;
    enum schedule schedule;
    size_t runs;
    struct plant plant;
    struct random random;
};

static struct side untouched_side(struct arena *arena, const struct experiment *experiment,
                                  const struct batch *batch, size_t side)
{
    struct run *runs = arena_array(arena, struct run, experiment->runs);
    for (size_t i = 0; i < experiment->runs; i++)
        runs[i] = sheet_to_run(arena, pick(batch, experiment->schedule, side, i));
    return (struct side){ .runs = runs, .run_count = experiment->runs };
}

static struct side planted_side(struct arena *arena, struct experiment *experiment,
                                const struct batch *batch, size_t side, size_t block)
{
    struct run *runs = arena_array(arena, struct run, experiment->runs);
    const bool *chosen = NULL;
    for (size_t i = 0; i < experiment->runs; i++) {
        struct sheet sheet = sheet_copy(arena, pick(batch, experiment->schedule, side, i));
        if (!chosen || experiment->plant.spread == RANDOM_FRAMES)
            chosen = choose_frames(arena, &experiment->random, experiment->plant, sheet.count);
        for (size_t frame = 0; frame < sheet.count; frame++)
            if (chosen[frame])
                sheet_slow(sheet, frame, block, experiment->plant.factor);
        runs[i] = sheet_to_run(arena, sheet);
    }
    return (struct side){ .runs = runs, .run_count = experiment->runs };
}

/* For a stored baseline the second direction walks the batches from last to first. */
static void try_direction(struct experiment *experiment, size_t direction, struct score scores[2])
{
    const struct recording *recording = experiment->recording;
    bool stored = experiment->schedule == SCHEDULE_STORED;
    struct arena kept = { 0 };
    struct frame_figures *history = arena_array(&kept, struct frame_figures, recording->count);
    struct side previous = { 0 };

    for (size_t step = 0; step < recording->count; step++) {
        size_t number = stored && direction ? recording->count - 1 - step : step;
        const struct batch *batch = &recording->batches[number];
        size_t block = random_below(&experiment->random, SHEET_BLOCKS);
        struct side own = untouched_side(&kept, experiment, batch, direction);

        struct arena arena = { 0 };
        size_t jobs = stored ? MIN(step, MAX_HISTORY) : 0;
        struct comparison_input input = {
            .base = stored ? previous : own,
            .head = planted_side(&arena, experiment, batch, stored ? direction : !direction, block),
            .schedule = experiment->schedule,
            .policy = policy_default(),
            .history = history + step - jobs,
            .history_count = jobs,
        };
        if (!stored || step >= FIRST_HISTORY)
            judges_score(&input, sheet_block_names[block], &scores[number % 2]);
        arena_free(&arena);

        history[step] = judges_job_figures(own.runs, own.run_count);
        previous = own;
    }
    arena_free(&kept);
}

void recording_try(const struct recording *recording, enum schedule schedule, size_t runs,
                   struct plant plant, struct score scores[2])
{
    struct experiment experiment = { recording, schedule, runs, plant, { 1 } };
    for (size_t direction = 0; direction < 2; direction++)
        try_direction(&experiment, direction, scores);
}
