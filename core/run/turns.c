#include "core/run/turns.h"

#include "core/stats/sample.h"

#include <math.h>

/* A shorter turn has no frames to spare. */
#define SHORTEST_TURN 4

/* A place in the turn is disturbed if its frames differ from the settled ones by this share, and
 * by this many standard errors. */
#define DISTURBED_SHARE 0.01
#define DISTURBED_ERRORS 4

size_t turns_first_switch(const struct run *run)
{
    struct turn_plan turns = run->turns;
    if (run->first_frame <= turns.first || turns.frames == 0)
        return turns.first - MIN(run->first_frame, turns.first);
    return turns.frames - 1 - (run->first_frame - turns.first - 1) % turns.frames;
}

/* Fills a row for each whole turn: the logarithm of each frame over the turn's settled frames,
 * which are those from `settled` up to its last. */
static size_t add_turns(const struct run *run, size_t settled, double *rows)
{
    size_t length = run->turns.frames, count = 0;
    for (size_t start = turns_first_switch(run); start + length <= run->frame_count;
         start += length) {
        double *row = rows + length * count++;
        for (size_t place = 0; place < length; place++)
            row[place] = log(fmax(run_undelayed_ms(run, start + place), 1 / NS_PER_MS));
        double level = sample_median(row + settled, length - 1 - settled);
        for (size_t place = 0; place < length; place++)
            row[place] -= level;
    }
    return count;
}

size_t turns_refill_frames(const struct run *runs, size_t count)
{
    size_t length = count ? runs->turns.frames : 0, frames = 0, turns = 0;
    if (length < SHORTEST_TURN)
        return 0;
    for (size_t i = 0; i < count; i++)
        frames += runs[i].frame_count;

    struct arena scratch = { 0 };
    size_t settled = length * 2 / 3, refill = 1;
    double *rows = arena_array(&scratch, double, frames);
    for (size_t i = 0; i < count; i++)
        if (runs[i].turns.frames == length)
            turns += add_turns(&runs[i], settled, rows + length * turns);

    double *across = arena_array(&scratch, double, turns);
    for (size_t place = 1; place < settled && turns >= FEWEST_TURNS; place++) {
        for (size_t turn = 0; turn < turns; turn++)
            across[turn] = rows[length * turn + place];
        double error = MEDIAN_ERROR * sample_spread(across, turns) / sqrt((double)turns);
        if (fabs(sample_median(across, turns)) > fmax(DISTURBED_SHARE, DISTURBED_ERRORS * error))
            refill = place + 1;
    }
    arena_free(&scratch);
    return refill;
}

bool turns_spare_frame(const struct run *run, size_t refill, size_t frame)
{
    struct turn_plan turns = run->turns;
    frame += run->first_frame;
    if (turns.frames < SHORTEST_TURN)
        return true;
    if (frame < turns.first) /* the first turn follows no switch */
        return frame + 1 < turns.first;
    size_t place = (frame - turns.first) % turns.frames;
    return place >= refill && place + 1 < turns.frames;
}
