#include "benchmarks/verdict/play.h"

#include "core/run/builder.h"
#include "core/run/sections.h"

#include <math.h>
#include <stdlib.h>

#define CHUNK_FRAMES 25 /* that a loader reads at once */
#define EXIT_MS 0.02
#define TRUTH_RUNS 40

enum part {
    PART_UPDATE,
    PART_DRAW,
    PART_TICK,
    PART_STREAM,
    PART_COLLECT,
    PART_JOIN,
    PART_PRESENT,
    PART_HELPER,
    PART_OUTSIDE,
    PART_COUNT,
};

struct played_frame {
    double ms, parts_ms[PART_COUNT];
    double main_cpu_ms, cpu_ms, delay_ms;
};

struct player {
    const struct program *program;
    struct host *host;
    size_t side;
    struct random random;
    double luck, loading_luck;
    bool has_stall[PROGRAM_MAX_STALLS];

    struct played_frame *frames, *frame; /* the latter is the next to be played */
    size_t count;
    double helper_done_ms, cap_due_ms, parked_at_ms; /* on the host's clock */
    double shutdown_ms;
};

static struct player player_new(struct arena *arena, struct host *host,
                                const struct program *program, uint64_t seed, size_t side)
{
    struct player player = { program, host, side, .random = { seed } };
    double length = 1 + program->length_spread * (2 * random_unit(&player.random) - 1);
    player.count = (size_t)lround((double)program->frames * length);
    player.frames = player.frame = arena_array(arena, struct played_frame, player.count);
    player.luck = exp(program->run_noise * random_normal(&player.random));
    for (size_t i = 0; i < PROGRAM_MAX_STALLS; i++)
        player.has_stall[i] = random_unit(&player.random) < program->stalls[i].chance;
    struct random other = { ~seed };
    player.loading_luck = 0.5 + random_unit(&other);
    player.luck *= random_unit(&other) < program->slow_run_chance ? program->slow_run : 1;
    return player;
}

static double noise(struct player *player)
{
    return exp(player->program->frame_noise * random_normal(&player->random));
}

static void work(struct player *player, enum part part, double ms)
{
    double delay_ms = host_delay_ms(player->host, ms);
    player->frame->parts_ms[part] += ms + delay_ms;
    player->frame->main_cpu_ms += ms;
    player->frame->delay_ms += delay_ms;
    player->host->now_ms += ms + delay_ms;
}

static void wait_until(struct player *player, enum part part, double time_ms, bool spins)
{
    double ms = fmax(time_ms - player->host->now_ms, 0);
    double delay_ms = spins ? fmin(host_delay_ms(player->host, ms), ms) : 0;
    player->frame->parts_ms[part] += ms;
    player->frame->main_cpu_ms += spins ? ms - delay_ms : 0;
    player->frame->delay_ms += delay_ms;
    player->host->now_ms += ms;
}

static bool is_on_cpu(enum helper helper)
{
    return helper == HELPER_POOL || helper == HELPER_RENDER;
}

/* `ms` is what the helper has to do for this frame. */
static void use_helper(struct player *player, size_t number, double ms, double slowness)
{
    enum helper helper = player->program->helper;
    double threads = helper == HELPER_POOL ? POOL_THREADS : 1;
    if (is_on_cpu(helper)) {
        ms *= slowness;
        player->frame->cpu_ms = threads * ms;
        ms += host_delay_ms(player->host, ms);
    }
    player->frame->parts_ms[PART_HELPER] = threads * ms;

    if (helper == HELPER_LOADER && number % CHUNK_FRAMES)
        return;
    if (helper != HELPER_QUEUE)
        wait_until(player, PART_JOIN, player->helper_done_ms, false);
    player->helper_done_ms = fmax(player->helper_done_ms, player->host->now_ms) +
                             ms * (helper == HELPER_LOADER ? CHUNK_FRAMES : 1);
    if (helper == HELPER_POOL)
        wait_until(player, PART_JOIN, player->helper_done_ms, false);
}

/* A late frame waits for a later refresh, hurries to catch up, or starts a new schedule. */
static void keep_to_cap(struct player *player, double jitter_ms)
{
    const struct program *program = player->program;
    player->cap_due_ms += program->cap_ms;
    while (program->cap_skips && player->cap_due_ms < player->host->now_ms)
        player->cap_due_ms += program->cap_ms;
    if (player->host->now_ms > player->cap_due_ms && !program->cap_catches_up)
        player->cap_due_ms = player->host->now_ms;
    else
        wait_until(player, PART_PRESENT, player->cap_due_ms + jitter_ms, program->cap_spins);
}

static double tick_ms(const struct program *program, size_t number)
{
    return fmod((double)number, program->tick_frames) < 1 ? program->tick_ms : 0;
}

static double stall_ms(const struct player *player, size_t number)
{
    double ms = 0;
    for (size_t i = 0; i < player->program->stall_count; i++) {
        const struct planted_stall *stall = &player->program->stalls[i];
        if (player->has_stall[i] && number >= stall->frame && number < stall->frame + stall->length)
            ms += stall->ms;
    }
    return ms;
}

/* It draws as many random numbers whatever the program, so that one seed means the same luck to
 * two versions of it. */
static void play_frame(struct player *player)
{
    const struct program *program = player->program;
    size_t number = (size_t)(player->frame - player->frames);
    double start_ms = player->host->now_ms;
    double slowness = host_slowness(player->host, player->side, number);
    double scene = player->luck * program_scene(program, number);
    double loading_ms = number == 0 || number == program->second_section
                            ? program->loadings_ms[number > 0] * player->loading_luck
                            : 0;
    if (loading_ms > 0) { /* half of it is spent asleep */
        work(player, PART_STREAM, loading_ms / 2);
        wait_until(player, PART_OUTSIDE, player->host->now_ms + loading_ms / 2, false);
    }
    if (number == 0 || loading_ms > 0)
        player->cap_due_ms = player->host->now_ms;

    work(player, PART_UPDATE, 0.6 * program->main_ms * scene * slowness * noise(player));
    work(player, PART_TICK, tick_ms(program, number) * player->luck * slowness * noise(player));
    work(player, PART_STREAM, stall_ms(player, number) * noise(player));
    double pause_ms = program->pause_ms * (0.7 + 0.6 * random_unit(&player->random));
    work(player, PART_COLLECT, random_unit(&player->random) < program->pause_chance ? pause_ms : 0);
    work(player, PART_DRAW, 0.4 * program->main_ms * scene * slowness * noise(player));
    work(player, PART_OUTSIDE, program->outside_ms * slowness * noise(player));
    scene *= number >= program->step_frame ? program->helper_step : 1;
    use_helper(player, number, program->helper_ms * scene * noise(player), slowness);
    double jitter_ms = program->cap_jitter_ms * M_SQRT1_2 * random_normal(&player->random);
    if (program->cap_ms > 0)
        keep_to_cap(player, jitter_ms);

    player->frame->cpu_ms += player->frame->main_cpu_ms;
    player->frame++->ms = player->host->now_ms - start_ms;
}

/* Threads are frozen while the program is parked. A disk or a GPU is not. */
static void play_turn(struct player *player, size_t frames)
{
    struct played_frame *end = player->frames + player->count;
    if (player->frame == end)
        return;
    if (is_on_cpu(player->program->helper) && player->frame > player->frames)
        player->helper_done_ms += player->host->now_ms - player->parked_at_ms;
    for (size_t i = 0; i < frames && player->frame < end; i++)
        play_frame(player);
    player->parked_at_ms = player->host->now_ms;

    player->shutdown_ms = EXIT_MS;
    if (player->frame == end && player->program->helper == HELPER_QUEUE)
        player->shutdown_ms += fmax(player->helper_done_ms - player->host->now_ms, 0);
}

static int64_t to_ns(double ms)
{
    return llround(ms * NS_PER_MS);
}

/* NULL if the recording has no block for it. */
static const char *path_of(const struct program *program, enum part part)
{
    static const char *const paths[PART_COUNT] = { "update",  "draw", "tick",    "stream",
                                                   "collect", "join", "present", "work" };
    bool is_wait = part == PART_JOIN || part == PART_PRESENT;
    bool hidden = program->record == RECORD_FRAMES ||
                  (is_wait && program->waits == WAITS_OUTSIDE) ||
                  (part == PART_HELPER && program->hides_helper) ||
                  (part == PART_UPDATE && program->hides_update);
    return hidden ? NULL : paths[part];
}

static bool add_part(struct builder *builder, const struct player *player, enum part part,
                     struct error *err)
{
    static const char *const threads[HELPER_COUNT] = { NULL,  "worker", "render",
                                                       "gpu", "gpu",    "loader" };
    const struct program *program = player->program;
    const char *path = path_of(program, part);
    const char *thread = part == PART_HELPER ? threads[program->helper] : MAIN_THREAD;
    bool wait = program->waits == WAITS_MARKED && (part == PART_JOIN || part == PART_PRESENT);
    size_t block = SIZE_MAX;
    for (uint32_t frame = 0; path && frame < player->count; frame++) {
        int64_t ns = to_ns(player->frames[frame].parts_ms[part]);
        if (ns > 0 &&
            ((block == SIZE_MAX && !builder_block(builder, thread, path, wait, &block, err)) ||
             !builder_cell(builder, block, cell_of_call(frame, ns), err)))
            return false;
    }

    /* Exact spans tell how many threads a role has. */
    bool is_pool = part == PART_HELPER && program->helper == HELPER_POOL && block != SIZE_MAX;
    for (uint32_t lane = 0; is_pool && lane < POOL_THREADS; lane++)
        if (!builder_span(builder, block, (struct span){ lane, 0, 1 }, err))
            return false;
    return true;
}

static bool add_sections(struct arena *arena, const struct program *program, struct run *run,
                         struct error *err)
{
    static const char *const loadings[] = { "harbour", "arena" }, *const names[] = { "flight",
                                                                                     "combat" };
    struct section_marks marks = { 0 };
    for (size_t i = 0; program->second_section && i < 2; i++) {
        size_t frame = i * program->second_section;
        if (program->loadings_ms[i] > 0)
            *arena_push(arena, marks.items, marks.count) =
                (struct section_mark){ loadings[i], true, frame, 0 };
        *arena_push(arena, marks.items, marks.count) =
            (struct section_mark){ names[i], false, frame, 0 };
    }
    return run_set_sections(arena, run, marks, err);
}

static struct run record(struct arena *arena, const struct player *player)
{
    bool is_probe = player->program->record == RECORD_ALL, ok = true;
    struct builder *builder = builder_new();
    struct error err;
    int64_t *main_cpu_ns = arena_array(arena, int64_t, player->count);
    int64_t *delay_ns = arena_array(arena, int64_t, player->count);
    for (size_t i = 0; ok && i < player->count; i++) {
        const struct played_frame *frame = &player->frames[i];
        ok = builder_frame(builder, to_ns(frame->ms), is_probe ? to_ns(frame->cpu_ms) : -1, &err);
        main_cpu_ns[i] = to_ns(frame->main_cpu_ms);
        delay_ns[i] = to_ns(frame->delay_ms);
    }
    for (enum part part = 0; ok && part < PART_COUNT; part++)
        ok = add_part(builder, player, part, &err);

    struct run run = { 0 };
    if (!ok || !builder_finish(builder, arena, &run, &err) ||
        !add_sections(arena, player->program, &run, &err))
        abort();
    builder_free(builder);
    if (is_probe) {
        run.main_cpu_ns = main_cpu_ns;
        run.delay_ns = delay_ns;
        run.shutdown_ns = to_ns(player->shutdown_ms);
    }
    return run;
}

struct run play_alone(struct arena *arena, struct host *host, const struct program *program,
                      uint64_t seed)
{
    struct arena scratch = { 0 };
    struct player player = player_new(&scratch, host, program, seed, 0);
    host_begin_run(host);
    play_turn(&player, player.count);
    struct run run = record(arena, &player);
    arena_free(&scratch);
    return run;
}

void play_lockstep(struct arena *arena, struct host *host, const struct program *const programs[2],
                   const uint64_t seeds[2], struct turn_plan turns, struct run runs[2])
{
    struct arena scratch = { 0 };
    struct player players[2] = { player_new(&scratch, host, programs[0], seeds[0], 0),
                                 player_new(&scratch, host, programs[1], seeds[1], 1) };
    host_begin_run(host);
    for (size_t played = 0; played < MAX(players[0].count, players[1].count);) {
        size_t frames = played ? turns.frames : turns.first;
        play_turn(&players[0], frames);
        play_turn(&players[1], frames);
        played += frames;
    }
    for (size_t side = 0; side < 2; side++) {
        runs[side] = record(arena, &players[side]);
        runs[side].schedule = SCHEDULE_LOCKSTEP;
        runs[side].turns = turns;
    }
    arena_free(&scratch);
}

struct true_speed play_true_speed(struct arena *arena, const struct program *program)
{
    struct program uncapped = *program;
    uncapped.cap_ms = uncapped.loadings_ms[0] = uncapped.loadings_ms[1] = 0;
    size_t shared = (size_t)((double)program->frames * (1 - program->length_spread));
    struct true_speed speed = { arena_array(arena, double, shared), .frame_count = shared };
    double sum_ms = 0, queued_ms = 0, frames = 0;
    for (uint64_t seed = 0; seed < TRUTH_RUNS; seed++) {
        struct host quiet = { .kind = HOST_QUIET };
        struct player player = player_new(arena, &quiet, &uncapped, seed, 0);
        play_turn(&player, player.count);
        for (size_t frame = 0; frame < shared; frame++)
            speed.frames_ms[frame] += player.frames[frame].ms / TRUTH_RUNS;
        for (size_t frame = program->warmup_frames; frame < player.count; frame++)
            sum_ms += player.frames[frame].ms;
        frames += (double)(player.count - program->warmup_frames);
        queued_ms += player.shutdown_ms;
    }
    speed.mean_ms = sum_ms / frames;
    speed.with_queue_ms = (sum_ms + queued_ms) / frames;
    return speed;
}
