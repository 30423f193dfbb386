#include "runner/ab/time.h"

#include "runner/console/console.h"
#include "runner/os/system.h"

#include <math.h>

/* The next pair is expected to take as long as the mean of this many before it. */
#define RECENT_PAIRS 4

/* Long runs get the time for this many pairs; for fewer where that time is others' to share. */
#define PAIRS_WITHOUT_LIMIT 14
#define PAIRS_WITHIN_LIMIT 8

/* Two in each order show how much pairs vary. */
#define FEWEST_EXHAUSTIVE_PAIRS 4

/* The plan is announced if a pair takes this long. */
#define NOTICEABLE_PAIR_S 5

/* A pair that has taken this many times the usual did not just meet a busy machine. */
#define HANG_FACTOR 5

static double next_pair_s(const struct session *session)
{
    const struct pairs *pairs = session_chosen(session);
    if (pairs->count == 0)
        pairs = &session->solo;
    size_t recent = MIN(pairs->count, RECENT_PAIRS);
    double sum_s = 0;
    for (size_t i = pairs->count - recent; i < pairs->count; i++)
        sum_s += pairs->seconds[i];
    return sum_s / (double)recent;
}

/* How long it takes all the open comparisons to have `total` pairs, and at least `more` more. */
static double seconds_for(const struct session *sessions, size_t count, size_t total, size_t more)
{
    double sum_s = 0;
    for (const struct session *session = sessions; session < sessions + count; session++) {
        size_t lacking = total - MIN(total, session_chosen(session)->count);
        sum_s += session->done ? 0 : next_pair_s(session) * (double)MAX(lacking, more);
    }
    return sum_s;
}

static void announce(const struct session *session)
{
    double pair_s = next_pair_s(session);
    size_t fewest = session->request.min_pairs ? session->request.min_pairs : DEFAULT_MIN_PAIRS;
    if (pair_s >= NOTICEABLE_PAIR_S && session->request.progress)
        console_note(arena_printf(session->arena,
                                  "A pair of runs takes %.0f s. A pass takes %zu pairs or more; "
                                  "the comparison ends within %.0f s.",
                                  pair_s,
                                  session_remembered(session) ? fewest : compare_next_look(0),
                                  session->request.max_time_s));
}

bool time_plan_round(struct session *sessions, size_t count, size_t round, bool *fits,
                     struct error *err)
{
    struct ab_request *request = &sessions->request;
    double elapsed_s = clock_seconds() - sessions->started;
    double round_s = seconds_for(sessions, count, 0, 2);
    size_t fewest = request->exhaustive ? FEWEST_EXHAUSTIVE_PAIRS : compare_next_look(0);
    double needed_s = seconds_for(sessions, count, fewest, 0);
    *fits = round_s > 0;
    if (!*fits || request->pairs)
        return true;

    if (needed_s > 0 && !request->exhaustive) {
        if (elapsed_s + needed_s > request->limit_s)
            return fail(err, ERR_MEASUREMENT,
                        "%.4g s cannot decide: a pair of runs takes %.3g s, and a verdict %zu "
                        "pairs. Allow %.0f s or more, with --max-time or max_time",
                        request->limit_s, next_pair_s(sessions), fewest,
                        ceil(elapsed_s + seconds_for(sessions, count, PAIRS_WITHIN_LIMIT, 0)));
        size_t pairs = isinf(request->limit_s) ? PAIRS_WITHOUT_LIMIT : PAIRS_WITHIN_LIMIT;
        double wanted_s = elapsed_s + seconds_for(sessions, count, pairs, 0);
        request->max_time_s = fmin(fmax(request->max_time_s, wanted_s), request->limit_s);
        session_set_deadline(sessions, request->max_time_s);
        if (round == 0)
            announce(sessions);
    }
    *fits = needed_s > 0 || elapsed_s + round_s <= request->max_time_s;
    return true;
}

bool time_explain_failure(const struct session *session, struct error *err)
{
    double now = clock_seconds();
    if (now < session->deadline || interrupt_pending())
        return false;
    if (session_chosen(session)->count >= compare_next_look(0) &&
        now - session->pair_started < HANG_FACTOR * next_pair_s(session))
        return true;
    return fail(err, ERR_MEASUREMENT,
                "the time ran out after %.3g s, %.3g s into a pair of runs. Unless the program "
                "hangs, allow more with --max-time or max_time: a verdict takes %zu pairs",
                now - session->started, now - session->pair_started, compare_next_look(0) + 1);
}
