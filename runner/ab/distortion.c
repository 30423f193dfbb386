/* A loading may take any time and do any amount of work, so its frame is left out of these checks.
 */
#include "runner/ab/distortion.h"

#include "core/base/text.h"
#include "core/report/words.h"
#include "core/run/range.h"
#include "core/run/sections.h"
#include "core/run/summary.h"
#include "core/stats/sample.h"

#include <math.h>

/* Load only adds time. So the slower of two runs is judged by its quick frames, and both without
 * the delays that are known. */
#define QUICK_QUANTILE 0.1

/* Of a run's time. Lockstep may hide no more waiting than this, in all or in one frame. */
#define HIDDEN_SHARE 0.01
#define HIDDEN_STALL_MS 2.0

/* Sharing caches only lengthens frames. Two sides that sleep to a deadline share one frame period,
 * so one of them gets half of it at most. */
#define SHORTEST_RATIO 0.75

/* Cold caches can multiply a tiny frame, but add only so much time to any. */
#define LONGEST_RATIO 3.0
#define COLD_CACHES_MS 1.0

/* A simulation that catches up with the clock takes about twice the steps. Blocks that hold little
 * of the frame, such as a once-a-second display of the frame rate, may do as they like. */
#define CALLS_RATIO 1.4
#define SHARE_THAT_MATTERS 0.05

/* One side's solo runs, and the frames that the verdict would count in them. */
struct alone {
    const struct run *runs;
    size_t count;
    struct frame_range range;
};

struct usage {
    double calls, total_ns;
};

static double quantile_ms(const struct run *run, double share)
{
    struct arena scratch = { 0 };
    double *ms = arena_array(&scratch, double, run->frame_count);
    for (size_t frame = 0; frame < run->frame_count; frame++)
        ms[frame] = run_undelayed_ms(run, frame);
    double value = sample_quantile(ms, run->frame_count, share);
    arena_free(&scratch);
    return value;
}

/* Each is a way to see a run wait: asleep, in blocks that are marked as waits, and at its end. */
enum waiting {
    WAITING_ASLEEP,
    WAITING_MARKED,
    WAITING_AT_END,
};

static double asleep_ms(const struct run *run, size_t frame)
{
    if (!run->main_cpu_ns)
        return 0;
    return fmax(run_undelayed_ms(run, frame) - (double)run->main_cpu_ns[frame] / NS_PER_MS, 0);
}

/* A block's time includes the machine's delays, and a thread that wakes often finds no core. Where
 * in the frame they fell is not recorded, so a wait loses its share of them, but none of the time
 * that the thread slept. */
static double marked_undelayed_ms(const struct run *run, size_t frame, double marked_ms)
{
    double frame_ms = (double)run->frame_ns[frame] / NS_PER_MS;
    double kept = frame_ms > 0 ? run_undelayed_ms(run, frame) / frame_ms : 1;
    return fmax(kept * marked_ms, fmin(marked_ms, asleep_ms(run, frame)));
}

/* In each frame, but for the machine's delays. */
static double *waits_ms(struct arena *arena, const struct run *run, enum waiting how)
{
    double *ms = arena_array(arena, double, run->frame_count);
    for (const struct block *block = run->blocks; block < run->blocks + run->block_count; block++) {
        bool is_wanted =
            how == WAITING_MARKED && block->wait && text_equal(block->thread, MAIN_THREAD);
        size_t count = 0;
        const struct cell *cells = is_wanted ? block_cells(arena, block, &count) : NULL;
        for (size_t i = 0; i < count; i++)
            ms[cells[i].frame] += (double)cells[i].self_ns / NS_PER_MS;
    }
    for (size_t f = 0; f < run->frame_count; f++)
        ms[f] = how == WAITING_ASLEEP ? asleep_ms(run, f) : marked_undelayed_ms(run, f, ms[f]);
    return ms;
}

/* The mean frame of those that the verdict counts. */
struct mean_frame {
    double ms, waiting_ms;
    double others_ms; /* the other threads' CPU time */
};

/* A pipeline that is drained as a turn ends waits there, in a frame that does not count. Nor does
 * the warmup, where a program waits for a driver that is still compiling. */
static struct mean_frame mean_frame_of(const struct run *run, struct frame_range range,
                                       enum waiting how)
{
    struct arena scratch = { 0 };
    const double *waits = waits_ms(&scratch, run, how);
    const uint8_t *uses = run_frame_uses(&scratch, run, range);
    size_t refill = turns_refill_frames(run, 1);
    double end_ms = how == WAITING_AT_END ? (double)run->shutdown_ns / NS_PER_MS : 0, frames = 0;
    struct mean_frame sum = { .ms = end_ms, .waiting_ms = end_ms };
    for (size_t frame = 1; frame < run->frame_count; frame++) {
        if (uses[frame] != FRAME_MEASURED ||
            (how != WAITING_AT_END && !turns_spare_frame(run, refill, frame)))
            continue;
        frames++;
        sum.ms += run_undelayed_ms(run, frame);
        sum.waiting_ms += waits[frame];
        if (run->cpu_ns && run->main_cpu_ns)
            sum.others_ms += (double)(run->cpu_ns[frame] - run->main_cpu_ns[frame]) / NS_PER_MS;
    }
    arena_free(&scratch);
    frames = fmax(frames, 1);
    return (struct mean_frame){ sum.ms / frames, sum.waiting_ms / frames, sum.others_ms / frames };
}

static double waiting_share(struct mean_frame frame)
{
    return frame.waiting_ms / frame.ms;
}

bool distortion_ends_waiting(const struct run *lockstep, const struct run *solo)
{
    struct arena scratch = { 0 };
    struct frame_range whole = frame_range_choose(&scratch, solo, 1, 0, 0);
    double alone = waiting_share(mean_frame_of(solo, whole, WAITING_ASLEEP));
    double in_lockstep = waiting_share(mean_frame_of(lockstep, whole, WAITING_ASLEEP));
    arena_free(&scratch);
    return alone > 2 * HIDDEN_SHARE && in_lockstep < alone / 4;
}

/* The machine's speed changes between runs, and shared caches slow lockstep, so neither the waits'
 * share of the frame nor their time can tell alone. Slower work lowers the share of a wait that is
 * as long as ever, and quicker work shortens a wait for other threads. Both must have fallen.
 *
 * Where the other threads took longer, the wait for them grew by up to as much, and that must not
 * make up for a wait that is hidden. */
static bool waits_less(struct mean_frame lockstep, struct mean_frame alone)
{
    double grown_ms = fmax(lockstep.others_ms - alone.others_ms, 0);
    return waiting_share(lockstep) < waiting_share(alone) - HIDDEN_SHARE &&
           lockstep.waiting_ms - grown_ms < alone.waiting_ms - HIDDEN_SHARE * alone.ms;
}

/* Says by how much the lockstep run waits less than every solo run, or gives NULL. */
static const char *hidden_waiting(struct arena *arena, const struct run *lockstep,
                                  struct alone solo, enum waiting how)
{
    struct mean_frame in_lockstep = mean_frame_of(lockstep, solo.range, how);
    double least_share = INFINITY;
    for (size_t i = 0; i < solo.count; i++) {
        struct mean_frame alone = mean_frame_of(&solo.runs[i], solo.range, how);
        if (!waits_less(in_lockstep, alone))
            return NULL;
        least_share = fmin(least_share, waiting_share(alone));
    }
    return arena_printf(arena, "%.1f%% of its time against %.1f%%%s",
                        100 * waiting_share(in_lockstep), 100 * least_share,
                        how == WAITING_AT_END ? ", after its last frame" : "");
}

/* The median of the waits in a turn's length of frames around this one. */
static double usual_wait_ms(const struct run *run, const double *waits, size_t frame)
{
    size_t count = MIN(MAX(run->turns.frames, 1), run->frame_count);
    size_t first = MIN(frame - MIN(frame, count / 2), run->frame_count - count);
    return sample_median(waits + first, count);
}

/* Says where all solo runs wait for several frames' time and the lockstep run does not, or gives
 * NULL. A frame that refills a pipeline or follows a delay may not wait at all, so the wait alone
 * must also stand out from those of the frames around it. */
static const char *hidden_stall(struct arena *arena, const struct run *lockstep, struct alone solo,
                                enum waiting how)
{
    struct arena scratch = { 0 };
    double *least = waits_ms(&scratch, solo.runs, how);
    double least_stall_ms = fmax(quantile_ms(solo.runs, 0.5), HIDDEN_STALL_MS);
    size_t frames = MIN(lockstep->frame_count, solo.runs->frame_count);
    for (const struct run *run = solo.runs + 1; run < solo.runs + solo.count; run++) {
        const double *ms = waits_ms(&scratch, run, how);
        frames = MIN(frames, run->frame_count);
        for (size_t frame = 0; frame < frames; frame++)
            least[frame] = fmin(least[frame], ms[frame]);
    }
    const double *in_lockstep = waits_ms(&scratch, lockstep, how);
    const uint8_t *uses = run_frame_uses(&scratch, lockstep, solo.range);
    const char *where = NULL;
    for (size_t frame = 1; frame < frames && !where; frame++)
        if (uses[frame] == FRAME_MEASURED &&
            least[frame] > 2 * in_lockstep[frame] + least_stall_ms &&
            least[frame] > usual_wait_ms(lockstep, in_lockstep, frame) + least_stall_ms)
            where = arena_printf(arena, "%s against %s, at frame %zu",
                                 words_ms(arena, in_lockstep[frame]), words_ms(arena, least[frame]),
                                 frame);
    arena_free(&scratch);
    return where;
}

static const char *describe_waiting(struct arena *arena, const char *figures)
{
    if (!figures)
        return NULL;
    return arena_printf(arena,
                        "waits less in lockstep than alone (%s), so something that it waits for, "
                        "such as a disk, a GPU or the clock, goes on in the other side's turn",
                        figures);
}

static const char *waiting_differs(struct arena *arena, const struct run *lockstep,
                                   struct alone solo)
{
    const char *figures = NULL;
    for (enum waiting how = WAITING_ASLEEP; how <= WAITING_MARKED && !figures; how++) {
        figures = hidden_waiting(arena, lockstep, solo, how);
        figures = figures ? figures : hidden_stall(arena, lockstep, solo, how);
    }
    return describe_waiting(arena, figures);
}

static const char *ending_differs(struct arena *arena, const struct run *lockstep,
                                  struct alone solo)
{
    return describe_waiting(arena, hidden_waiting(arena, lockstep, solo, WAITING_AT_END));
}

static const char *frames_differ(struct arena *arena, const struct run *lockstep, struct alone solo)
{
    double quickest_ms = INFINITY;
    double slowest_ms = 0;
    for (size_t i = 0; i < solo.count; i++) {
        quickest_ms = fmin(quickest_ms, quantile_ms(&solo.runs[i], QUICK_QUANTILE));
        slowest_ms = fmax(slowest_ms, quantile_ms(&solo.runs[i], 0.5));
    }

    double ms = quantile_ms(lockstep, 0.5);
    if (ms < SHORTEST_RATIO * quickest_ms)
        return arena_printf(arena,
                            "has frames of %s in lockstep and %s alone, so it paces itself by the "
                            "wall clock, or work gets done while it is parked",
                            words_ms(arena, ms), words_ms(arena, quickest_ms));
    if (quantile_ms(lockstep, QUICK_QUANTILE) > LONGEST_RATIO * slowest_ms + COLD_CACHES_MS)
        return arena_printf(arena,
                            "has frames of %s in lockstep and %s alone, so its work follows the "
                            "wall clock, or the other side gets in its way",
                            words_ms(arena, ms), words_ms(arena, slowest_ms));
    return NULL;
}

static struct usage usage_of(const struct run *run, const struct block *like)
{
    struct arena scratch = { 0 };
    struct usage usage = { 0 };
    size_t count = 0;
    const struct block *block = run_find_block(run, like->thread, like->path);
    const struct cell *cells = block ? block_cells(&scratch, block, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (run_frame_loads(run, cells[i].frame))
            continue;
        usage.calls += cells[i].calls;
        usage.total_ns += (double)cells[i].total_ns;
    }
    arena_free(&scratch);
    return usage;
}

/* How often other threads wake, poll or steal depends on timing in any program, so only the main
 * thread's work counts. */
static const char *calls_differ(struct arena *arena, const struct run *lockstep, struct alone solo)
{
    double run_ns = 0;
    for (size_t frame = 0; frame < lockstep->frame_count; frame++)
        run_ns += run_frame_loads(lockstep, frame) ? 0 : (double)lockstep->frame_ns[frame];

    for (size_t i = 0; i < lockstep->block_count; i++) {
        const struct block *block = &lockstep->blocks[i];
        if (block->wait || !text_equal(block->thread, MAIN_THREAD))
            continue;
        struct usage usage = usage_of(lockstep, block);
        if (usage.total_ns < SHARE_THAT_MATTERS * run_ns)
            continue;

        double most_calls = 0;
        for (size_t run = 0; run < solo.count; run++)
            most_calls = fmax(most_calls, usage_of(&solo.runs[run], block).calls);
        if (usage.calls > CALLS_RATIO * most_calls)
            return arena_printf(arena,
                                "calls %.200s %.0f times in lockstep and %.0f times alone, so its "
                                "work follows the wall clock",
                                block->path, usage.calls, most_calls);
    }
    return NULL;
}

/* Output that differs between solo runs too says nothing about lockstep. */
static const char *output_differs(struct arena *arena, const struct run *lockstep,
                                  struct alone solo)
{
    (void)arena;
    for (size_t i = 0; i < solo.count; i++)
        if (!text_equal(solo.runs[i].checksum, solo.runs->checksum))
            return NULL;
    if (text_equal(lockstep->checksum, solo.runs->checksum))
        return NULL;
    return "has another output checksum in lockstep than alone, so its work follows the wall clock";
}

/* Says what sets one lockstep run apart from every solo run of its side, as a clause about that
 * side; or gives NULL. */
typedef const char *sign_finder(struct arena *arena, const struct run *lockstep, struct alone solo);

/* Noise shows now one sign and now another, so every pair must show the same. It may be on either
 * side: where two limiters share a frame's period, or one catches up after the other's loading, the
 * side that hurries changes with the order of the pair. */
const char *distortion_of_pairs(struct arena *arena, struct run *const lockstep[SIDE_COUNT],
                                size_t pairs, struct run *const solo[SIDE_COUNT], size_t solo_count,
                                size_t warmup)
{
    static sign_finder *const finders[] = { calls_differ, frames_differ, waiting_differs,
                                            ending_differs, output_differs };
    struct frame_range range = frame_range_choose(arena, solo[SIDE_BASE], solo_count, warmup, 0);
    const struct alone base_alone = { solo[SIDE_BASE], solo_count, range };
    const struct alone head_alone = { solo[SIDE_HEAD], solo_count, range };
    for (size_t i = 0; i < COUNT(finders); i++) {
        for (size_t pair = 0; pair < pairs; pair++) {
            const char *base = finders[i](arena, &lockstep[SIDE_BASE][pair], base_alone);
            const char *sign =
                base ? base : finders[i](arena, &lockstep[SIDE_HEAD][pair], head_alone);
            if (!sign)
                break;
            if (pair + 1 == pairs)
                return arena_printf(arena, "%s %s", side_names[base ? SIDE_BASE : SIDE_HEAD], sign);
        }
    }
    return NULL;
}
