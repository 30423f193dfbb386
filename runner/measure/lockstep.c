#include "runner/measure/lockstep.h"

#include "runner/os/system.h"
#include "runner/os/turns.h"

#define SECOND_START_S 10
#define SECOND_START_FACTOR 10

struct player {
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

struct match {
    struct arena *arena;
    const struct lockstep_options *options;
    struct lockstep_pair *pair;
    struct player base, head;
    const struct turns *latest; /* to have ended a turn */
};

static struct player *player_named(struct match *match, enum side_name name)
{
    return name == SIDE_HEAD ? &match->head : &match->base;
}

static struct player *opponent(struct match *match, const struct player *player)
{
    return player == &match->base ? &match->head : &match->base;
}

static bool blame(struct match *match, const struct player *player, struct error *err)
{
    if (interrupt_pending()) {
        match->pair->obstacle = OBSTACLE_NONE;
        return fail(err, ERR_MEASUREMENT, "interrupted");
    }
    match->pair->failed_side = player->name;
    return fail_within(err, "%s", side_names[player->name]);
}

/* Waits for the turn that the player has been given, for at most `limit_s`. */
static enum turn_result await_turn(struct match *match, struct player *player, double limit_s)
{
    struct measurement *measurement = &player->measurement;
    double start = clock_seconds();
    measurement->deadline = start + MIN(limit_s, player->workload->timeout_s - player->spent_s);

    struct turn_end end;
    enum turn_result result =
        turns_await(player->turns, measurement->process, measurement->deadline, &end);
    player->spent_s += clock_seconds() - start;
    if (result != TURN_PARKED)
        return result;

    /* The first wait, which the second report describes, may hold the other side's start-up. */
    if (++player->turn_count > 2) {
        player->parked_s += end.parked_s;
        player->parked_cpu_s += end.parked_cpu_s;
    }
    player->result->peak_memory_bytes =
        MAX(player->result->peak_memory_bytes, end.peak_memory_bytes);
    player->result->thread_count = MAX(player->result->thread_count, end.thread_count);
    match->latest = player->turns;
    return result;
}

/* For a player that has ended, or run out of time. */
static bool finish(struct match *match, struct player *player, struct error *err)
{
    struct lockstep_side *result = player->result;
    player->finished = true;
    if (!measure_collect(match->arena, &player->measurement, &result->run, err))
        return false;
    result->run.schedule = SCHEDULE_LOCKSTEP;
    result->run.side = player->name;
    result->parked_cpu_share = player->parked_s > 0 ? player->parked_cpu_s / player->parked_s : 0;
    return true;
}

static bool launch(struct match *match, struct player *player, struct error *err)
{
    struct measurement *measurement = &player->measurement;
    if (!measure_prepare(player->workload, measurement, err))
        return false;
    player->turns = turns_open(measurement->scratch, match->options->freeze, err);
    const char *variable =
        arena_printf(&measurement->arena, "FRAMEGATE_LOCKSTEP=%s", measurement->scratch);
    return player->turns && measure_launch(measurement, variable, err);
}

/* Says why a player never reached its first frame mark. Always fails. */
static bool explain_absence(struct match *match, struct player *player, bool second,
                            struct error *err)
{
    struct arena *scratch = &player->measurement.arena;
    struct outcome outcome = process_outcome(scratch, player->measurement.process);
    if (workload_accepts(player->workload, &outcome))
        match->pair->obstacle = OBSTACLE_NO_TURNS;
    else if (second)
        match->pair->obstacle = OBSTACLE_SECOND_INSTANCE;

    if (second && outcome.ending == ENDED_BY_US)
        return fail(err, ERR_MEASUREMENT,
                    "`%.300s` had not reached its first frame after %.1f s, while the other side "
                    "was waiting; perhaps only one copy can run at a time",
                    workload_command(scratch, player->workload), player->spent_s);
    return finish(match, player, err) &&
           fail(err, ERR_MEASUREMENT,
                "`%.300s` recorded frames but took no turns; update its probe, and let it see "
                "the variable FRAMEGATE_LOCKSTEP and the folder that it names",
                player->result->run.command);
}

/* Runs the player to the end of its first frame. */
static bool start(struct match *match, struct player *player, struct error *err)
{
    const struct player *other = opponent(match, player);
    bool second = other->turn_count > 0;
    double limit_s = player->workload->timeout_s;
    if (second && match->options->second_start_s > 0)
        limit_s = match->options->second_start_s;
    else if (second)
        limit_s = SECOND_START_S + SECOND_START_FACTOR * other->spent_s;

    if (!launch(match, player, err))
        return blame(match, player, err);
    return await_turn(match, player, limit_s) == TURN_PARKED ||
           explain_absence(match, player, second, err) || blame(match, player, err);
}

/* Each core has neighbours of its own, so a turn begins on the cores where the one before it ended.
 * The system can still move the pair away from a busy one. */
static bool take_turn(struct match *match, struct player *player, struct error *err)
{
    const struct lockstep_options *options = match->options;
    if (player->finished)
        return true;
    size_t frames = opponent(match, player)->finished ? 0 : MAX(options->frames_per_turn, 1);
    turns_grant(player->turns, frames, options->unpinned ? NULL : match->latest);
    return await_turn(match, player, player->workload->timeout_s) == TURN_PARKED ||
           finish(match, player, err) || blame(match, player, err);
}

static bool play(struct match *match, struct error *err)
{
    struct player *first = player_named(match, match->options->starts_first);
    if (!start(match, first, err) || !start(match, opponent(match, first), err))
        return false;

    first = player_named(match, match->options->goes_first);
    while (!match->base.finished || !match->head.finished) {
        if (!take_turn(match, first, err) || !take_turn(match, opponent(match, first), err))
            return false;
        if (match->options->swap_each_round)
            first = opponent(match, first);
    }
    return true;
}

/* The process goes first: a probe whose pipes close would run on alone. */
static void dismiss(struct player *player)
{
    measure_abandon(&player->measurement);
    turns_close(player->turns);
}

bool lockstep_run(struct arena *arena, const struct workload *base, const struct workload *head,
                  const struct lockstep_options *options, struct lockstep_pair *pair,
                  struct error *err)
{
    *pair = (struct lockstep_pair){ 0 };
    struct match match = {
        .arena = arena,
        .options = options,
        .pair = pair,
        .base = { .name = SIDE_BASE, .workload = base, .result = &pair->base },
        .head = { .name = SIDE_HEAD, .workload = head, .result = &pair->head },
    };
    bool ok = play(&match, err);
    dismiss(&match.base);
    dismiss(&match.head);
    pair->frame_counts_differ = ok && pair->base.run.frame_count != pair->head.run.frame_count;
    return ok;
}
