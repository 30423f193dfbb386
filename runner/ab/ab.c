#include "runner/ab/ab.h"

#include "core/base/text.h"
#include "runner/ab/lockstep_pairs.h"
#include "runner/ab/time.h"
#include "runner/os/system.h"

#include <math.h>

/* With `more_solo_runs`, there is one solo pair for so many in lockstep. */
#define PAIRS_PER_SOLO_PAIR 4

const char *const ab_schedule_names[AB_SCHEDULE_COUNT] = {
    [AB_AUTO] = "auto",
    [AB_LOCKSTEP] = "lockstep",
    [AB_INTERLEAVED] = "interleaved",
};

const char *const ab_freeze_names[AB_FREEZE_COUNT] = {
    [AB_FREEZE_AUTO] = "auto",
    [AB_FREEZE_ALWAYS] = "always",
    [AB_FREEZE_NEVER] = "never",
};

bool ab_is_precise(const struct ab_request *request, const struct comparison *comparison)
{
    struct interval percent = comparison->frame.percent;
    return 100 * (percent.high - percent.low) / 2 / (100 + percent.change) <=
           request->precision_pct;
}

/* Gives whether more runs could change the verdict. */
static bool look(const struct session *session, const struct pairs *pairs, bool *is_open,
                 struct error *err)
{
    struct comparison_input input = session_input(session, pairs);
    struct arena scratch = { 0 };
    struct comparison comparison;
    bool ok = comparison_make(&scratch, &input, &comparison, err);
    if (ok && session->request.precision_pct > 0)
        *is_open = comparison.compared && !ab_is_precise(&session->request, &comparison);
    else if (ok)
        *is_open = comparison.decision.wants_more_runs;
    arena_free(&scratch);
    return ok;
}

static bool look_if_due(struct session *session, const struct pairs *pairs, struct error *err)
{
    struct comparison_input input = session_input(session, pairs);
    if (session->request.pairs || session->request.exhaustive || !compare_look_is_due(&input))
        return true;
    bool is_open = true;
    if (!look(session, pairs, &is_open, err))
        return false;
    session->done = !is_open;
    return true;
}

/* The look decides nothing. It finds a policy that does not fit the runs, without delay. */
static bool begin(struct session *session, struct error *err)
{
    bool is_open;
    return session_add_solo_pair(session, err) && look(session, &session->solo, &is_open, err) &&
           (session->request.schedule == AB_INTERLEAVED || lockstep_pairs_begin(session, err));
}

/* However few pairs were asked for, a suspicion against lockstep gets those that settle it. */
static bool has_all_pairs(const struct session *session, const struct pairs *pairs)
{
    size_t most = session->request.pairs ? session->request.pairs : SUBMISSION_MAX_RUNS;
    return pairs->count >= most && (pairs != &session->lockstep || session->checked);
}

/* Adds pairs up to an even number, so that each order has had as many. It stops short where the
 * pairs start again, or lockstep is given up. */
static bool advance(struct session *session, struct error *err)
{
    const struct pairs *pairs = session_chosen(session);
    while (!has_all_pairs(session, pairs)) {
        size_t before = pairs->count;
        if (!(pairs == &session->lockstep ? lockstep_pairs_add(session, err)
                                          : session_add_solo_pair(session, err)))
            return false;
        if (pairs != session_chosen(session) || pairs->count <= before)
            return true;
        if (pairs->count % 2 == 0)
            break;
    }

    while (session->request.more_solo_runs &&
           session->solo.count <= session->lockstep.count / PAIRS_PER_SOLO_PAIR)
        if (!session_add_solo_pair(session, err))
            return false;
    if (!look_if_due(session, pairs, err))
        return false;
    session->done |= pairs == session_chosen(session) && has_all_pairs(session, pairs);
    return true;
}

static bool blame(const struct session *session, size_t count, struct error *err)
{
    return count > 1 && !interrupt_pending() &&
           fail_within(err, "benchmark \"%s\", with variant \"%s\" as head",
                       session->request.benchmark, session->request.variant);
}

static bool measure(struct session *sessions, size_t count, struct error *err)
{
    for (struct session *session = sessions; session < sessions + count; session++)
        if (!begin(session, err))
            return time_explain_failure(session, err) || blame(session, count, err);

    /* Every other round goes backwards, so that no comparison is earlier on average. */
    for (size_t round = 0;; round++) {
        bool fits;
        if (!time_plan_round(sessions, count, round, &fits, err))
            return false;
        if (!fits)
            return true;
        for (size_t i = 0; i < count; i++) {
            struct session *session = &sessions[round % 2 ? count - 1 - i : i];
            if (!session->done && !advance(session, err))
                return time_explain_failure(session, err) || blame(session, count, err);
        }
    }
}

static size_t count_binaries(const struct ab_side *side)
{
    size_t count = 0;
    for (size_t i = 0; i < side->workload_count; i++) {
        size_t twin = 0;
        while (!text_equal(side->workloads[twin].build.sha256, side->workloads[i].build.sha256))
            twin++;
        count += twin == i;
    }
    return count;
}

static void note_layouts(struct session *session)
{
    const struct ab_request *request = &session->request;
    size_t base = count_binaries(&request->base);
    size_t head = count_binaries(&request->head);
    if (base < request->base.workload_count || head < request->head.workload_count)
        caveats_add(session->arena, &session->caveats, CAVEAT_LAYOUTS_ALIKE,
                    "Some of a side's commands run the same binary, or one that could not be "
                    "identified, so they count as one layout.");
    else if (base != head)
        caveats_add(session->arena, &session->caveats, CAVEAT_LAYOUTS_UNEVEN,
                    "Base has %zu layout%s and head has %zu. The luck of a layout that is used "
                    "again does not average out, so give both sides as many.",
                    base, text_plural(base), head);
}

static void note_schedule(struct session *session)
{
    size_t pairs = session_chosen(session)->count, wanted = compare_next_look(0);
    if (session->fallback)
        caveats_add(session->arena, &session->caveats, CAVEAT_LOCKSTEP_FALLBACK,
                    "Whole runs were interleaved, which sees less than lockstep, because %s.",
                    session->fallback);
    if (!session->done && pairs < wanted)
        caveats_add(session->arena, &session->caveats, CAVEAT_SHORT_OF_TIME,
                    "The time allowed only %zu pairs. Raise --max-time until there are %zu or "
                    "more, or make the runs shorter.",
                    pairs, wanted);
}

static const struct run *as_unpaired(const struct session *session, enum side_name side)
{
    struct run *runs = arena_array(session->arena, struct run, session->solo.count);
    for (size_t i = 0; i < session->solo.count; i++) {
        runs[i] = session->solo.runs[side][i];
        runs[i].schedule = SCHEDULE_UNPAIRED;
        runs[i].side = SIDE_NONE;
        runs[i].pair = 0;
    }
    return runs;
}

static struct ab_outcome conclude(struct session *session)
{
    const struct pairs *chosen = session_chosen(session);
    note_schedule(session);
    return (struct ab_outcome){
        .input = session_input(session, chosen),
        .base_solo = as_unpaired(session, SIDE_BASE),
        .head_solo = as_unpaired(session, SIDE_HEAD),
        .solo_count = session->solo.count,
        .elapsed_s = clock_seconds() - session->started + session->learning_s,
        .pair_s = pairs_seconds_each(chosen),
        .seed = session->request.seed,
        .frozen = session->frozen && chosen == &session->lockstep,
        .parked_cpu_share = session->parked_cpu_share,
        .fallback = session->fallback,
    };
}

bool ab_measure(struct arena *arena, const struct ab_request *requests, size_t count,
                struct ab_outcome *outcomes, struct error *err)
{
    struct session *sessions = arena_array(arena, struct session, count);
    for (size_t i = 0; i < count; i++) {
        session_open(&sessions[i], arena, &requests[i]);
        note_layouts(&sessions[i]);
    }
    bool ok = measure(sessions, count, err);
    for (size_t i = 0; i < count; i++)
        outcomes[i] = conclude(&sessions[i]);
    return ok;
}

bool ab_compare(struct arena *arena, const struct ab_request *request, struct ab_outcome *outcome,
                struct error *err)
{
    if (!ab_measure(arena, request, 1, outcome, err) ||
        !comparison_make(arena, &outcome->input, &outcome->comparison, err))
        return false;
    ab_explain(arena, request, outcome);
    return true;
}

bool ab_can_teach(const struct ab_outcome *outcome)
{
    return noise_can_learn(&outcome->comparison) && runs_are_long(outcome->base_solo);
}

void ab_learn(struct arena *arena, const struct ab_outcome *outcome, struct noise *noise)
{
    noise_learn(arena, noise, &outcome->input, &outcome->comparison, outcome->frozen,
                clock_unix_seconds());
}

double ab_default_timeout_s(double max_time_s)
{
    return fmax(30, 5 * (max_time_s > 0 ? max_time_s : AB_DEFAULT_MAX_TIME_S));
}
