#include "core/verdict/trial.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/stats/frames.h"
#include "core/verdict/aliases.h"

#include <math.h>

/* A clean job fails at most once in a hundred, and a regression of exactly the threshold's size
 * passes at most once in twenty. */
#define JOB_FAIL_RISK 0.01
#define PASS_RISK 0.05

/* Typical frames, mean frame time and hitches. A policy's rules together count as one more. */
#define GATED_METRICS 3

/* Each look has about twice the pairs of the last but one, so few looks cover any time limit. */
static const size_t looks[] = { 6, 8, 10, 14, 20, 28, 40, 56, 80, 112, 160, SUBMISSION_MAX_RUNS };

size_t verdict_next_look(size_t pairs)
{
    for (size_t i = 0; i < COUNT(looks); i++)
        if (looks[i] > pairs)
            return looks[i];
    return 0;
}

/* Risks add up, whatever the tests have in common, so each gets an equal share. */
static void share_risks(struct trial *trial)
{
    double look_count = trial->input->sequential ? COUNT(looks) + 1 : 1;
    double metrics = GATED_METRICS + (trial->policy->rule_count > 0);
    double tests = metrics * look_count * (double)trial->policy->job_benchmarks;
    trial->fail_risk = JOB_FAIL_RISK / tests;
    trial->pass_risk = PASS_RISK / look_count;
    if (trial->input->two_sided)
        trial->fail_risk = trial->pass_risk /= 2 * (double)trial->policy->job_benchmarks;
}

/* `path` on the first thread that has it, or `thread:path`. */
static const struct block *find_gate(const struct run *run, const char *gate)
{
    for (size_t i = 0; i < run->block_count; i++)
        if (text_equal(run->blocks[i].path, gate))
            return &run->blocks[i];

    struct arena scratch = { 0 };
    const struct block *found = NULL;
    for (const char *colon = gate; *colon && !found; colon++)
        if (*colon == ':')
            found =
                run_find_block(run, arena_copy(&scratch, gate, (size_t)(colon - gate)), colon + 1);
    arena_free(&scratch);
    return found;
}

static bool has_gate(const struct side *side, const char *gate)
{
    for (size_t i = 0; i < side->run_count; i++)
        if (find_gate(&side->runs[i], gate))
            return true;
    return false;
}

bool trial_has_gated_time(const struct trial *trial)
{
    const char *gate = trial->policy->gate;
    return !gate || (has_gate(trial->base.side, gate) && has_gate(trial->head.side, gate));
}

static const int64_t *block_times(struct arena *arena, const struct run *run,
                                  const struct block *block)
{
    struct arena scratch = { 0 };
    int64_t *times_ns = arena_array(arena, int64_t, run->frame_count);
    size_t count = 0;
    const struct cell *cells = block ? block_cells(&scratch, block, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        times_ns[cells[i].frame] = cells[i].total_ns;
    arena_free(&scratch);
    return times_ns;
}

/* Outlines whose frame times are the gated times. */
static struct run *gated_runs(struct trial *trial, const struct side *side)
{
    const char *gate = trial->policy->gate;
    struct run *runs = arena_array(trial->arena, struct run, side->run_count);
    for (size_t i = 0; i < side->run_count; i++) {
        const struct run *run = &side->runs[i];
        runs[i] = run_outline(run);
        if (gate)
            runs[i].frame_ns = block_times(trial->arena, run, find_gate(run, gate));
    }
    return runs;
}

static size_t shortest_run(const struct side *side)
{
    size_t shortest = SIZE_MAX;
    for (size_t i = 0; i < side->run_count; i++)
        shortest = MIN(shortest, side->runs[i].frame_count);
    return shortest;
}

static size_t own_warmup(const struct trial *trial, const struct side *side,
                         const struct run *gated)
{
    if (side->summary && !trial->policy->gate)
        return side->summary->warmup_frames;
    return summary_detect_warmup(gated, side->run_count);
}

static struct timeline make_timeline(struct arena *arena, const struct run *run, size_t warmup)
{
    size_t count = run->frame_count - warmup;
    const double *ms = run_frames_ms(arena, run) + warmup;
    double *excess = arena_array(arena, double, count);
    for (size_t frame = 0; frame < count; frame++)
        excess[frame] = frames_excess(ms, count, frame);
    return (struct timeline){ ms, excess, count };
}

static bool open_party(struct trial *trial, struct party *party, const struct side *side,
                       const struct run *gated, struct error *err)
{
    *party = (struct party){ .side = side, .runs = side->runs, .count = side->run_count };
    if (party->count == 0)
        return true;
    if (!summary_make(trial->arena, side->runs, party->count, trial->warmup, &party->summary, err))
        return false;

    party->gated = party->summary;
    if (trial->policy->gate &&
        !summary_make(trial->arena, gated, party->count, trial->warmup, &party->gated, err))
        return false;

    /* Outlines have lost their blocks, but the stored summary has what they came to. */
    if (side->summary && party->summary.block_count + party->summary.counter_count == 0) {
        party->summary.blocks = side->summary->blocks;
        party->summary.block_count = side->summary->block_count;
        party->summary.counters = side->summary->counters;
        party->summary.counter_count = side->summary->counter_count;
    }

    party->timelines = arena_array(trial->arena, struct timeline, party->count);
    for (size_t i = 0; i < party->count; i++)
        party->timelines[i] = make_timeline(trial->arena, &gated[i], trial->warmup);
    return true;
}

static bool check_sides(const struct trial *trial, struct error *err)
{
    const struct side *base = &trial->input->base;
    const struct side *head = &trial->input->head;
    const char *gate = trial->policy->gate;
    if (head->run_count == 0)
        return fail(err, ERR_INPUT, "head has no runs");
    if (trial_is_paired(trial) && base->run_count && base->run_count != head->run_count)
        return fail(err, ERR_INPUT, "paired runs must match, but base has %zu and head has %zu",
                    base->run_count, head->run_count);
    if (gate && !has_gate(base, gate) && !has_gate(head, gate))
        return fail(err, ERR_INPUT,
                    "there is no block \"%.200s\" to gate; `framegate show` lists them", gate);
    return true;
}

static void check_frames_meet(struct trial *trial)
{
    const struct run *first = trial->head.runs;
    for (size_t i = 0; i < trial->base.count && trial->schedule == SCHEDULE_LOCKSTEP; i++) {
        if (trial->base.runs[i].frame_count == first->frame_count &&
            trial->head.runs[i].frame_count == first->frame_count)
            continue;
        trial->schedule = SCHEDULE_INTERLEAVED;
        trial_caveat(trial, "frame_counts_differ",
                     "The runs have different numbers of frames, so whole runs were compared.");
    }
}

bool trial_open(struct trial *trial, struct arena *arena, const struct comparison_input *input,
                struct error *err)
{
    input = aliases_apply(arena, input);
    *trial = (struct trial){
        .arena = arena,
        .input = input,
        .policy = &input->policy,
        .schedule = input->schedule,
        .warmup = input->policy.warmup,
    };
    share_risks(trial);
    if (!check_sides(trial, err))
        return false;

    const struct run *base = gated_runs(trial, &input->base);
    const struct run *head = gated_runs(trial, &input->head);
    if (trial->warmup == WARMUP_AUTO) {
        size_t base_warmup = own_warmup(trial, &input->base, base);
        size_t head_warmup = own_warmup(trial, &input->head, head);
        size_t shortest = MIN(shortest_run(&input->base), shortest_run(&input->head));
        trial->warmup = MIN(MAX(base_warmup, head_warmup), shortest - 1);
    }
    if (!open_party(trial, &trial->base, &input->base, base, err))
        return fail_within(err, "base");
    if (!open_party(trial, &trial->head, &input->head, head, err))
        return fail_within(err, "head");
    check_frames_meet(trial);
    return true;
}

const char *party_checksum(const struct party *party)
{
    for (size_t i = 1; i < party->count; i++)
        if (!text_equal(party->runs[i].checksum, party->runs[0].checksum))
            return NULL;
    return party->runs[0].checksum;
}

bool trial_is_paired(const struct trial *trial)
{
    return trial->schedule == SCHEDULE_LOCKSTEP || trial->schedule == SCHEDULE_INTERLEAVED;
}

struct estimate trial_difference(const struct trial *trial, const double *base, const double *head)
{
    size_t count = trial->head.count;
    if (!trial_is_paired(trial))
        return estimate_difference(base, trial->base.count, head, count);

    struct arena scratch = { 0 };
    double *differences = arena_array(&scratch, double, count);
    for (size_t i = 0; i < count; i++)
        differences[i] = head[i] - base[i];
    struct estimate estimate = estimate_mean(differences, trial->weights, count);
    arena_free(&scratch);
    return estimate;
}

/* The runs of one job share that job's noise, so their own spread says too little. It still shows
 * when one of these two jobs was rougher than the history. */
struct estimate trial_across_jobs(const struct trial *trial, struct estimate within_jobs,
                                  const double *history)
{
    if (trial->schedule != SCHEDULE_STORED)
        return within_jobs;
    if (trial->input->history_count < MIN_HISTORY)
        return (struct estimate){ within_jobs.value, NAN, NAN };

    struct estimate noise = estimate_neighbour_noise(history, trial->input->history_count);
    return (struct estimate){ within_jobs.value, fmax(noise.error, within_jobs.error),
                              noise.freedom };
}

struct interval trial_interval(const struct trial *trial, struct estimate estimate,
                               double fail_risk)
{
    return (struct interval){
        .change = estimate.value,
        .low = estimate.value - estimate_margin(estimate, fail_risk),
        .high = estimate.value + estimate_margin(estimate, trial->pass_risk),
    };
}

double *trial_history_log_means(const struct trial *trial)
{
    return LOG_FIGURE(trial, trial->input->history, trial->input->history_count, mean_ms);
}

void trial_caveat(struct trial *trial, const char *code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(trial->arena, format, args);
    va_end(args);
    *arena_push(trial->arena, trial->caveats, trial->caveat_count) = (struct note){ code, message };
}

double log_time(double ms)
{
    return log(fmax(ms, 1 / NS_PER_MS));
}

double *log_times(struct arena *arena, const double *ms, size_t count)
{
    double *logs = arena_array(arena, double, count);
    for (size_t i = 0; i < count; i++)
        logs[i] = log_time(ms[i]);
    return logs;
}

struct interval interval_in_percent(struct interval log_ratio)
{
    return (struct interval){
        .change = 100 * expm1(log_ratio.change),
        .low = 100 * expm1(log_ratio.low),
        .high = 100 * expm1(log_ratio.high),
    };
}

void interval_to_json(json_t *object, struct interval percent)
{
    json_object_set_new(object, "change_pct", json_figure(percent.change));
    json_object_set_new(object, "low_pct", json_figure(percent.low));
    json_object_set_new(object, "high_pct", json_figure(percent.high));
}
