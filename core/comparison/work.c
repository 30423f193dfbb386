/* Whether the work in a frame grew while the frame did not, as it can under vsync, a limiter or a
 * queue. The work is that of the busiest resource: the frame's thread less its waits, one thread of
 * each other role, or the GPU. It is judged once for each way that the frame's thread may wait. */
#include "core/comparison/early.h"

#include "core/comparison/waits.h"
#include "core/stats/sample.h"

#include <math.h>

/* Work that no wait block delimits is held to this share of the frame at least. Below that it is
 * mostly the cost of waking up. */
#define LEAST_WORK_SHARE 0.1

struct check {
    const struct selection *selection;
    const struct resources *resources;
    struct comparison *comparison;
    struct ways_to_wait ways;
    double frame_ms, risk;
};

/* Some work, and all the work of which it is a part. A rise counts as a share of the first, or of
 * `least_ms` if that is longer. */
struct work {
    const char *thread;
    const double *ms, *total_ms;
    double least_ms;
    const char *doubt; /* as in struct waits */
};

/* Work that is shorter than `least_ms` is padded to that length before its logarithm is taken,
 * since a few microseconds can vary tenfold without mattering. The result is in shares of the work
 * itself. */
static struct metric work_metric(const struct check *check, struct work work)
{
    const struct selection *selection = check->selection;
    double base_ms = values_base(selection, work.ms), padded_ms = fmax(base_ms, work.least_ms);
    double *logs = values_new(selection);
    for (size_t i = 0; i < values_count(selection); i++)
        logs[i] = log_time(work.ms[i] + (padded_ms - base_ms));
    struct estimate expected = early_expected(selection, METRIC_WORK);
    expected.error *= check->frame_ms / padded_ms;
    struct metric metric =
        metric_with_expected(selection, logs, expected, selection->threshold_pct, check->risk);

    double scale = fmax(padded_ms / base_ms, 1);
    double *percents[] = { &metric.percent.change, &metric.percent.low, &metric.percent.high,
                           &metric.threshold_pct, &metric.detectable_pct };
    for (size_t i = 0; i < COUNT(percents); i++)
        *percents[i] = *percents[i] * scale < -100 ? -100 : *percents[i] * scale;
    metric.pair_spread *= scale;
    return metric;
}

/* A rise is hidden only if each of the `conditions`, which are values too, rose; if one fell, it is
 * not. Under a known cap, a frame that changes says nothing about how much its work did. */
static struct metric hidden_rise(const struct check *check, const struct waits *waits,
                                 struct work work)
{
    const struct selection *selection = check->selection;
    const double *frame = check->resources->frame;
    struct metric metric = work_metric(check, work);
    bool is_vsync = waits->is_paced && check->ways.display_hz > 0;
    const double *conditions[] = {
        /* The frame did not follow the work, nor fall, and no other resource has less to do. */
        values_add(selection, work.ms, waits->is_paced ? 0 : -2, frame),
        values_add(selection, work.ms, is_vsync ? 0 : 2, frame),
        values_add(selection, work.total_ms, -0.5, work.ms),
    };
    for (size_t i = 0; i < COUNT(conditions) && metric.movement > MOVEMENT_HELD; i++) {
        struct estimate change = values_change(selection, conditions[i]);
        change.error = fmax(change.error, 0); /* unknown noise leaves only a tripling to judge */
        struct interval bounds = metric_interval(selection, change, check->risk);
        if (bounds.high < 0 && !isnan(metric.percent.high))
            metric.movement = MOVEMENT_HELD;
        else if (!(bounds.low > 0))
            metric.movement = MOVEMENT_UNCLEAR;
    }
    return metric;
}

static bool has_failed(const struct check *check)
{
    const struct metric *metrics = check->comparison->metrics;
    return metrics[METRIC_MEAN].movement == MOVEMENT_ROSE ||
           metrics[METRIC_STALLS].movement == MOVEMENT_ROSE ||
           metrics[METRIC_WORK].movement == MOVEMENT_ROSE;
}

/* The comparison keeps the worst. A rise that is in doubt cannot fail, and withholds a pass. */
static void judge(const struct check *check, const struct waits *waits, struct work work)
{
    const struct selection *selection = check->selection;
    struct metric metric = hidden_rise(check, waits, work);
    struct metric *kept = &check->comparison->metrics[METRIC_WORK];
    struct work_change *change = &check->comparison->work;
    change->pair_spread =
        fmax(change->pair_spread,
             metric.pair_spread * values_base(selection, work.ms) / check->frame_ms);
    if (work.doubt && metric.movement == MOVEMENT_ROSE && !has_failed(check)) {
        caveats_add(selection->arena, selection->caveats, CAVEAT_CAP_HIDES_CHANGE,
                    "The frame holds, and the work in it seems to have grown by %s%%, but %s.",
                    percent_text(selection->arena, metric.percent.change, 0), work.doubt);
    } else if ((!work.doubt || metric.movement == MOVEMENT_UNCLEAR) &&
               (!kept->measured || metric.movement > MAX(kept->movement, MOVEMENT_HELD))) {
        *kept = metric;
        change->thread = work.thread;
        change->base_ms = values_base(selection, work.ms);
        change->head_ms = change->base_ms * (1 + metric.percent.change / 100);
    }
}

/* Scene by scene, where the runs have their blocks; a stored baseline has only their means. */
static const double *busiest_values(const struct check *check, const struct waits *waits)
{
    const struct selection *selection = check->selection;
    const struct other_resources *others = &check->resources->others;
    double *busiest = values_larger(selection, waits->work, others->busiest);
    for (size_t i = 0; selection->schedule != SCHEDULE_STORED &&
                       i < selection->base.count + selection->head.count;
         i++) {
        struct arena scratch = { 0 };
        struct scenes scenes = others->scenes[i];
        resources_spread(selection, i, waits_work_frames(check->resources, &scratch, waits, i),
                         waits->work[i], &scenes);
        busiest[i] = fmax(busiest[i], SCENES * sample_mean(scenes.ms, SCENES));
        arena_free(&scratch);
    }
    return busiest;
}

/* The busiest resource's rise fails. Where all together leave the frame idle, it is capped. Without
 * the cap it would take as long as the busiest of them if they overlap, and as long as all threads
 * together if they do not. A rise in only one of the two is in doubt. */
static void judge_all_resources(const struct check *check, const struct waits *waits)
{
    const struct selection *selection = check->selection;
    const struct other_resources *others = &check->resources->others;
    const char *thread = resources_busiest_in_head(check->resources, waits->work);
    const double *total = values_add(selection, waits->work, 1, others->sum);
    const double *busiest = busiest_values(check, waits);
    double least_ms = LEAST_WORK_SHARE * check->frame_ms;
    judge(check, waits, (struct work){ thread, busiest, total, least_ms, waits->doubt });
    if (values_base(selection, total) >= FILLING_SHARE * check->frame_ms)
        return;

    const double *at_once = values_larger(selection, waits->work, others->running);
    const double *in_turn = values_add(selection, waits->work, 1, others->on_cpu);
    judge(check, waits,
          (struct work){ thread, at_once, at_once, least_ms,
                         "only if its threads work at the same time" });
    judge(check, waits,
          (struct work){ thread, in_turn, total, fmax(least_ms, others->gpu_ms),
                         "only if its threads wait for each other" });
}

static void judge_stalls(const struct check *check, const struct waits *waits)
{
    const struct selection *selection = check->selection;
    struct comparison *comparison = check->comparison;
    double **times_ms = arena_array(selection->arena, double *, values_count(selection));
    for (size_t i = 0; i < selection->base.count + selection->head.count; i++)
        times_ms[i] = waits_work_frames(check->resources, selection->arena, waits, i);

    struct stall_changes stalls;
    struct metric metric =
        stalls_of(selection, times_ms, check->resources->others.running_ms, 0.25, &stalls);
    if (waits->doubt && metric.movement == MOVEMENT_ROSE) {
        caveats_add(selection->arena, selection->caveats, CAVEAT_CAP_HIDES_CHANGE,
                    "The frame holds, and the work in it seems to have new stalls, but %s.",
                    waits->doubt);
    } else if (metric.movement > comparison->metrics[METRIC_STALLS].movement) {
        comparison->metrics[METRIC_STALLS] = metric;
        comparison->stalls = stalls;
        comparison->stalls.in_work = true;
    }
}

/* For where no other resource fills the frame. */
static void judge_frame_thread(const struct check *check, const struct waits *waits)
{
    const struct selection *selection = check->selection;
    const struct resources *of = check->resources;
    double ms = values_base(selection, waits->work), lost_ms = of->gone_ms - of->new_ms;
    if (ms > (1 - NEGLIGIBLE_SHARE) * check->frame_ms)
        return;
    bool is_delimited =
        waits->marked_is_work || (waits->outside_is_work && !waits->sleep_is_wait && !waits->block);
    const double *own = waits->marked_is_work ? check->ways.items->work : waits->work;
    double least_ms =
        fmax(of->others.running_ms, is_delimited ? 0 : LEAST_WORK_SHARE * check->frame_ms);
    judge(check, waits,
          (struct work){ MAIN_THREAD, waits->work, values_add(selection, own, 1, of->others.sum),
                         least_ms, waits->doubt });
    if (has_failed(check) || waits->is_free || waits->marked_is_work)
        return;

    /* Work that leaves its block joins the time outside any, where it cannot be told from a wait.
     */
    if (!waits->outside_is_work && !waits->block && lost_ms > selection->threshold_pct / 100 * ms &&
        values_change(selection, of->frame).value > -lost_ms / 2)
        caveats_add(selection->arena, selection->caveats, CAVEAT_CAP_HIDES_CHANGE,
                    "Head lacks blocks that base has, and their time cannot be told from a wait.");
    if (selection->base.runs->block_count || selection->base.runs->cpu_ns)
        judge_stalls(check, waits);
}

/* The resource with slack whose work rose most, whether or not that reaches the frame. */
static void note_slack(const struct check *check)
{
    const struct selection *selection = check->selection;
    const struct other_resources *others = &check->resources->others;
    double most_ms = NEGLIGIBLE_SHARE * check->frame_ms;
    for (size_t i = 0; others->count && i <= others->count; i++) {
        struct resource one =
            i ? others->items[i - 1] : (struct resource){ MAIN_THREAD, check->ways.items->work };
        struct metric metric = metric_of(selection, values_log(selection, one.ms),
                                         selection->threshold_pct, check->risk);
        double rise_ms = values_change(selection, one.ms).value;
        double base_ms = values_base(selection, one.ms);
        if (metric.movement == MOVEMENT_ROSE && rise_ms > most_ms && base_ms > 0 &&
            base_ms < FILLING_SHARE * check->frame_ms) {
            most_ms = rise_ms;
            check->comparison->metrics[METRIC_THREADS] = metric;
            check->comparison->work.slack_thread = one.thread;
        }
    }
}

static void note_cap(const struct check *check)
{
    const struct selection *selection = check->selection;
    const struct metric *metrics = check->comparison->metrics;
    double display_hz = check->ways.display_hz;
    bool shows_no_work =
        check->resources->main_count == 0 &&
        values_base(selection, check->ways.items->work) >= FILLING_SHARE * check->frame_ms;
    if (display_hz > 0 && shows_no_work && metrics[METRIC_MEAN].movement != MOVEMENT_FELL)
        caveats_add(selection->arena, selection->caveats, CAVEAT_CAP_HIDES_CHANGE,
                    "Every run averages %g frames a second, as under vsync, and none records the "
                    "work in a frame. So a slowdown cannot show.",
                    display_hz);

    size_t *rate_hz = &check->comparison->work.rate_hz;
    double usual_ms = values_base(selection, values_of_figure(selection, FIGURE(median_ms)));
    if (metrics[METRIC_WORK].measured &&
        (display_hz > 0 || metrics[METRIC_WORK].movement == MOVEMENT_ROSE))
        *rate_hz = (size_t)fmin(fmax(round(1000 / usual_ms), 1), 1e9);
    if (*rate_hz && metrics[METRIC_WORK].movement > MOVEMENT_HELD)
        caveats_add(selection->arena, selection->caveats, CAVEAT_FRAME_RATE_CAPPED,
                    "Frames look held to %zu Hz, as by vsync, a limiter or a queue, which hides "
                    "any change that fits in the frame.",
                    *rate_hz);
}

void work_of(const struct selection *selection, struct comparison *comparison)
{
    const struct resources resources = resources_of(selection);
    const struct other_resources *others = &resources.others;
    struct check check = { selection, &resources, comparison, waits_find(&resources),
                           .frame_ms = values_base(selection, resources.frame) };
    check.risk = metric_risk(selection, RISK_WORK) / (double)(2 * check.ways.count);
    if (resources.pair_count + others->count)
        comparison->blocks.limiting_thread =
            resources_busiest_in_head(&resources, check.ways.items->work);
    if (selection->policy->gate)
        return;

    /* A thread that is busy for just as long as a display takes is waiting for that display. */
    bool is_filled = (check.ways.display_hz > 0 ? others->gpu_ms : others->running_ms) >=
                     FILLING_SHARE * check.frame_ms;
    for (size_t i = 0; i < (is_filled ? 1 : check.ways.count); i++) {
        if (!is_filled)
            judge_frame_thread(&check, &check.ways.items[i]);
        if (others->count && !check.ways.items[i].marked_is_work)
            judge_all_resources(&check, &check.ways.items[i]);
    }
    note_slack(&check);
    if (!is_filled)
        note_cap(&check);
}
