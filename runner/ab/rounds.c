#include "runner/ab/rounds.h"

#include "runner/ab/lockstep_pairs.h"
#include "runner/os/system.h"

#include <math.h>

/* One pair in each order. */
#define PAIRS_PER_ROUND 2
#define FEWEST_ROUNDS 2

/* In lockstep, one round in so many also runs each side alone. */
#define ROUNDS_PER_SOLO_PAIR 2

static bool is_in_lockstep(const struct session *session)
{
    return session->request.schedule != AB_INTERLEAVED && !session->fallback;
}

static bool begin(struct session *session, struct error *err)
{
    return session_add_whole_pair(session, err) &&
           (!is_in_lockstep(session) || lockstep_pairs_begin(session, err));
}

/* Also makes up for the pairs that were lost to freezing, or to giving up lockstep. */
static bool advance(struct session *session, size_t pairs, struct error *err)
{
    while (is_in_lockstep(session) && session->lockstep.count < pairs)
        if (!lockstep_pairs_add(session, err))
            return false;

    size_t solo_pairs = 1 + pairs / PAIRS_PER_ROUND / ROUNDS_PER_SOLO_PAIR;
    while (session->whole.count < (is_in_lockstep(session) ? solo_pairs : pairs))
        if (!session_add_whole_pair(session, err))
            return false;
    return true;
}

static bool blame(const struct session *session, struct error *err)
{
    return !interrupt_pending() &&
           fail_within(err, "benchmark \"%s\", with variant \"%s\" as head",
                       session->request.benchmark, session->request.variant);
}

/* Every other round goes backwards, so that no comparison is earlier than another on average. */
static bool play_round(struct session *sessions, size_t count, size_t round, size_t pairs,
                       struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        struct session *session = &sessions[round % 2 ? count - 1 - i : i];
        if ((round == 0 && !begin(session, err)) || !advance(session, pairs, err))
            return blame(session, err);
    }
    return true;
}

static bool has_time_for_round(const struct session *session, size_t rounds)
{
    if (session->request.pairs || rounds < FEWEST_ROUNDS)
        return true;
    double elapsed_s = clock_seconds() - session->started;
    return elapsed_s + elapsed_s / (double)rounds <= session->request.max_time_s;
}

static void note_time(struct session *session, size_t pairs)
{
    size_t wanted = compare_next_look(0);
    if (!session->request.pairs && pairs < wanted)
        caveats_add(session->arena, &session->caveats, CAVEAT_SHORT_OF_TIME,
                    "The time allowed only %zu pairs. Raise --max-time until there are %zu or "
                    "more, or make the runs shorter.",
                    pairs, wanted);
}

static const struct run *as_unpaired(const struct session *session, enum side_name side)
{
    struct run *runs = arena_array(session->arena, struct run, session->whole.count);
    for (size_t i = 0; i < session->whole.count; i++) {
        runs[i] = session->whole.runs[side][i];
        runs[i].schedule = SCHEDULE_UNPAIRED;
        runs[i].side = SIDE_NONE;
        runs[i].pair = 0;
    }
    return runs;
}

static struct rounds_outcome conclude(struct session *session, size_t pairs)
{
    session_note_fallback(session);
    note_time(session, pairs);
    struct rounds_outcome outcome = {
        .input =
            session_input(session, is_in_lockstep(session) ? &session->lockstep : &session->whole),
        .base_alone = as_unpaired(session, SIDE_BASE),
        .head_alone = as_unpaired(session, SIDE_HEAD),
        .alone_count = session->whole.count,
    };
    outcome.input.sequential = false;
    return outcome;
}

bool rounds_measure(struct arena *arena, const struct ab_request *requests, size_t count,
                    struct rounds_outcome *outcomes, struct error *err)
{
    struct session *sessions = arena_array(arena, struct session, count);
    for (size_t i = 0; i < count; i++)
        session_open(&sessions[i], arena, &requests[i]);

    size_t most_pairs = requests->pairs ? requests->pairs : SUBMISSION_MAX_RUNS;
    size_t pairs = 0;
    for (size_t round = 0; pairs < most_pairs && has_time_for_round(sessions, round); round++) {
        pairs = MIN(pairs + PAIRS_PER_ROUND, most_pairs);
        if (!play_round(sessions, count, round, pairs, err))
            return false;
    }

    for (size_t i = 0; i < count; i++)
        outcomes[i] = conclude(&sessions[i], pairs);
    return true;
}
