#include "runner/ab/session.h"

#include "core/stats/sample.h"
#include "runner/measure/inject.h"
#include "runner/os/system.h"

#include <math.h>
#include <sodium.h>

/* A pair is begun only if it should end in time, and may overrun by this much. */
#define GRACE_SHARE 0.1
#define GRACE_S 1.0

#define LONG_PAIR_MS 5000

static void pairs_open(struct pairs *pairs, struct arena *arena, enum schedule schedule)
{
    pairs->schedule = schedule;
    pairs->runs[SIDE_BASE] = arena_array(arena, struct run, SUBMISSION_MAX_RUNS);
    pairs->runs[SIDE_HEAD] = arena_array(arena, struct run, SUBMISSION_MAX_RUNS);
}

bool session_add_pair(struct session *session, struct pairs *pairs, const struct run *base,
                      const struct run *head, struct error *err)
{
    if (!own_code_check(session->arena, &session->request, base, head, &session->loaded, err))
        return false;
    size_t index = pairs->count++;
    pairs->seconds[index] = clock_seconds() - session->pair_started;
    for (enum side_name side = SIDE_BASE; side <= SIDE_HEAD; side++) {
        struct run *run = &pairs->runs[side][index];
        *run = side == SIDE_BASE ? *base : *head;
        run->schedule = pairs->schedule;
        run->side = side;
        run->pair = pairs->count;
    }
    return true;
}

double pairs_seconds_each(const struct pairs *pairs)
{
    return sample_mean(pairs->seconds, pairs->count);
}

void session_open(struct session *session, struct arena *arena, const struct ab_request *request)
{
    *session = (struct session){
        .arena = arena,
        .request = *request,
        .started = clock_seconds(),
        .frozen = request->freeze == AB_FREEZE_ALWAYS,
        .parked_cpu_share = NAN,
    };
    if (request->max_time_s == 0)
        session->request.max_time_s = AB_DEFAULT_MAX_TIME_S;
    if (request->limit_s == 0)
        session->request.limit_s = INFINITY;
    session_set_deadline(session, request->pairs || request->exhaustive ? INFINITY
                                                                        : session->request.limit_s);
    if (request->seed == 0)
        session->request.seed = 1 + randombytes_uniform(AB_MAX_SEED);

    pairs_open(&session->solo, arena, SCHEDULE_INTERLEAVED);
    pairs_open(&session->lockstep, arena, SCHEDULE_LOCKSTEP);
    caveats_append(arena, &session->caveats, request->caveats.items, request->caveats.count);
}

void session_set_deadline(struct session *session, double seconds)
{
    session->deadline = session->started + (1 + GRACE_SHARE) * seconds + GRACE_S;
}

const struct pairs *session_chosen(const struct session *session)
{
    bool interleaves = session->request.schedule == AB_INTERLEAVED || session->fallback;
    return interleaves ? &session->solo : &session->lockstep;
}

struct order session_begin_pair(struct session *session, const struct pairs *pairs)
{
    session->pair_started = clock_seconds();
    const struct ab_request *request = &session->request;
    bool solo = pairs == &session->solo && request->schedule != AB_INTERLEAVED &&
                !session->checked && !session->fallback;
    const char *name = solo ? "solo" : schedule_names[pairs->schedule];
    if (request->progress && pairs->count < request->pairs && !solo)
        request->progress("%s pair %zu of %zu", name, pairs->count + 1, request->pairs);
    else if (request->progress)
        request->progress("%s pair %zu · %.0f s of at most %.0f", name, pairs->count + 1,
                          clock_seconds() - session->started, request->max_time_s);

    size_t layouts = MAX(request->base.workload_count, request->head.workload_count);
    return order_of_pair(request->seed, pairs->count, layouts);
}

const struct workload *session_workload(const struct session *session, enum side_name side,
                                        struct order order)
{
    const struct ab_side *of = side == SIDE_BASE ? &session->request.base : &session->request.head;
    return &of->workloads[order.layout % of->workload_count];
}

static double seconds_after_first_frame(const struct run *run)
{
    double sum_ns = 0;
    for (size_t frame = 1; frame < run->frame_count; frame++)
        sum_ns += (double)run->frame_ns[frame];
    return sum_ns / 1e9;
}

struct solo_run {
    double deadline, started, ended;
    size_t peak_memory_bytes;
};

static void watch_solo(struct measurement *measurement, void *context)
{
    struct solo_run *solo = context;
    solo->started = clock_seconds();
    measurement->deadline = fmin(measurement->deadline, solo->deadline);
    process_wait(measurement->process, measurement->deadline);
    solo->ended = clock_seconds();
    solo->peak_memory_bytes =
        process_outcome(&measurement->arena, measurement->process).peak_memory_bytes;
}

static bool run_solo(struct session *session, enum side_name side, struct order order,
                     struct run *run, struct error *err)
{
    struct solo_run solo = { .deadline = session->deadline };
    struct workload workload = *session_workload(session, side, order);
    inject_change(session->arena, &workload.launch, "FRAMEGATE_DELAYS=1");
    double learning_s = 0;
    if (!measure_watched(session->arena, &workload,
                         (struct watcher){ watch_solo, &solo, &learning_s }, run, err))
        return !interrupt_pending() && fail_within(err, "%s", side_names[side]);

    /* Later pairs will not need the runs that were not kept, and the time allowed is for pairs. */
    session->pair_started += learning_s;
    session->started += learning_s;
    session->learning_s += learning_s;
    session->deadline += learning_s;

    double start_s = solo.ended - solo.started - seconds_after_first_frame(run);
    session->longest_start_s = fmax(session->longest_start_s, start_s);
    session->peak_memory_bytes[side] =
        MAX(session->peak_memory_bytes[side], solo.peak_memory_bytes);
    return true;
}

bool session_add_solo_pair(struct session *session, struct error *err)
{
    struct order order = session_begin_pair(session, &session->solo);
    enum side_name first = order.starts_first;
    enum side_name second = side_opposite(first);

    struct run runs[SIDE_COUNT];
    if (!run_solo(session, first, order, &runs[first], err) ||
        !run_solo(session, second, order, &runs[second], err))
        return false;
    return session_add_pair(session, &session->solo, &runs[SIDE_BASE], &runs[SIDE_HEAD], err);
}

static struct side side_of(const struct ab_side *side, const struct run *runs, size_t count)
{
    return (struct side){
        .runs = runs,
        .run_count = count,
        .commit = side->commit,
        .benchmark_version = side->benchmark_version,
    };
}

bool runs_are_long(const struct run *run)
{
    return 2 * compare_run_ms(run) >= LONG_PAIR_MS;
}

const struct noise_record *session_remembered(const struct session *session)
{
    const struct ab_request *request = &session->request;
    bool has_layouts = request->base.workload_count > 1 || request->head.workload_count > 1;
    return has_layouts || !session->solo.count || !runs_are_long(session->solo.runs[SIDE_BASE])
               ? NULL
               : noise_of_run(&request->noise, session->solo.runs[SIDE_BASE]);
}

/* No pair is believed early while lockstep is still under suspicion. */
static const struct noise *noise_of(const struct session *session, const struct pairs *pairs)
{
    const struct noise_record *remembered = session_remembered(session);
    bool applies = remembered && pairs == &session->lockstep && session->checked &&
                   remembered->frozen == session->frozen;
    return applies ? &session->request.noise : NULL;
}

struct comparison_input session_input(const struct session *session, const struct pairs *pairs)
{
    const struct ab_request *request = &session->request;
    size_t count = request->pairs ? MIN(request->pairs, pairs->count) : pairs->count;
    return (struct comparison_input){
        .benchmark = request->benchmark,
        .variant = request->variant,
        .base = side_of(&request->base, pairs->runs[SIDE_BASE], count),
        .head = side_of(&request->head, pairs->runs[SIDE_HEAD], count),
        .schedule = pairs->schedule,
        .policy = request->policy,
        .solo = request->solo,
        .solo_count = request->solo_count,
        .sequential = !request->pairs && request->precision_pct == 0,
        .noise = noise_of(session, pairs),
        .base_alone = session->solo.runs[SIDE_BASE],
        .head_alone = session->solo.runs[SIDE_HEAD],
        .alone_count = session->solo.count,
        .min_pairs = request->min_pairs,
        .two_sided = request->precision_pct > 0,
        .ran_own_code =
            count && pairs->runs[SIDE_BASE]->program.path && pairs->runs[SIDE_HEAD]->program.path,
        .caveats = session->caveats,
    };
}
