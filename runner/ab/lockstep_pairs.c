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

/* A turn has stalled when it takes this long, and this many times what it could take alone. */
#define STALL_S 3.0
#define STALL_FACTOR 10.0

/* The lengths of turns are primes, which fall in with few rhythms of a game. */
static const size_t turn_lengths[] = { 11, 23, 47 };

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
    return session->solo.runs[side];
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
    return true;
}

static bool other_threads_work(const struct run *run)
{
    double others_ns = 0, all_ns = 0;
    for (size_t frame = 1; run->cpu_ns && run->main_cpu_ns && frame < run->frame_count; frame++) {
        others_ns += (double)(run->cpu_ns[frame] - run->main_cpu_ns[frame]);
        all_ns += (double)run->frame_ns[frame];
    }
    return others_ns > BUSY_SHARE * all_ns;
}

bool lockstep_pairs_begin(struct session *session, struct error *err)
{
    for (enum side_name side = SIDE_BASE; side <= SIDE_HEAD; side++)
        if (!text_equal(first_solo(session, side)->source.format, "probe"))
            return give_up(session, err, "%s has no probe to take turns with", side_names[side]);

    /* Threads at work are frozen even if they would sleep between turns. They wake on whichever
     * core is free, and only freezing lets both sides' threads be put in the same places. */
    if (session->request.freeze == AB_FREEZE_AUTO)
        session->frozen = other_threads_work(first_solo(session, SIDE_BASE)) ||
                          other_threads_work(first_solo(session, SIDE_HEAD));
    size_t asked = session->request.frames_per_turn;
    session->turn_frames = asked ? asked : turn_lengths[0];

    /* Finding out again that longer turns or freezing are needed would cost a pair each time. */
    const struct noise_record *remembered = session_remembered(session);
    for (size_t i = 0; remembered && !asked && i < COUNT(turn_lengths); i++)
        if (turn_lengths[i] == remembered->turn_frames)
            session->turn_frames = turn_lengths[i];
    if (remembered && session->request.freeze == AB_FREEZE_AUTO)
        session->frozen |= remembered->frozen;
    return is_forced(session) || check_resources(session, err);
}

static bool explain_failure(struct session *session, const struct lockstep_pair *pair,
                            struct error *err)
{
    /* A freeze makes epoll_wait and the like fail with EINTR, which not every program survives. */
    bool freeze_may_be_why = session->frozen && session->request.freeze == AB_FREEZE_AUTO &&
                             session->lockstep.count == 0;
    if (interrupt_pending() || clock_seconds() >= session->deadline)
        return false;
    if (pair->obstacle == OBSTACLE_NONE && !freeze_may_be_why)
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
    if (pair->obstacle == OBSTACLE_NONE)
        return give_up(session, err, "a side failed when it was frozen between turns: %s", cause);
    return give_up(session, err, "%s", cause);
}

static const char *find_distortion(const struct session *session)
{
    return distortion_of_pairs(session->arena, session->lockstep.runs, session->lockstep.count,
                               session->solo.runs, session->solo.count,
                               session->request.policy.warmup);
}

static bool check_against_solo_runs(struct session *session, struct error *err)
{
    const char *sign = find_distortion(session);
    if (sign) {
        if (!session_add_solo_pair(session, err))
            return false;
        sign = find_distortion(session);
        if (sign && session->lockstep.count < DISTORTED_PAIRS)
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
 */
static bool check_parked_sides(struct session *session, const struct lockstep_pair *pair)
{
    if (session->frozen)
        return true;
    bool was_busy = session->parked_cpu_share > BUSY_SHARE;
    double share = fmax(pair->base.parked_cpu_share, pair->head.parked_cpu_share);
    session->parked_cpu_share = fmax(session->parked_cpu_share, share);

    bool is_busy = share > BUSY_SHARE;
    if (session->request.freeze == AB_FREEZE_AUTO && is_busy) {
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

static size_t fewest_frames(const struct session *session)
{
    return MIN(first_solo(session, SIDE_BASE)->frame_count,
               first_solo(session, SIDE_HEAD)->frame_count);
}

/* Only the first pair is held to it. A later stall is no matter of schedule, but a hang. */
static double longest_turn_s(const struct session *session)
{
    double longest_ns = 0;
    for (enum side_name side = SIDE_BASE; side <= SIDE_HEAD; side++) {
        const struct run *run = first_solo(session, side);
        double turn_ns = 0;
        for (size_t frame = 1; frame < run->frame_count; frame++) {
            turn_ns += (double)run->frame_ns[frame];
            if (frame > session->turn_frames)
                turn_ns -= (double)run->frame_ns[frame - session->turn_frames];
            longest_ns = fmax(longest_ns, turn_ns);
        }
    }
    double alone_s = session->longest_start_s + longest_ns / 1e9;
    return session->lockstep.count ? INFINITY : STALL_S + STALL_FACTOR * alone_s;
}

/* From the first pair. False if the pairs must start again, with longer turns. */
static bool check_turn_length(struct session *session, const struct lockstep_pair *pair)
{
    const struct run *base = &pair->base.run, *head = &pair->head.run;
    if (session->request.frames_per_turn || session->lockstep.count > 0)
        return true;
    size_t refill = MAX(turns_refill_frames(base, 1), turns_refill_frames(head, 1));
    if (3 * refill <= session->turn_frames &&
        !distortion_ends_waiting(base, first_solo(session, SIDE_BASE)) &&
        !distortion_ends_waiting(head, first_solo(session, SIDE_HEAD)))
        return true;

    for (size_t i = 0; i < COUNT(turn_lengths); i++) {
        if (turn_lengths[i] > session->turn_frames &&
            FEWEST_TURNS * turn_lengths[i] <= fewest_frames(session)) {
            session->turn_frames = turn_lengths[i];
            return false;
        }
    }
    return true;
}

bool lockstep_pairs_add(struct session *session, struct error *err)
{
    struct order order = session_begin_pair(session, &session->lockstep);
    struct turn_plan turns = order_turns(session->turn_frames, session->lockstep.count);
    turns.first = MIN(turns.first, fewest_frames(session));
    const struct lockstep_options options = {
        .starts_first = order.starts_first,
        .goes_first = order.goes_first,
        .turns = turns,
        .freeze = session->frozen,
        .longest_turn_s = longest_turn_s(session),
        .deadline = session->deadline,
    };
    struct lockstep_pair pair;
    if (!lockstep_run(session->arena, session_workload(session, SIDE_BASE, order),
                      session_workload(session, SIDE_HEAD, order), &options, &pair, err))
        return explain_failure(session, &pair, err);

    for (enum side_name side = SIDE_BASE; side <= SIDE_HEAD; side++) {
        size_t alone = first_solo(session, side)->frame_count;
        size_t frames = (side == SIDE_BASE ? pair.base : pair.head).run.frame_count;
        if (frames != alone)
            return give_up(session, err,
                           "%s played %zu frames alone and %zu in lockstep; a benchmark should "
                           "run for a number of frames, not for a time on the wall clock",
                           side_names[side], alone, frames);
    }
    if (!check_parked_sides(session, &pair) || !check_turn_length(session, &pair))
        return true;

    return session_add_pair(session, &session->lockstep, &pair.base.run, &pair.head.run, err) &&
           (session->checked || check_against_solo_runs(session, err));
}
