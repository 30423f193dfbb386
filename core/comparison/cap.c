/* Frames that vsync or a limiter holds to a refresh rate. Work can grow under such a frame without
 * lengthening it, so the work is compared too: the frame without its waits, and each other thread.
 *
 * A steady frame time near a refresh rate may be a coincidence. So it has consequences only where
 * base marks its waits, or where something clearly grew while the frame did not. */
#include "core/comparison/members.h"

#include "core/base/text.h"
#include "core/comparison/match.h"
#include "core/comparison/metric.h"
#include "core/stats/sample.h"

#include <math.h>

/* Frames held to a rate keep this close to it, and to each other. A limiter oversleeps a little.
 * Waits that are shorter than this share of the frame cannot be what holds it. */
#define CAP_TOLERANCE 0.02

/* A time per frame, in each run of both sides and in each job of history. */
struct times {
    double *base, *head, *history;
};

struct cap_check {
    struct analysis analysis;
    const struct block_pair *pairs;
    size_t pair_count;
    bool head_keeps_rate;
    struct cap_change cap;
    const char *hidden; /* what the cap may be hiding, as a sentence */
};

size_t refresh_rate_near(double frame_ms)
{
    static const size_t rates[] = {
        30, 40, 45, 50, 60, 72, 75, 80, 90, 100, 120, 144, 165, 240, 360
    };
    for (size_t i = 0; i < COUNT(rates); i++)
        if (fabs(frame_ms * (double)rates[i] / 1000 - 1) < CAP_TOLERANCE)
            return rates[i];
    return 0;
}

static size_t steady_rate_hz(struct arena *arena, const struct analysed_side *side)
{
    double median_ms = side->gated.frame.median_ms;
    size_t rate_hz = refresh_rate_near(median_ms);
    double *spreads = arena_array(arena, double, side->count);
    for (size_t run = 0; rate_hz && run < side->count; run++)
        spreads[run] = sample_spread(side->timelines[run].ms, side->timelines[run].count);
    return sample_median(spreads, side->count) > CAP_TOLERANCE * median_ms ? 0 : rate_hz;
}

static void add_values(double *sums, const double *values, size_t count, double factor)
{
    for (size_t i = 0; values && i < count; i++)
        sums[i] += isnan(values[i]) ? 0 : factor * values[i];
}

static struct times times_zero(const struct analysis *analysis)
{
    return (struct times){ arena_array(analysis->arena, double, analysis->base.count),
                           arena_array(analysis->arena, double, analysis->head.count),
                           arena_array(analysis->arena, double, analysis->history_count) };
}

static void times_add(const struct analysis *analysis, struct times sum, struct times part,
                      double factor)
{
    add_values(sum.base, part.base, analysis->base.count, factor);
    add_values(sum.head, part.head, analysis->head.count, factor);
    add_values(sum.history, part.history, analysis->history_count, factor);
}

static struct times times_of_frame(const struct analysis *analysis)
{
    return (struct times){
        frame_values(analysis, &analysis->base), frame_values(analysis, &analysis->head),
        figures_column(analysis->arena, analysis->history, analysis->history_count, FIGURE(mean_ms))
    };
}

static struct times times_of_block(const struct analysis *analysis, struct block_pair pair)
{
    struct times times = times_zero(analysis);
    const struct block_summary *first = pair.base ? pair.base : pair.head;
    const struct block_history *history =
        analysis_block_history(analysis, first->thread, first->path);
    add_values(times.base,
               block_values(analysis, analysis->arena, &analysis->base, pair.base, BLOCK_SELF_MS),
               analysis->base.count, 1);
    add_values(times.head,
               block_values(analysis, analysis->arena, &analysis->head, pair.head, BLOCK_SELF_MS),
               analysis->head.count, 1);
    add_values(times.history, history ? history->self_ms : NULL, analysis->history_count, 1);
    return times;
}

static double base_ms(const struct analysis *analysis, struct times times)
{
    return sample_median(times.base, analysis->base.count);
}

static double change_ms(const struct analysis *analysis, struct times times)
{
    return sample_median(times.head, analysis->head.count) - base_ms(analysis, times);
}

static struct metric times_compare(const struct analysis *analysis, struct times times, double risk)
{
    struct arena *arena = analysis->arena;
    return metric_of_time(analysis, log_times(arena, times.base, analysis->base.count),
                          log_times(arena, times.head, analysis->head.count),
                          log_times(arena, times.history, analysis->history_count), risk);
}

/* The main thread's frame, taken apart. Base says which blocks are waits. */
struct frame_parts {
    struct times work;    /* the frame without its waits */
    struct times outside; /* any block */
    struct times shrunk;  /* the part of the work that fell most: a block, or `outside` */
    const char *shrunk_path;
    double waits_ms,
        dropped_ms; /* in base: the waits, and the blocks that head lacks, less new ones */
    bool waits_differ, has_new_blocks;
};

static struct frame_parts take_frame_apart(const struct cap_check *check)
{
    const struct analysis *analysis = &check->analysis;
    struct frame_parts parts = { times_of_frame(analysis), .outside = times_of_frame(analysis) };
    double most_fall_ms = 0;
    for (const struct block_pair *pair = check->pairs; pair < check->pairs + check->pair_count;
         pair++) {
        const struct block_summary *first = pair->base ? pair->base : pair->head;
        if (!text_equal(first->thread, MAIN_THREAD))
            continue;
        struct times self = times_of_block(analysis, *pair);
        double rise_ms = change_ms(analysis, self);
        times_add(analysis, parts.outside, self, -1);
        if (pair->base && first->wait) {
            times_add(analysis, parts.work, self, -1);
            parts.waits_ms += base_ms(analysis, self);
        } else if (pair->base && pair->head && -rise_ms > most_fall_ms) {
            most_fall_ms = -rise_ms;
            parts.shrunk = self;
            parts.shrunk_path = pair->head->path;
        }
        if (!pair->base || !pair->head) {
            parts.waits_differ |= first->wait;
            parts.has_new_blocks |= !pair->base;
            parts.dropped_ms -= rise_ms;
        }
    }
    if (!parts.shrunk_path || -change_ms(analysis, parts.outside) >= most_fall_ms) {
        parts.shrunk = parts.outside;
        parts.shrunk_path = NULL;
    }
    return parts;
}

/* `doubt` says why a rise cannot be trusted to fail; NULL if it can. */
static void keep_work(struct cap_check *check, struct times work, struct metric metric,
                      const char *doubt)
{
    struct arena *arena = check->analysis.arena;
    if (!doubt && !check->head_keeps_rate)
        doubt = "head does not keep to that rate";
    check->cap.base_ms = base_ms(&check->analysis, work);
    check->cap.head_ms = check->cap.base_ms * (1 + metric.percent.change / 100);
    check->cap.work = metric;
    if (doubt && metric.movement == MOVEMENT_ROSE) {
        check->cap.work = (struct metric){ 0 };
        check->hidden =
            arena_printf(arena, "The work in a frame seems to have grown by %s%%, but %s.",
                         percent_text(arena, metric.percent.change, 0), doubt);
    }
}

/* A wait that no block marks shows as the part of the frame that shrinks while the other blocks
 * grow. */
static void look_for_unmarked_wait(struct cap_check *check, const struct frame_parts *parts)
{
    const struct analysis *analysis = &check->analysis;
    struct times rest = times_zero(analysis);
    times_add(analysis, rest, parts->work, 1);
    times_add(analysis, rest, parts->outside, -1);
    if (parts->shrunk_path)
        times_add(analysis, rest, parts->shrunk, -1);
    double frame_ms = analysis->base.gated.frame.mean_ms;
    if (base_ms(analysis, rest) < CAP_TOLERANCE * frame_ms)
        return;

    struct metric metric =
        times_compare(analysis, rest, analysis->fail_risk / (double)(check->pair_count + 1));
    bool absorbed = -change_ms(analysis, parts->shrunk) >= change_ms(analysis, rest) / 2;
    if (metric.movement != MOVEMENT_ROSE || !absorbed)
        return;

    const char *doubt =
        parts->has_new_blocks ? "head has new blocks, which may only mark old work" : NULL;
    if (parts->shrunk_path)
        doubt =
            arena_printf(analysis->arena, "only if %.200s is a wait, and it is not marked as one",
                         parts->shrunk_path);
    keep_work(check, rest, metric, doubt);
}

/* Frames that overrun the cap add time outside any block, which can hide that the wait there
 * shrank. The median frame still shows that the blocks grew without lengthening it. */
static void look_past_overruns(struct cap_check *check, const struct frame_parts *parts)
{
    const struct analysis *analysis = &check->analysis;
    struct times blocks = times_zero(analysis);
    times_add(analysis, blocks, parts->work, 1);
    times_add(analysis, blocks, parts->outside, -1);
    struct metric metric = times_compare(analysis, blocks, WITHHOLD_RISK);
    double median_rise_ms =
        analysis->head.gated.frame.median_ms - analysis->base.gated.frame.median_ms;
    if (metric.movement == MOVEMENT_ROSE && median_rise_ms < change_ms(analysis, blocks) / 2 &&
        base_ms(analysis, parts->outside) > CAP_TOLERANCE * analysis->base.gated.frame.mean_ms)
        keep_work(check, blocks, metric,
                  "the time outside any block did not shrink as a wait would");
}

/* Work that leaves its block joins the time outside any, where it cannot be told from a wait. */
static void look_for_dropped_blocks(struct cap_check *check, const struct frame_parts *parts)
{
    const struct analysis *analysis = &check->analysis;
    double allowed_ms = analysis->threshold_pct / 100 *
                        (base_ms(analysis, parts->work) - base_ms(analysis, parts->outside));
    if (check->head_keeps_rate && base_ms(analysis, parts->outside) > allowed_ms &&
        parts->dropped_ms > allowed_ms && change_ms(analysis, parts->outside) > allowed_ms)
        check->hidden =
            "Head lacks blocks that base has, and their time cannot be told from a wait.";
}

/* A thread's rise counts as a share of its own work or of the main thread's, whichever is longer:
 * one with little to do cannot hold a frame up. `first` is the first of its blocks. */
static struct metric compare_thread(const struct cap_check *check, const struct block_pair *first,
                                    double main_ms)
{
    const struct analysis *analysis = &check->analysis;
    struct times busy = times_zero(analysis);
    const char *thread = block_pair_named(*first)->thread;
    for (const struct block_pair *pair = first; pair < check->pairs + check->pair_count &&
                                                text_equal(block_pair_named(*pair)->thread, thread);
         pair++)
        if (!pair->ignored && !(pair->base ? pair->base : pair->head)->wait)
            times_add(analysis, busy, times_of_block(analysis, *pair), 1);

    double padding_ms = fmax(main_ms - base_ms(analysis, busy), 0);
    const size_t counts[] = { analysis->base.count, analysis->head.count, analysis->history_count };
    double *const values[] = { busy.base, busy.head, busy.history };
    for (size_t list = 0; list < COUNT(values); list++)
        for (size_t i = 0; i < counts[list]; i++)
            values[list][i] += padding_ms;
    return times_compare(analysis, busy, WITHHOLD_RISK);
}

static void compare_threads(struct cap_check *check, double main_ms)
{
    struct cap_change *cap = &check->cap;
    const char *thread = MAIN_THREAD;
    for (size_t i = 0; i < check->pair_count; i++) {
        if (text_equal(block_pair_named(check->pairs[i])->thread, thread))
            continue;
        thread = block_pair_named(check->pairs[i])->thread;
        struct metric metric = compare_thread(check, &check->pairs[i], main_ms);
        if (!cap->threads.measured || metric.movement > cap->threads.movement) {
            cap->threads = metric;
            cap->thread = thread;
        }
    }
}

static void compare_work(struct cap_check *check)
{
    const struct analysis *analysis = &check->analysis;
    struct cap_change *cap = &check->cap;
    struct frame_parts parts = take_frame_apart(check);
    bool marked = parts.waits_ms > CAP_TOLERANCE * analysis->base.gated.frame.mean_ms;
    if (marked)
        keep_work(check, parts.work, times_compare(analysis, parts.work, analysis->fail_risk),
                  parts.waits_differ ? "the sides' wait blocks differ" : NULL);
    if (!check->hidden && cap->work.movement != MOVEMENT_ROSE && check->head_keeps_rate &&
        !(marked && cap->work.movement == MOVEMENT_FELL))
        look_for_unmarked_wait(check, &parts);
    if (!check->hidden && !marked && !cap->work.measured)
        look_past_overruns(check, &parts);
    if (!check->hidden && !marked)
        look_for_dropped_blocks(check, &parts);

    compare_threads(check, base_ms(analysis, parts.work) -
                               (marked ? 0 : base_ms(analysis, parts.outside)));
    if (!marked && (cap->threads.movement != MOVEMENT_ROSE || !check->head_keeps_rate))
        cap->threads = (struct metric){ 0 };
    if (!check->hidden && cap->threads.movement == MOVEMENT_ROSE)
        check->hidden = arena_printf(analysis->arena, "The work of the %.200s thread grew by %s%%.",
                                     cap->thread,
                                     percent_text(analysis->arena, cap->threads.percent.change, 0));
}

struct cap_change cap_change_of(const struct analysis *analysis, struct metric *cpu)
{
    struct arena *arena = analysis->arena;
    size_t rate_hz = analysis->policy->gate ? 0 : steady_rate_hz(arena, &analysis->base);
    struct cap_check check = { *analysis, .cap = { .base_ms = NAN, .head_ms = NAN } };
    if (rate_hz == 0)
        return check.cap;

    /* A capped frame's history says nothing of how the work in it varies from job to job. */
    const struct comparison_input *input = analysis->input;
    if (input->block_history_count == 0 || !input->block_histories->self_ms)
        check.analysis.history_count = 0;
    check.pairs = match_blocks(analysis, &check.pair_count);
    check.head_keeps_rate = refresh_rate_near(analysis->head.gated.frame.median_ms) == rate_hz;
    compare_work(&check);

    if (!cpu->measured && check.head_keeps_rate)
        *cpu = metric_of_figure(analysis, FIGURE(cpu_ms), WITHHOLD_RISK);
    if (!check.hidden && cpu->movement == MOVEMENT_ROSE && analysis->schedule != SCHEDULE_LOCKSTEP)
        check.hidden = arena_printf(arena, "Head uses %s%% more CPU time.",
                                    percent_text(arena, cpu->percent.change, 0));

    if (check.hidden || check.cap.work.movement >= MOVEMENT_UNCLEAR)
        caveats_add(arena, analysis->caveats, CAVEAT_FRAME_RATE_CAPPED,
                    "Frames look held to %zu Hz by vsync or a limiter, which hides any change that "
                    "fits in the frame.",
                    rate_hz);
    if (check.hidden)
        caveats_add(arena, analysis->caveats, CAVEAT_CAP_HIDES_CHANGE,
                    "Frames are held to %zu Hz, and cannot show a slowdown. %s", rate_hz,
                    check.hidden);
    check.cap.rate_hz = check.cap.work.measured || check.cap.threads.measured ? rate_hz : 0;
    return check.cap;
}
