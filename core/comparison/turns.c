/* Frames at the ends of a lockstep turn. The last one drains the GPU, and the first ones refill
 * pipelines and caches, so their times are left out. The ends move from pair to pair, so other
 * pairs measure those frames. */
#include "core/comparison/analysis.h"

#include "core/stats/sample.h"

#include <math.h>

/* A shorter turn has no frames to spare. */
#define SHORTEST_TURN 4

/* A place in the turn is disturbed if its frames differ from the settled ones by this share, and
 * by this many standard errors. */
#define DISTURBED_SHARE 0.01
#define DISTURBED_ERRORS 4
#define FEWEST_TURNS 3

/* The standard error of a median, over that of a mean. */
#define MEDIAN_ERROR 1.2533

/* Frames since the turn began. Only for turns after the first, which follows no switch. */
static size_t place_of(struct turn_plan turns, size_t frame)
{
    return (frame - turns.first) % turns.frames;
}

/* Fills a row for each whole turn: the logarithm of each frame over the turn's settled frames,
 * which are those from `settled` up to its last. */
static size_t add_turns(const struct run *run, size_t settled, double *rows)
{
    size_t length = run->turns.frames, count = 0;
    for (size_t start = run->turns.first; start + length <= run->frame_count; start += length) {
        double *row = rows + length * count++;
        for (size_t place = 0; place < length; place++)
            row[place] = log_time(run_undelayed_ms(run, start + place));
        double level = sample_median(row + settled, length - 1 - settled);
        for (size_t place = 0; place < length; place++)
            row[place] -= level;
    }
    return count;
}

size_t turns_refill_frames(const struct run *runs, size_t count)
{
    size_t length = runs->turns.frames, frames = 0, turns = 0;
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

static bool is_measured(struct turn_plan turns, size_t refill, size_t frame)
{
    if (turns.frames < SHORTEST_TURN)
        return true;
    if (frame < turns.first)
        return frame + 1 < turns.first;
    return place_of(turns, frame) >= refill && place_of(turns, frame) + 1 < turns.frames;
}

/* A hitch must show wherever it falls. So a frame that is left out keeps its excess, less what its
 * place adds in most turns. */
static void allow_for_places(struct arena *arena, struct timeline *timeline, struct turn_plan turns,
                             size_t warmup, struct frame_set measured)
{
    double *excess = arena_copy(arena, timeline->excess, timeline->count * sizeof *excess);
    double *across = arena_array(arena, double, timeline->count);
    size_t start = MAX(turns.first, warmup + 1) - 1 - warmup;
    for (size_t first = start; first < MIN(start + turns.frames, timeline->count); first++) {
        size_t count = 0;
        for (size_t i = first; !measured.has[first] && i < timeline->count; i += turns.frames)
            across[count++] = excess[i];
        double added = count >= FEWEST_TURNS ? fmax(sample_median(across, count) - 1, 0) : 0;
        for (size_t i = first; i < timeline->count; i += turns.frames)
            excess[i] -= added;
    }
    timeline->excess = excess;
}

void analysis_leave_out_turn_ends(struct analysis *analysis)
{
    struct arena *arena = analysis->arena;
    size_t pairs = analysis->head.count, frames = analysis->head.timelines->count;
    size_t refill = MAX(turns_refill_frames(analysis->base.runs, pairs),
                        turns_refill_frames(analysis->head.runs, pairs));
    struct frame_set *measured = arena_array(arena, struct frame_set, pairs);
    for (size_t pair = 0; pair < pairs; pair++) {
        struct turn_plan turns = analysis->head.runs[pair].turns;
        struct frame_set *set = &measured[pair];
        set->has = arena_array(arena, bool, frames);
        for (size_t i = 0; i < frames; i++)
            set->count += set->has[i] = is_measured(turns, refill, analysis->warmup + i);
        if (set->count == 0) /* a run of a frame or two */
            for (; set->count < frames; set->count++)
                set->has[set->count] = true;

        allow_for_places(arena, &analysis->base.timelines[pair], turns, analysis->warmup, *set);
        allow_for_places(arena, &analysis->head.timelines[pair], turns, analysis->warmup, *set);
    }
    analysis->measured = measured;
}
