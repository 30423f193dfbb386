#include "runner/measure/lockstep.h"

#include "core/base/text.h"
#include "runner/os/system.h"
#include "runner/os/turns.h"

#include <math.h>

struct running_side {
    enum side_name name;
    const struct workload *workload;
    struct lockstep_side *result;

    struct measurement measurement;
    struct turns *turns;
    bool finished, stalled;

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

/* Waits for the turn that the side has been given. */
static enum turn_result await_turn(struct running_pair *running, struct running_side *side)
{
    const struct lockstep_options *options = running->options;
    const struct running_side *other = other_side(running, side);
    struct measurement *measurement = &side->measurement;
    double start = clock_seconds();
    double stall =
        other->turn_count && !other->finished ? start + options->longest_turn_s : INFINITY;
    measurement->deadline =
        fmin(fmin(stall, options->deadline), start + side->workload->timeout_s - side->spent_s);

    struct turn_end end;
    enum turn_result result =
        turns_await(side->turns, measurement->process, measurement->deadline, &end);
    side->spent_s += clock_seconds() - start;
    side->stalled = result == TURN_GAVE_UP && measurement->deadline == stall;
    if (result != TURN_PARKED)
        return result;

    /* The first wait, which the second report describes, may hold the other side's start-up. */
    if (++side->turn_count > 2) {
        side->parked_s += end.parked_s;
        side->parked_cpu_s += end.parked_cpu_s;
    }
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
    result->run.turns = running->options->turns;
    result->parked_cpu_share = side->parked_s > 0 ? side->parked_cpu_s / side->parked_s : 0;
    return true;
}

static bool launch(struct running_pair *running, struct running_side *side, struct error *err)
{
    struct measurement *measurement = &side->measurement;
    if (!measure_prepare(side->workload, measurement, err))
        return false;
    side->turns = turns_open(measurement->scratch, running->options->turns.first,
                             running->options->freeze, err);
    const char *variable =
        arena_printf(&measurement->arena, "FRAMEGATE_LOCKSTEP=%s", measurement->scratch);
    return side->turns && measure_launch(measurement, variable, err);
}

/* Says why a side never finished its first turn. Always fails. */
static bool explain_absence(struct running_pair *running, struct running_side *side, bool second,
                            struct error *err)
{
    struct arena *scratch = &side->measurement.arena;
    struct outcome outcome = process_outcome(scratch, side->measurement.process);
    if (workload_accepts(side->workload, &outcome))
        running->pair->obstacle = OBSTACLE_NO_TURNS;
    else if (second)
        running->pair->obstacle = OBSTACLE_SECOND_INSTANCE;

    if (side->stalled)
        return fail(err, ERR_MEASUREMENT,
                    "%s had not finished its first frames after %.1f s, while the other side "
                    "was waiting; perhaps only one copy can run at a time",
                    text_quote_command(scratch, workload_command(scratch, side->workload)),
                    side->spent_s);
    return finish(running, side, err) &&
           fail(err, ERR_MEASUREMENT,
                "%s recorded frames but took no turns; let it see "
                "the variable FRAMEGATE_LOCKSTEP and the folder that it names",
                text_quote_command(running->arena, side->result->run.command));
}

/* Always fails. */
static bool explain_no_freeze(struct running_pair *running, struct running_side *side,
                              struct error *err)
{
    struct arena *scratch = &side->measurement.arena;
    running->pair->obstacle = OBSTACLE_NO_FREEZE;
    return fail(err, ERR_MEASUREMENT,
                "%s cannot be frozen between turns: as PID 1 of its namespace it cannot stop "
                "itself, and framegate may not signal it; start it under an init process, as "
                "`docker run --init` does",
                text_quote_command(scratch, workload_command(scratch, side->workload)));
}

/* Runs the side to the end of its first turn. */
static bool start(struct running_pair *running, struct running_side *side, struct error *err)
{
    bool second = other_side(running, side)->turn_count > 0;
    if (!launch(running, side, err))
        return fail_side(running, side, err);
    enum turn_result result = await_turn(running, side);
    if (result == TURN_NOT_FROZEN)
        return explain_no_freeze(running, side, err) || fail_side(running, side, err);
    return result == TURN_PARKED || explain_absence(running, side, second, err) ||
           fail_side(running, side, err);
}

/* Each core has neighbours of its own, so a turn begins on the cores where the one before it ended.
 * The system can still move the pair away from a busy one. */
static bool take_turn(struct running_pair *running, struct running_side *side, struct error *err)
{
    const struct lockstep_options *options = running->options;
    if (side->finished)
        return true;
    size_t frames = other_side(running, side)->finished ? 0 : options->turns.frames;
    turns_grant(side->turns, frames, running->latest);
    if (await_turn(running, side) == TURN_PARKED)
        return true;
    if (!side->stalled)
        return finish(running, side, err) || fail_side(running, side, err);

    running->pair->obstacle = OBSTACLE_STALL;
    fail(err, ERR_MEASUREMENT,
         "a turn was not over after %.1f s; perhaps the other side covers its window, or holds "
         "something that it needs",
         options->longest_turn_s);
    return fail_side(running, side, err);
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
    struct lockstep_options filled = *options;
    filled.turns =
        (struct turn_plan){ MAX(options->turns.first, 1), MAX(options->turns.frames, 1) };
    filled.longest_turn_s = options->longest_turn_s > 0 ? options->longest_turn_s : INFINITY;
    filled.deadline = options->deadline > 0 ? options->deadline : INFINITY;

    *pair = (struct lockstep_pair){ 0 };
    if (base->setup || base->teardown || head->setup || head->teardown) {
        pair->obstacle = OBSTACLE_SETUP;
        return fail(err, ERR_MEASUREMENT,
                    "a benchmark with \"setup\" or \"teardown\" runs one side at a time");
    }
    struct running_pair running = {
        .arena = arena,
        .options = &filled,
        .pair = pair,
        .base = { .name = SIDE_BASE, .workload = base, .result = &pair->base },
        .head = { .name = SIDE_HEAD, .workload = head, .result = &pair->head },
    };
    bool ok = run_both(&running, err);
    close_side(&running.base);
    close_side(&running.head);
    return ok;
}
