#include "core/comparison/waits.h"

#include "core/stats/sample.h"

#include <math.h>

/* Displays keep this close to their rate, which may be 1000/1001 of the number it goes by. */
#define DISPLAY_TOLERANCE 0.001
#define STRETCH_FRAMES 16
#define MOST_JITTER 0.05

/* Of frames, that lie on the other side of the mean from the one before: between the half of
 * independent frames and the two thirds of jittering presents. */
#define ZIGZAG_SHARE 0.6

/* Of the frame. Whether frames follow less work than this is lost in a busy machine's delays. */
#define LEAST_SEEN_SHARE 0.03

/* The chance of taking capped frames for free ones. */
#define FREE_RISK 1e-5

/* Times of the frame's thread, in one frame or on average. */
struct parts {
    double frame, marked, in_blocks, cpu, block;
};

static double work_ms(const struct waits *waits, struct parts parts)
{
    double ms = waits->outside_is_work ? parts.frame - parts.marked : parts.in_blocks;
    ms += (waits->marked_is_work ? parts.marked : 0) - parts.block;
    return waits->sleep_is_wait && parts.cpu < ms ? parts.cpu : ms;
}

static double *work_values(const struct resources *of, const struct waits *waits)
{
    double *work = values_new(of->selection);
    const double *block = waits->block ? of->self_ms[waits->block - of->pairs] : work;
    for (size_t i = 0; i < values_count(of->selection); i++)
        work[i] = work_ms(waits, (struct parts){ of->frame[i], of->marked[i], of->in_blocks[i],
                                                 of->main_cpu[i], block[i] });
    return work;
}

double *waits_work_frames(const struct resources *resources, struct arena *arena,
                          const struct waits *waits, size_t index)
{
    struct thread_frames of = resources_frames(resources, index);
    const struct run *run = values_run(resources->selection, index);
    double *work = arena_array(arena, double, run->frame_count);
    if (waits->block)
        resources_add_block_frames(resources, waits->block, index, work);
    const struct selected_side *side = values_side(resources->selection, &index);
    for (size_t f = 0; f < run->frame_count; f++) {
        double ms = side->ms[index][f], delay_ms = (double)run->frame_ns[f] / NS_PER_MS - ms;
        struct parts parts = { ms, of.marked[f], of.in_blocks[f] - delay_ms, of.cpu[f], work[f] };
        work[f] = fmax(work_ms(waits, parts), 0);
    }
    return work;
}

/* The median time in the heavier half of the frames, or in the lighter half. */
static double median_of_half(struct arena *arena, const double *ms, const double *work,
                             size_t count, bool heavier)
{
    double middle = sample_median(work, count), *half = arena_array(arena, double, count);
    for (size_t f = 0; f < count; f++)
        half[f] = !isnan(work[f]) && (work[f] > middle) == heavier ? ms[f] : NAN;
    return sample_median(half, count);
}

/* How many refreshes of a display a frame takes; 1 without a display. */
static double refreshes(double ms, double rate_hz)
{
    return fmax(round(ms * rate_hz / 1000), 1);
}

/* How much of a difference in work between base's own frames reaches the frame time: all of it
 * without a cap, and none under one. A wait can give way only until it is gone, and a frame that
 * misses a refresh starts another. Unknown for outlines, and where the work never varies. */
static struct estimate frame_follows(const struct resources *resources, const struct waits *waits,
                                     double display_hz)
{
    const struct selected_side *base = &resources->selection->base;
    double runs = (double)base->count, refresh_ms = display_hz > 0 ? 1000 / display_hz : 0;
    struct estimate follows = { 0 };
    for (size_t run = 0; run < base->count; run++) {
        struct arena scratch = { 0 };
        size_t count = base->runs[run].frame_count;
        double *work = waits_work_frames(resources, &scratch, waits, run), frames = 0;
        double *rest = arena_array(&scratch, double, count);
        for (size_t f = 0; f < count; f++) {
            double ms = base->counted_ms[run][f];
            rest[f] = ms - (refreshes(ms, display_hz) - 1) * refresh_ms - work[f];
            work[f] = isnan(ms) ? NAN : work[f];
            frames += !isnan(ms);
        }
        double light_rest = median_of_half(&scratch, rest, work, count, false);
        double step = MIN(light_rest, median_of_half(&scratch, work, work, count, true) -
                                          median_of_half(&scratch, work, work, count, false));
        double share = 1 + (median_of_half(&scratch, rest, work, count, true) - light_rest) / step;
        double error = 2 * MEDIAN_ERROR * sample_spread(rest, count) / sqrt(frames) / step;
        follows.value += (base->runs[run].block_count ? MIN(1, share) : NAN) / runs;
        follows.error = hypot(follows.error, error / runs);
        follows.freedom += frames;
        arena_free(&scratch);
    }
    return follows;
}

/* Whether the frames add up to a whole number of refreshes, and many take just one. */
static bool keeps_to_rate(const double ms[STRETCH_FRAMES], double jitter, double rate_hz)
{
    double count = 0, sum_ms = 0;
    for (size_t f = 0; f < STRETCH_FRAMES; f++) {
        count += isnan(ms[f]) ? 0 : refreshes(ms[f], rate_hz);
        sum_ms += isnan(ms[f]) ? 0 : ms[f];
    }
    return fabs(sum_ms / count * rate_hz / 1000.5 - 1) <
               DISPLAY_TOLERANCE + jitter / STRETCH_FRAMES &&
           refreshes(sample_quantile(ms, STRETCH_FRAMES, 0.25), rate_hz) == 1;
}

/* The display's rate that base keeps to, if there is one. Presents jitter, but a late one makes the
 * next frame short. So a stretch of frames averages the rate far more exactly.
 * Timers give frames of 10 or 20 ms too, so those rates count only where that zigzag is seen. */
static double display_rate_hz(const struct selected_side *base)
{
    static const int rates_hz[] = { 30, 50, 60, 72, 75, 90, 100, 120, 144, 165, 240, 360 };
    double stretches = 0, keeping[COUNT(rates_hz)] = { 0 }, zigzag = 0;
    for (size_t run = 0; run < base->count; run++) {
        const double *ms = base->counted_ms[run], *end = ms + base->runs[run].frame_count;
        for (; end - ms >= STRETCH_FRAMES; ms += STRETCH_FRAMES) {
            double mean_ms = sample_mean_present(ms, STRETCH_FRAMES);
            double jitter = fmin(sample_spread(ms, STRETCH_FRAMES) / mean_ms, MOST_JITTER);
            stretches += !isnan(mean_ms);
            for (size_t i = 0; i < COUNT(rates_hz); i++)
                keeping[i] += keeps_to_rate(ms, jitter, rates_hz[i]);
            for (size_t f = 1; f < STRETCH_FRAMES; f++)
                zigzag += (ms[f - 1] - mean_ms) * (ms[f] - mean_ms) < 0;
        }
    }
    for (size_t i = 0; i < COUNT(rates_hz); i++)
        if (keeping[i] > stretches / 3 &&
            (1000 % rates_hz[i] || zigzag > ZIGZAG_SHARE * (STRETCH_FRAMES - 1) * stretches))
            return rates_hz[i];
    return 0;
}

/* Time that is only guessed to be a wait is none if base's frames follow their work, or if marks
 * and clocks already show what they wait for. Where neither can be seen, it takes a display's rate
 * to suspect an ordinary block. */
static void add_way(const struct resources *of, struct ways_to_wait *ways, struct waits waits)
{
    const struct selection *selection = of->selection;
    bool of_ordinary_block = waits.block && !waits.marked_is_work;
    bool is_guess = of_ordinary_block || !waits.outside_is_work;
    waits.work = work_values(of, &waits);
    double frame_ms = values_base(selection, of->frame), ms = values_base(selection, waits.work);
    double known_ms = ways->count ? values_base(selection, ways->items->work) : ms;
    bool is_explained =
        known_ms + values_base(selection, of->others.sum) < FILLING_SHARE * frame_ms &&
        known_ms >= FILLING_SHARE * ms;
    waits.is_free = !(ms > 0) || ms > (1 - NEGLIGIBLE_SHARE) * frame_ms;
    if (ways->count && (waits.is_free || (is_guess && is_explained)))
        return;

    if (!waits.is_free) {
        struct estimate follows = frame_follows(of, &waits, ways->display_hz);
        double margin = estimate_margin(follows, FREE_RISK);
        waits.is_free = follows.value - margin > 0.5;
        waits.is_paced =
            follows.value + margin < 0.5 || (ways->display_hz > 0 && follows.value - margin <= 0.5);
        bool is_unseen = isnan(follows.value) || ms < LEAST_SEEN_SHARE * frame_ms;
        if ((is_guess && waits.is_free) ||
            (of_ordinary_block && is_unseen && ways->display_hz == 0))
            return;
    }
    if (of_ordinary_block)
        waits.doubt =
            arena_printf(selection->arena, "only if %.200s is a wait, and it is not marked as one",
                         waits.block->base->path);
    else if (is_guess && of->new_ms > of->gone_ms + NEGLIGIBLE_SHARE / 2 * ms)
        waits.doubt = "head has new blocks, which may only mark old work";
    else if (is_guess && of->largest_ms > frame_ms - ms)
        waits.doubt = "only if the wait lies outside any block, and not in one of them";
    else if (of->lacks_wait &&
             !(waits.sleep_is_wait && ms < frame_ms - values_base(selection, of->marked)))
        waits.doubt = "head lacks a wait block of base's";
    *arena_push(selection->arena, ways->items, ways->count) = waits;
}

/* Of the wait blocks or the ordinary ones that both sides have: the one that shrank most, or else
 * the largest. NULL if there is none. */
static const struct block_pair *choose_block(const struct resources *of, bool wait, bool by_fall)
{
    const struct block_pair *chosen = NULL;
    double most_ms = 0;
    for (size_t i = 0; i < of->main_count; i++) {
        const struct block_pair *pair = &of->pairs[i];
        double ms = by_fall ? -values_change(of->selection, of->self_ms[i]).value
                            : values_base(of->selection, of->self_ms[i]);
        if (pair->base && pair->head && pair->base->wait == wait && ms > most_ms) {
            most_ms = ms;
            chosen = pair;
        }
    }
    return chosen;
}

struct ways_to_wait waits_find(const struct resources *of)
{
    const struct selection *selection = of->selection;
    struct ways_to_wait ways = { .display_hz = display_rate_hz(&selection->base) };
    add_way(of, &ways, (struct waits){ .outside_is_work = true, .sleep_is_wait = true });
    if (selection->policy->gate)
        return ways;
    add_way(of, &ways, (struct waits){ .outside_is_work = true });
    add_way(of, &ways, (struct waits){ .outside_is_work = false });

    const struct block_pair *wait = choose_block(of, true, true);
    const struct block_pair *largest = choose_block(of, false, false);
    const struct block_pair *shrunk = choose_block(of, false, true);
    double outside_ms = values_base(selection, of->frame) - values_base(selection, of->marked) -
                        values_base(selection, of->in_blocks);
    if (wait)
        add_way(of, &ways,
                (struct waits){ .outside_is_work = true, .marked_is_work = true, .block = wait });
    if (largest)
        add_way(of, &ways,
                (struct waits){ .outside_is_work = of->largest_ms > outside_ms, .block = largest });
    if (shrunk && shrunk != largest)
        add_way(of, &ways, (struct waits){ .block = shrunk });
    return ways;
}
