#include "runner/ab/ab.h"

#include "core/base/text.h"
#include "runner/ab/lockstep_pairs.h"
#include "runner/os/system.h"

#include <math.h>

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

/* Gives the verdict, and what could still change it. */
static bool look(const struct session *session, const struct pairs *pairs,
                 struct decision *decision, struct error *err)
{
    struct comparison_input input = session_input(session, pairs);
    struct arena scratch = { 0 };
    struct comparison comparison;
    bool ok = comparison_make(&scratch, &input, &comparison, err);
    if (ok)
        *decision =
            (struct decision){ comparison.decision.verdict, .remedy = comparison.decision.remedy };
    arena_free(&scratch);
    return ok;
}

/* A pair is begun only if its counterpart, which has the opposite orders, fits too. */
static bool wants_pair(const struct session *session, const struct pairs *pairs)
{
    if (session->request.pairs)
        return pairs->count < session->request.pairs;
    if (pairs->count < FEWEST_PAIRS)
        return true;
    return pairs->count < SUBMISSION_MAX_RUNS &&
           session_has_time(session, pairs, 2 - pairs->count % 2);
}

static bool is_time_to_look(const struct session *session, const struct pairs *pairs)
{
    return !session->request.pairs && !session->request.exhaustive && pairs->count > 0 &&
           compare_next_look(pairs->count - 1) == pairs->count;
}

/* Adds pairs until more would not change the verdict, the time is up or lockstep is given up. */
static bool gather(struct session *session, struct pairs *pairs, struct decision *decision,
                   struct error *err)
{
    bool lockstep = pairs == &session->lockstep;
    *decision = (struct decision){ VERDICT_INCONCLUSIVE, .remedy = REMEDY_MORE_RUNS };
    while (decision->remedy == REMEDY_MORE_RUNS && wants_pair(session, pairs)) {
        if (!(lockstep ? lockstep_pairs_add(session, err) : session_add_whole_pair(session, err)))
            return false;
        if (lockstep && session->fallback)
            break;
        if (is_time_to_look(session, pairs) && !look(session, pairs, decision, err))
            return false;
    }
    return true;
}

/* More lockstep cannot tell whether the added CPU time lengthens frames when the program has the
 * machine to itself. Whole runs can, if the machine is quiet enough; otherwise the doubt stands. */
static bool settle_cpu_doubt(struct session *session, const struct pairs **chosen,
                             struct error *err)
{
    struct decision decision;
    if (!gather(session, &session->whole, &decision, err))
        return false;
    if (decision.verdict != VERDICT_INCONCLUSIVE) {
        session->fallback = "frame time held but head used more CPU time, and lockstep can hide "
                            "work on other threads";
        *chosen = &session->whole;
    } else {
        caveats_add(session->arena, &session->caveats, CAVEAT_CPU_UNCONFIRMED,
                    "%zu interleaved pairs could not tell whether the added CPU time lengthens "
                    "frames.",
                    session->whole.count);
    }
    return true;
}

/* `chosen` follows the pairs that count, also on failure. */
static bool measure(struct session *session, const struct pairs **chosen, struct error *err)
{
    struct decision decision;
    *chosen = &session->whole;

    /* This look decides nothing. It finds a policy that does not fit the runs, without delay. */
    if (!session_add_whole_pair(session, err) || !look(session, &session->whole, &decision, err))
        return false;
    if (session->request.schedule == AB_INTERLEAVED)
        return gather(session, &session->whole, &decision, err);

    if (!lockstep_pairs_begin(session, err))
        return false;
    if (!session->fallback) {
        *chosen = &session->lockstep;
        if (!gather(session, &session->lockstep, &decision, err))
            return false;
    }
    if (session->fallback) {
        *chosen = &session->whole;
        return gather(session, &session->whole, &decision, err);
    }
    if (decision.remedy == REMEDY_WHOLE_RUNS && session->request.schedule == AB_AUTO)
        return settle_cpu_doubt(session, chosen, err);
    return true;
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

static void note_time(struct session *session, const struct pairs *pairs)
{
    size_t first_look = compare_next_look(0);
    if (session->request.pairs || pairs->count >= first_look)
        return;

    double elapsed_s = clock_seconds() - session->started;
    double limit_s = session->request.max_time_s;
    double each_s = pairs_seconds_each(pairs);
    const char *overrun =
        arena_printf(session->arena, ", and even those took %.1f s in all", elapsed_s);
    caveats_add(session->arena, &session->caveats, CAVEAT_SHORT_OF_TIME,
                "With --max-time %.4g there were only %zu pairs%s. A pair takes %.2g s: allow "
                "%.0f s or more, or make the runs shorter.",
                limit_s, pairs->count, elapsed_s > limit_s ? overrun : "", each_s,
                ceil(elapsed_s + 2 * each_s * (double)first_look));
}

bool ab_compare(struct arena *arena, const struct ab_request *request, struct ab_outcome *outcome,
                struct error *err)
{
    struct session session;
    const struct pairs *chosen;
    session_open(&session, arena, request);
    note_layouts(&session);

    bool ok = measure(&session, &chosen, err);
    session_note_fallback(&session);
    if (ok)
        note_time(&session, chosen);

    *outcome = (struct ab_outcome){
        .input = session_input(&session, chosen),
        .pair_s = pairs_seconds_each(chosen),
        .seed = session.request.seed,
        .frozen = session.frozen && chosen == &session.lockstep,
        .parked_cpu_share = session.parked_cpu_share,
        .fallback = session.fallback,
    };
    ok = ok && comparison_make(arena, &outcome->input, &outcome->comparison, err);
    outcome->elapsed_s = clock_seconds() - session.started;
    return ok;
}

double ab_default_timeout_s(double max_time_s)
{
    return fmax(30, 5 * max_time_s);
}
