#include "collector/history/judge.h"

#include "collector/base/log.h"
#include "collector/store/summaries.h"
#include "core/run/file.h"
#include "core/stats/sample.h"

#include <math.h>

/* Files that would only make a result more detailed are read up to this size a side. */
#define MAX_OPTIONAL_BYTES ((size_t)512 << 20)

struct stored_side {
    const struct submission *submission; /* NULL for a base that does not exist */
    struct stored_run *runs;
    bool expired;
    size_t file_bytes;
    struct summary summary;
    struct spool spool; /* what the engine's runs borrow from */
};

static bool open_side(struct store *store, struct stored_side *side, struct error *err)
{
    if (!side->submission)
        return true;
    if (!store_runs_list(store, side->submission, &side->runs, err))
        return false;
    for (size_t i = 0; i < side->submission->run_count; i++) {
        side->expired |= side->runs[i].expired;
        side->file_bytes += side->runs[i].file_bytes;
    }
    return store_summary_load(store, side->submission, side->runs, &side->summary, err);
}

static bool load_side(struct store *store, struct stored_side *stored, bool whole,
                      struct side *side, struct error *err)
{
    const struct submission *submission = stored->submission;
    if (!submission)
        return true;

    spool_close(&stored->spool);
    size_t count = submission->run_count;
    size_t *starts = arena_array(store->arena, size_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        if (!(whole ? store_run_file : store_run_outline)(store, submission->id, (int64_t)i + 1,
                                                          &stored->spool, err))
            return false;
        starts[i + 1] = stored->spool.size;
    }

    struct bytes files;
    struct run *runs = arena_array(store->arena, struct run, count);
    if (!spool_map(&stored->spool, &files, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct bytes file = { files.data + starts[i], starts[i + 1] - starts[i] };
        if (!run_decode(store->arena, file, &runs[i], err))
            return fail(err, ERR_SYSTEM, "a stored run is damaged: %s", err->message);
        runs[i].machine.name = submission->track.machine;
    }

    *side = (struct side){
        .runs = runs,
        .run_count = count,
        .summary = &stored->summary,
        .commit = submission->revision,
        .benchmark_version = submission->benchmark_version,
        .machine = submission->track.machine,
        .in_history = submission->kind == SUBMISSION_HISTORY,
    };
    return true;
}

static bool adopt_schedule(struct comparison_input *input, struct error *err)
{
    const struct side *sides[] = { &input->base, &input->head };
    input->schedule = input->head.runs[0].schedule;
    for (size_t side = 0; side < COUNT(sides); side++)
        for (size_t i = 0; i < sides[side]->run_count; i++)
            if (sides[side]->runs[i].schedule != input->schedule)
                return fail(err, ERR_INPUT, "some runs are %s and others %s",
                            schedule_names[input->schedule],
                            schedule_names[sides[side]->runs[i].schedule]);
    return true;
}

/* The comparison outlasts the runs. NULL on failure. */
static const struct comparison *judge(struct store *store, struct stored_side *base,
                                      struct stored_side *head, bool whole,
                                      struct comparison_input *input, struct error *err)
{
    struct arena scratch = { 0 };
    struct comparison comparison;
    bool ok = load_side(store, base, whole, &input->base, err) &&
              load_side(store, head, whole, &input->head, err) &&
              (input->schedule == SCHEDULE_STORED || adopt_schedule(input, err)) &&
              comparison_make(&scratch, input, &comparison, err);
    const struct comparison *kept = ok ? comparison_copy(store->arena, &comparison) : NULL;
    arena_free(&scratch);
    return kept;
}

static bool has_only_counter_means(const struct summary *summary)
{
    for (size_t i = 0; i < summary->counter_count; i++)
        if (!isnan(sample_median(summary->counters[i].values[COUNTER_MAX], summary->run_count)))
            return false;
    return summary->counter_count > 0;
}

/* A comparison always cuts the first frame. Where that did not stand out, it changes nothing. */
static bool shares_cut(const struct stored_side *side, size_t cut)
{
    return !side->submission || MAX(side->summary.warmup_frames, 1) == MAX(cut, 1);
}

/* Summaries describe all the frames after their own warmup, which need not be those compared. */
static bool needs_detail(const struct comparison *result, const struct stored_side *base,
                         const struct stored_side *head, const struct policy *policy)
{
    size_t cut = result->warmup_frames;
    bool other_frames = result->shared_frames || result->section_count || policy->cooldown ||
                        !shares_cut(head, cut) || !shares_cut(base, cut);
    bool blocks_matter = result->decision.verdict == VERDICT_REGRESSION ||
                         policy->warmup != WARMUP_AUTO || policy->rule_count > 0;
    bool lacks_counts = policy->rule_count > 0 && (has_only_counter_means(&base->summary) ||
                                                   has_only_counter_means(&head->summary));

    /* Blocks' frames name the cause of a stall, and tell whether work was hidden by a wait. */
    const struct metric *work = &result->metrics[METRIC_WORK];
    bool needs_frames = result->metrics[METRIC_STALLS].movement == MOVEMENT_ROSE ||
                        result->decision.withheld || result->work.rate_hz ||
                        (work->measured && work->movement > MOVEMENT_HELD &&
                         result->metrics[METRIC_MEAN].movement <= MOVEMENT_HELD);
    return needs_frames || (other_frames && blocks_matter) || lacks_counts;
}

/* Outlines and summaries settle most checks, and they never expire. Whole runs are read to gate a
 * block, to pair frames, and to explain a result that the summaries cannot. */
static const struct comparison *judge_cheaply(struct store *store, struct stored_side *base,
                                              struct stored_side *head,
                                              struct comparison_input *input, struct error *err)
{
    bool expired = base->expired || head->expired, kept = !expired && !store->missed_object;
    if (input->policy.gate && expired)
        caveats_add(store->arena, &input->caveats, CAVEAT_GATE_EXPIRED,
                    "Raw runs have expired, so the gated block is judged by its mean in each run.");

    bool whole = kept && (input->policy.gate || input->schedule != SCHEDULE_STORED);
    bool affordable = kept && MAX(base->file_bytes, head->file_bytes) <= MAX_OPTIONAL_BYTES;
    const struct comparison *result = judge(store, base, head, whole, input, err);
    if (!result || whole || !affordable || !needs_detail(result, base, head, &input->policy))
        return result;
    return judge(store, base, head, true, input, err);
}

static bool check_solo(const struct side *side, struct error *err)
{
    for (size_t i = 0; i < side->run_count; i++)
        if (side->runs[i].schedule == SCHEDULE_LOCKSTEP)
            return fail(err, ERR_INPUT, "the solo runs were made in lockstep, and not alone");
    return true;
}

static bool load_solo(struct store *store, struct stored_side *solo, struct comparison_input *input,
                      struct error *err)
{
    struct side side = { 0 };
    if (!load_side(store, solo, !solo->expired && !store->missed_object, &side, err) ||
        !check_solo(&side, err))
        return false;
    input->solo = side.runs;
    input->solo_count = side.run_count;
    return true;
}

bool judge_check_solo(struct store *store, const struct submission *solo, struct error *err)
{
    struct stored_side stored = { .submission = solo };
    struct side side = { 0 };
    bool ok = load_side(store, &stored, false, &side, err) && check_solo(&side, err);
    spool_close(&stored.spool);
    return ok;
}

bool judge_check_schedule(struct store *store, const struct submission *submission,
                          enum schedule schedule, struct error *err)
{
    struct stored_side stored = { .submission = submission };
    struct side side = { 0 };
    bool ok = load_side(store, &stored, false, &side, err);
    for (size_t i = 0; ok && i < side.run_count; i++)
        if (side.runs[i].schedule != schedule)
            ok = fail(err, ERR_INPUT, "its schedule is %s, but the submission's is %s",
                      schedule_names[schedule], schedule_names[side.runs[i].schedule]);
    spool_close(&stored.spool);
    return ok;
}

/* If the object store does not give a run, the comparison is made as if the runs had expired. */
static const struct comparison *judge_available(struct store *store, struct stored_side *base,
                                                struct stored_side *head, struct stored_side *solo,
                                                struct comparison_input *input, struct error *err)
{
    store->missed_object = false;
    const struct comparison *result =
        load_solo(store, solo, input, err) ? judge_cheaply(store, base, head, input, err) : NULL;
    if (result || !store->missed_object)
        return result;
    log_line("error: %s; judging by summaries", err->message);
    caveats_add(store->arena, &input->caveats, CAVEAT_GATE_EXPIRED,
                "The collector cannot read raw runs from its object store, so blocks are judged by "
                "their mean in each run.");
    return load_solo(store, solo, input, err) ? judge_cheaply(store, base, head, input, err) : NULL;
}

const struct comparison *judge_submissions(struct store *store, const struct submission *base,
                                           const struct submission *head,
                                           const struct submission *solo,
                                           struct comparison_input *input, struct error *err)
{
    input->benchmark = head->track.benchmark;
    input->variant = head->track.variant;

    struct stored_side stored_base = { .submission = base }, stored_head = { .submission = head };
    struct stored_side stored_solo = { .submission = solo };
    const struct comparison *result = NULL;
    if (open_side(store, &stored_base, err) && open_side(store, &stored_head, err) &&
        open_side(store, &stored_solo, err))
        result = judge_available(store, &stored_base, &stored_head, &stored_solo, input, err);
    input->base = input->head = (struct side){ 0 };
    input->solo = NULL;
    spool_close(&stored_solo.spool);
    spool_close(&stored_base.spool);
    spool_close(&stored_head.spool);
    return result;
}
