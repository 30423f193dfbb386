#include "runner/measure/lockstep.h"

#include "runner/os/system.h"
#include "runner/os/turns.h"

#define SECOND_START_S 10
#define SECOND_START_FACTOR 10

struct running_side {
    enum side_name name;
    const struct workload *workload;
    struct lockstep_side *result;

    struct measurement measurement;
    struct turns *turns;
    bool finished;

    double spent_s; /* in its own turns */
    size_t turn_count;
    double parked_s, parked_cpu_s;
};

struct running_pair {
    struct arena *arena;
    const struct lockstep_options *options;
    struct lockstep_pair *pair;
    struct running_side base, head;
    const struct turns *latest; /* to have ended a turn */
};

static struct running_side *side_named(struct running_pair *running, enum side_name name)
{
    return name == SIDE_HEAD ? &running->head : &running->base;
}

static struct running_side *other_side(struct running_pair *running,
                                       const struct running_side *side)
{
    return side == &running->base ? &running->head : &running->base;
}

static bool fail_side(struct running_pair *running, const struct running_side *side,
                      struct error *err)
{
    if (interrupt_pending()) {
        running->pair->obstacle = OBSTACLE_NONE;
        return fail(err, ERR_MEASUREMENT, "interrupted");
    }
    running->pair->failed_side = side->name;
    return fail_within(err, "%s", side_names[side->name]);
}

/* Waits for the turn that the side has been given, for at most `limit_s`. */
static enum turn_result await_turn(struct running_pair *running, struct running_side *side,
                                   double limit_s)
{
    struct measurement *measurement = &side->measurement;
    double start = clock_seconds();
    measurement->deadline = start + MIN(limit_s, side->workload->timeout_s - side->spent_s);

    struct turn_end end;
    enum turn_result result =
        turns_await(side->turns, measurement->process, measurement->deadline, &end);
    side->spent_s += clock_seconds() - start;
    if (result != TURN_PARKED)
        return result;

    /* The first wait, which the second report describes, may hold the other side's start-up. */
    if (++side->turn_count > 2) {
        side->parked_s += end.parked_s;
        side->parked_cpu_s += end.parked_cpu_s;
    }
    side->result->peak_memory_bytes = MAX(side->result->peak_memory_bytes, end.peak_memory_bytes);
    side->result->thread_count = MAX(side->result->thread_count, end.thread_count);
    running->latest = side->turns;
    return result;
}

/* For a side that has ended, or run out of time. */
static bool finish(struct running_pair *running, struct running_side *side, struct error *err)
{
    struct lockstep_side *result = side->result;
    side->finished = true;
    if (!measure_collect(running->arena, &side->measurement, &result->run, err))
        return false;
    result->run.schedule = SCHEDULE_LOCKSTEP;
    result->run.side = side->name;
    result->parked_cpu_share = side->parked_s > 0 ? side->parked_cpu_s / side->parked_s : 0;
    return true;
}

static bool launch(struct running_pair *running, struct running_side *side, struct error *err)
{
    struct measurement *measurement = &side->measurement;
    if (!measure_prepare(side->workload, measurement, err))
        return false;
    side->turns = turns_open(measurement->scratch, running->options->freeze, err);
    const char *variable =
        arena_printf(&measurement->arena, "FRAMEGATE_LOCKSTEP=%s", measurement->scratch);
    return side->turns && measure_launch(measurement, variable, err);
}

/* Says why a side never reached its first frame mark. Always fails. */
static bool explain_absence(struct running_pair *running, struct running_side *side, bool second,
                            struct error *err)
{
    struct arena *scratch = &side->measurement.arena;
    struct outcome outcome = process_outcome(scratch, side->measurement.process);
    if (workload_accepts(side->workload, &outcome))
        running->pair->obstacle = OBSTACLE_NO_TURNS;
    else if (second)
        running->pair->obstacle = OBSTACLE_SECOND_INSTANCE;

    if (second && outcome.ending == ENDED_BY_US)
        return fail(err, ERR_MEASUREMENT,
                    "`%.300s` had not reached its first frame after %.1f s, while the other side "
                    "was waiting; perhaps only one copy can run at a time",
                    workload_command(scratch, side->workload), side->spent_s);
    return finish(running, side, err) &&
           fail(err, ERR_MEASUREMENT,
                "`%.300s` recorded frames but took no turns; update its probe, and let it see "
                "the variable FRAMEGATE_LOCKSTEP and the folder that it names",
                side->result->run.command);
}

/* Runs the side to the end of its first frame. */
static bool start(struct running_pair *running, struct running_side *side, struct error *err)
{
    const struct running_side *other = other_side(running, side);
    bool second = other->turn_count > 0;
    double limit_s = side->workload->timeout_s;
    if (second && running->options->second_start_s > 0)
        limit_s = running->options->second_start_s;
    else if (second)
        limit_s = SECOND_START_S + SECOND_START_FACTOR * other->spent_s;

    if (!launch(running, side, err))
        return fail_side(running, side, err);
    return await_turn(running, side, limit_s) == TURN_PARKED ||
           explain_absence(running, side, second, err) || fail_side(running, side, err);
}

/* Each core has neighbours of its own, so a turn begins on the cores where the one before it ended.
 * The system can still move the pair away from a busy one. */
static bool take_turn(struct running_pair *running, struct running_side *side, struct error *err)
{
    const struct lockstep_options *options = running->options;
    if (side->finished)
        return true;
    size_t frames = other_side(running, side)->finished ? 0 : MAX(options->frames_per_turn, 1);
    turns_grant(side->turns, frames, running->latest);
    return await_turn(running, side, side->workload->timeout_s) == TURN_PARKED ||
           finish(running, side, err) || fail_side(running, side, err);
}

static bool run_both(struct running_pair *running, struct error *err)
{
    struct running_side *first = side_named(running, running->options->starts_first);
    if (!start(running, first, err) || !start(running, other_side(running, first), err))
        return false;

    first = side_named(running, running->options->goes_first);
    while (!running->base.finished || !running->head.finished) {
        if (!take_turn(running, first, err) || !take_turn(running, other_side(running, first), err))
            return false;
    }
    return true;
}

/* The process goes first: a probe whose pipes close would run on alone. */
static void close_side(struct running_side *side)
{
    measure_abandon(&side->measurement);
    turns_close(side->turns);
}

bool lockstep_run(struct arena *arena, const struct workload *base, const struct workload *head,
                  const struct lockstep_options *options, struct lockstep_pair *pair,
                  struct error *err)
{
    *pair = (struct lockstep_pair){ 0 };
    struct running_pair running = {
        .arena = arena,
        .options = options,
        .pair = pair,
        .base = { .name = SIDE_BASE, .workload = base, .result = &pair->base },
        .head = { .name = SIDE_HEAD, .workload = head, .result = &pair->head },
    };
    bool ok = run_both(&running, err);
    close_side(&running.base);
    close_side(&running.head);
    pair->frame_counts_differ = ok && pair->base.run.frame_count != pair->head.run.frame_count;
    return ok;
}
