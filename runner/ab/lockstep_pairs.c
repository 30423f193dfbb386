#include "runner/ab/lockstep_pairs.h"

#include "core/base/text.h"
#include "runner/ab/distortion.h"
#include "runner/measure/lockstep.h"
#include "runner/os/memory.h"
#include "runner/os/system.h"

#include <math.h>
#include <string.h>

/* A sleeping thread pool uses about 1% of a core while parked; a render thread 40%. */
#define BUSY_SHARE 0.05

/* On a shared machine the same program takes twice as long from one moment to the next. So a
 * distortion is believed only when this many pairs show it, with solo runs in between. */
#define DISTORTED_PAIRS 3

/* How long the second side may take to start beside the first. */
#define SECOND_START_S 3.0
#define SECOND_START_FACTOR 10.0

static bool is_forced(const struct session *session)
{
    return session->request.schedule == AB_LOCKSTEP;
}

PRINTF_LIKE(3, 4)
static bool give_up(struct session *session, struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *reason = arena_vprintf(session->arena, format, args);
    va_end(args);

    if (is_forced(session))
        return fail(err, ERR_MEASUREMENT,
                    "lockstep cannot work: %s\n  Leave out --schedule to compare whole runs.",
                    reason);
    session->fallback = reason;
    return true;
}

static const struct run *first_solo(const struct session *session, enum side_name side)
{
    return session->whole.runs[side];
}

/* A forecast, and so not held against a user who asks for lockstep: pages that the two sides share
 * are counted twice. */
static bool check_resources(struct session *session, struct error *err)
{
    size_t needed = session->peak_memory_bytes[SIDE_BASE] + session->peak_memory_bytes[SIDE_HEAD];
    size_t available = memory_available("");
    if (needed > available)
        return give_up(session, err,
                       "the two sides need %.0f MiB of memory together, and %.0f MiB are available",
                       (double)needed / BYTES_PER_MIB, (double)available / BYTES_PER_MIB);
    if (!session_has_time(session, &session->lockstep, FEWEST_PAIRS))
        return give_up(session, err, "the solo runs left too little of --max-time");
    return true;
}

bool lockstep_pairs_begin(struct session *session, struct error *err)
{
    for (enum side_name side = SIDE_BASE; side <= SIDE_HEAD; side++)
        if (!text_equal(first_solo(session, side)->source.format, "probe"))
            return give_up(session, err, "%s has no probe to take turns with", side_names[side]);

    size_t base_frames = first_solo(session, SIDE_BASE)->frame_count;
    size_t head_frames = first_solo(session, SIDE_HEAD)->frame_count;
    if (base_frames != head_frames)
        return give_up(session, err,
                       "the frame counts differ, %zu in base and %zu in head; a benchmark should "
                       "run for a number of frames, not for a time on the wall clock",
                       base_frames, head_frames);
    return is_forced(session) || check_resources(session, err);
}

static bool explain_failure(struct session *session, const struct lockstep_pair *pair,
                            struct error *err)
{
    if (interrupt_pending())
        return false;
    if (pair->obstacle == OBSTACLE_NONE)
        return fail(err, err->kind,
                    "%s\n  It ran well alone. If two copies cannot run side by side, use "
                    "--schedule interleaved.",
                    err->message);

    /* A caveat is one line; an error has room for the program's output. */
    const char *cause = arena_text(session->arena, err->message);
    if (!is_forced(session))
        cause = arena_copy(session->arena, cause, strcspn(cause, "\n"));
    if (pair->obstacle == OBSTACLE_SECOND_INSTANCE)
        return give_up(session, err, "a second instance could not start: %s", cause);
    return give_up(session, err, "%s", cause);
}

static const char *find_distortion(const struct session *session, size_t pair)
{
    for (enum side_name side = SIDE_BASE; side <= SIDE_HEAD; side++) {
        const char *sign = distortion_find(session->arena, &session->lockstep.runs[side][pair],
                                           session->whole.runs[side], session->whole.count);
        if (sign)
            return arena_printf(session->arena, "%s %s", side_names[side], sign);
    }
    return NULL;
}

/* NULL unless all the pairs so far show one. */
static const char *find_lasting_distortion(const struct session *session)
{
    const char *sign = NULL;
    for (size_t pair = 0; pair < session->lockstep.count; pair++) {
        sign = find_distortion(session, pair);
        if (!sign)
            break;
    }
    return sign;
}

static bool check_against_solo_runs(struct session *session, struct error *err)
{
    const char *sign = find_lasting_distortion(session);
    bool can_look_again = session_has_time(session, &session->lockstep, 1 + FEWEST_PAIRS);
    if (sign && can_look_again) {
        if (!session_add_whole_pair(session, err))
            return false;
        sign = find_lasting_distortion(session);
        size_t wanted = session->request.pairs ? session->request.pairs : DISTORTED_PAIRS;
        if (sign && session->lockstep.count < MIN(wanted, DISTORTED_PAIRS) &&
            session_has_time(session, &session->lockstep, FEWEST_PAIRS))
            return true;
    }

    session->checked = true;
    if (sign && is_forced(session))
        caveats_add(session->arena, &session->caveats, CAVEAT_LOCKSTEP_DISTORTS,
                    "Lockstep may mislead here: %s.", sign);
    else if (sign)
        session->fallback = sign;
    return true;
}

/* False if the pairs must start again, frozen. A side that stays busy works in the other's turns.
 * Threads that merely sleep are no better on a crowded machine: they wake on whichever core is
 * free, and only freezing lets both sides' threads be put in the same places. */
static bool check_parked_sides(struct session *session, const struct lockstep_pair *pair)
{
    if (session->frozen)
        return true;
    bool was_busy = session->parked_cpu_share > BUSY_SHARE;
    double share = fmax(pair->base.parked_cpu_share, pair->head.parked_cpu_share);
    session->parked_cpu_share = fmax(session->parked_cpu_share, share);

    bool is_busy = share > BUSY_SHARE;
    bool has_threads = pair->base.thread_count > 1 || pair->head.thread_count > 1;
    if (session->request.freeze == AB_FREEZE_AUTO && (is_busy || has_threads)) {
        session->frozen = true;
        session->lockstep.count = 0;
        return false;
    }
    if (is_busy && !was_busy)
        caveats_add(session->arena, &session->caveats, CAVEAT_BUSY_WHILE_PARKED,
                    "A side used %.0f%% of a core while parked. Without freezing, that slows "
                    "the other side and can hide a regression.",
                    100 * share);
    return true;
}

bool lockstep_pairs_add(struct session *session, struct error *err)
{
    double started = clock_seconds();
    struct order order = session_begin_pair(session, &session->lockstep);
    const struct lockstep_options options = {
        .starts_first = order.starts_first,
        .goes_first = order.goes_first,
        .frames_per_turn = session->request.frames_per_turn,
        .freeze = session->frozen,
        .second_start_s = SECOND_START_S + SECOND_START_FACTOR * session->longest_start_s,
    };
    struct lockstep_pair pair;
    if (!lockstep_run(session->arena, session_workload(session, SIDE_BASE, order),
                      session_workload(session, SIDE_HEAD, order), &options, &pair, err))
        return explain_failure(session, &pair, err);

    size_t frames = first_solo(session, SIDE_BASE)->frame_count;
    if (pair.frame_counts_differ || pair.base.run.frame_count != frames)
        return give_up(session, err,
                       "the frame counts went from %zu alone to %zu and %zu in lockstep, so the "
                       "workload follows the wall clock",
                       frames, pair.base.run.frame_count, pair.head.run.frame_count);
    if (!check_parked_sides(session, &pair))
        return true;

    pairs_add(&session->lockstep, &pair.base.run, &pair.head.run, clock_seconds() - started);
    return session->checked || check_against_solo_runs(session, err);
}
