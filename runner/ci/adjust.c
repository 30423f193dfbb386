/* Measures a commit of history in lockstep against a reference, so that its place in the trend does
 * not depend on what else the machine was doing. docs/history.md describes the method. */
#include "runner/ci/task.h"

#include "core/base/text.h"
#include "core/report/words.h"
#include "runner/ci/noise.h"
#include "runner/console/console.h"
#include "runner/measure/measure.h"
#include "runner/os/process.h"
#include "runner/os/system.h"

#include <math.h>
#include <string.h>

/* Shares of the benchmark's threshold. A reference's error is passed on to all later commits. */
#define PRECISION 0.25
#define REFERENCE_PRECISION 0.125
#define SUSPECTED_STEP 0.5

/* Programs that differ by more than this factor no longer feel the machine alike. */
#define FURTHEST_RATIO 1.25

/* Two ranges of frame counts differ if they lie this many times their widths apart. */
#define LENGTH_MARGIN 10

enum attempt {
    ATTEMPT_MEASURED,
    ATTEMPT_UNUSABLE,     /* the other commit does not build or run, or cannot be compared */
    ATTEMPT_OTHER_LENGTH, /* it plays more frames or fewer */
    ATTEMPT_NOT_FETCHED,  /* its build is gone, or `fetch` has an outage */
    ATTEMPT_FAILED,       /* for a reason that may pass */
};

struct measured {
    struct ratios ratios;
    const char *output; /* the other commit's */
    bool is_precise;
};

static bool runs_alone(struct task *task, const struct ab_side *side, struct error *err)
{
    struct run run;
    return cli_lock_take(task->ci->cli, &task->ci->lock, err) &&
           measure_once(task->arena, side->workloads, &run, err);
}

/* Only the frame's time is wanted, with every block in it. */
static struct policy policy_of(const struct task *task)
{
    struct policy policy = policy_default();
    policy.threshold_pct = task->benchmark->policy.threshold_pct;
    policy.warmup = task->benchmark->policy.warmup;
    policy.cooldown = task->benchmark->policy.cooldown;
    policy.renames = task->benchmark->policy.renames;
    policy.rename_count = task->benchmark->policy.rename_count;
    return policy;
}

struct frame_counts {
    double least, most;
};

static struct frame_counts frame_counts_of(const struct run *solo, const struct run *runs,
                                           size_t count)
{
    struct frame_counts counts = { (double)solo->frame_count, (double)solo->frame_count };
    for (const struct run *run = runs; run < runs + count; run++)
        counts = (struct frame_counts){ fmin(counts.least, (double)run->frame_count),
                                        fmax(counts.most, (double)run->frame_count) };
    return counts;
}

/* If the sides keep to different lengths, the ratio covers only the frames that both have, and
 * would never show a change in the others. A benchmark that runs for a fixed time is compared
 * whole, or varies about as much from run to run as between the sides. */
static bool check_lengths(const struct ab_outcome *outcome, struct error *err)
{
    const struct comparison_input *input = &outcome->input;
    const struct caveats *caveats = &outcome->comparison.caveats;
    for (size_t i = 0; i < caveats->count; i++)
        if (caveat_of(&caveats->items[i]) == CAVEAT_SECTIONS_DIFFER)
            return fail(err, ERR_MEASUREMENT, "the benchmark's sections changed");
    struct frame_counts base =
        frame_counts_of(outcome->base_solo, input->base.runs, input->base.run_count);
    struct frame_counts head =
        frame_counts_of(outcome->head_solo, input->head.runs, input->head.run_count);
    double gap = fmax(head.least - base.most, base.least - head.most);
    double widths = base.most - base.least + head.most - head.least;
    return outcome->comparison.shared_frames == 0 || gap <= LENGTH_MARGIN * widths ||
           fail(err, ERR_MEASUREMENT, "the benchmark went from %.0f frames to %.0f", base.most,
                head.most);
}

/* It gets half of the benchmark's share of the time, since a second comparison may follow. */
static enum attempt compare(struct task *task, const struct ab_side *other, double precision,
                            struct measured *measured, struct error *err)
{
    struct ci *ci = task->ci;
    struct ab_request request = {
        .benchmark = task->benchmark->name,
        .variant = task->variant->name,
        .base = *other,
        .head = task->head,
        .policy = policy_of(task),
        .explain = AB_EXPLAIN_NEVER,
        .precision_pct = precision * task->benchmark->policy.threshold_pct,
    };
    request.base.benchmark_version = task->head.benchmark_version;
    task_set_time(task,
                  fmin(ci->time_left_s / (double)ci->comparisons_left / 2, AB_DEFAULT_MAX_TIME_S),
                  &request);
    if (!cli_lock_take(ci->cli, &ci->lock, err))
        return ATTEMPT_FAILED;

    struct ab_outcome outcome;
    double started = clock_seconds();
    bool ok = ab_compare(task->arena, &request, &outcome, err);
    ci->time_left_s -= clock_seconds() - started;
    if (!ok)
        return interrupt_pending() || runs_alone(task, other, err) ? ATTEMPT_FAILED
                                                                   : ATTEMPT_UNUSABLE;

    if (!check_lengths(&outcome, err))
        return ATTEMPT_OTHER_LENGTH;
    const struct comparison *comparison = &outcome.comparison;
    if (!comparison->compared || !isfinite(comparison->frame.percent.change)) {
        error_set(err, ERR_MEASUREMENT, "%s", comparison->decision.reason);
        return ATTEMPT_UNUSABLE;
    }
    task_learn_noise(task, &outcome);
    *measured = (struct measured){
        .ratios = ratios_of(task->arena, comparison),
        .output = comparison->base.checksum_steady ? comparison->base.checksum : NULL,
        .is_precise = ab_is_precise(&request, comparison),
    };
    return ATTEMPT_MEASURED;
}

static enum attempt failure_to_build(const struct task *task, const struct error *why)
{
    if (interrupt_pending() || why->kind == ERR_SYSTEM)
        return ATTEMPT_FAILED;
    if (why->kind == ERR_UNAVAILABLE)
        return task->ci->origin.fetch ? ATTEMPT_NOT_FETCHED : ATTEMPT_FAILED;
    return ATTEMPT_UNUSABLE;
}

/* Without `measured`, it only finds out whether the commit builds and runs. */
static enum attempt attempt(struct task *task, const char *commit, double precision,
                            struct measured *measured, struct error *err)
{
    const struct git *git = task->ci->origin.git;
    struct built built = { 0 };
    struct ab_side side;
    enum attempt result = ATTEMPT_UNUSABLE;
    if ((git && !git_obtain(git, commit, err)) ||
        !task_build_revision(task, commit, &built, &side, err)) {
        result = failure_to_build(task, err);
    } else if (measured) {
        result = compare(task, &side, precision, measured, err);
    } else if (runs_alone(task, &side, err)) {
        result = ATTEMPT_MEASURED;
    }
    if (result != ATTEMPT_MEASURED && err->kind == ERR_CONFLICT)
        built_distrust(&built);
    built_release(&built);
    return result;
}

static double ratio_of(struct interval percent)
{
    return 1 + percent.change / 100;
}

/* New runs decide, since the ones that raised the suspicion were chosen for standing out. On a
 * noisy machine every commit is suspected, so they must agree in direction, and clear zero by a
 * margin. */
static void confirm_step(struct task *task, const char *previous, double suspected_pct,
                         struct adjustment *adjustment)
{
    struct measured step = { 0 };
    struct error why;
    if (attempt(task, previous, PRECISION, &step, &why) != ATTEMPT_MEASURED)
        return;
    struct interval percent = step.ratios.percent;
    double least_pct = suspected_pct > 0 ? percent.low : -percent.high;
    if (adjustment_shows_step(fabs(percent.change), least_pct,
                              task->benchmark->policy.threshold_pct))
        adjustment->step = (struct ratios){ step.ratios.base, .percent = percent };
    else
        adjustment->no_step = previous;
}

static void become_reference(struct task *task, struct adjustment *adjustment)
{
    struct measured again = { 0 };
    struct error why;
    if (attempt(task, adjustment->reference.base, REFERENCE_PRECISION, &again, &why) ==
            ATTEMPT_MEASURED &&
        again.is_precise) {
        adjustment->reference = again.ratios;
        adjustment->is_reference = true;
    }
}

static void note_new_reference(struct task *task, const char *old, const char *new,
                               const struct error *why)
{
    struct arena *arena = task->ci->cli->arena;
    caveats_add(arena, &task->ci->job.caveats, CAVEAT_NEW_REFERENCE,
                "The reference of %s, %s, cannot be used, so %s: %.*s", task->benchmark->name,
                words_revision(arena, old), new, (int)strcspn(why->message, "\n"), why->message);
}

static enum attempt measure_after(struct task *task, struct reference_reply past,
                                  struct adjustment *adjustment, struct error *err)
{
    struct measured measured = { 0 };
    enum attempt result = attempt(task, past.reference, PRECISION, &measured, err);
    if ((result == ATTEMPT_UNUSABLE || result == ATTEMPT_NOT_FETCHED) &&
        !text_equal(past.reference, past.previous)) {
        struct error why = *err;
        past.percent.change = 0;
        result = attempt(task, past.previous, REFERENCE_PRECISION, &measured, err);
        if (result == ATTEMPT_MEASURED)
            note_new_reference(task, past.reference, "the commit measured last takes its place",
                               &why);
        else if (result == ATTEMPT_UNUSABLE)
            result = failure_to_build(task, &why); /* the reference may yet come back */
    }
    if (result != ATTEMPT_MEASURED)
        return result;

    adjustment->reference = measured.ratios;
    adjustment->reference_output = measured.output;
    double ratio = ratio_of(measured.ratios.percent);
    double step_pct = 100 * (ratio / ratio_of(past.percent) - 1);
    if (fabs(step_pct) >= SUSPECTED_STEP * task->benchmark->policy.threshold_pct)
        confirm_step(task, past.previous, step_pct, adjustment);
    if (fmax(ratio, 1 / ratio) > FURTHEST_RATIO)
        become_reference(task, adjustment);
    return result;
}

/* A commit becomes its own reference only if later ones will be able to build and run it. */
static bool adjust(struct task *task, struct adjustment *adjustment, struct error *err)
{
    struct reference_reply past;
    if (!task_ask_history(task, &past, err))
        return false;

    struct error why = { 0 };
    const struct overlay *overlay = task->ci->origin.overlay;
    bool follows = past.previous && text_equal(past.benchmark_version, task->benchmark->version);
    adjustment->overlay = overlay ? overlay->sources_digest : NULL;
    if (follows && !adjustment_fits_overlay(past.overlay, adjustment->overlay)) {
        error_set(&why, ERR_MEASUREMENT, "the files of \"overlay\" have changed");
    } else if (follows) {
        enum attempt result = measure_after(task, past, adjustment, err);
        if (result == ATTEMPT_NOT_FETCHED) {
            /* An outage must not make a break. The old builds are gone only if they still cannot be
             * fetched after this commit's could. */
            if (!origin_check_fetch(task->arena, &task->ci->origin, task->ci->revisions.commit,
                                    err))
                return fail_within(err, "neither its reference nor this commit can be fetched");
            result = measure_after(task, past, adjustment, err);
        }
        if (result == ATTEMPT_MEASURED || result == ATTEMPT_FAILED)
            return result == ATTEMPT_MEASURED;
        why = *err;
    }
    if (attempt(task, task->ci->revisions.commit, 0, NULL, err) != ATTEMPT_MEASURED)
        return fail_within(err, "this commit does not build and run in a folder of its own");
    if (why.kind != ERR_NONE)
        note_new_reference(task, past.reference, "the trend has a break here", &why);
    return true;
}

struct adjustment *task_adjust(struct task *task)
{
    struct ci *ci = task->ci;
    if (!ci_adjusts(ci))
        return NULL;
    struct adjustment *adjustment = arena_new(task->arena, struct adjustment);
    struct error why;
    if (adjust(task, adjustment, &why))
        return adjustment;
    if (!ci->offline) /* or else the upload that follows gives the reason */
        caveats_add(ci->cli->arena, &ci->job.caveats, CAVEAT_NOT_ADJUSTED,
                    "%s has only solo times: %s", task->benchmark->name, why.message);
    return NULL;
}
