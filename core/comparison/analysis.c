#include "core/comparison/analysis.h"

#include "core/base/text.h"
#include "core/comparison/aliases.h"
#include "core/run/path.h"
#include "core/stats/frames.h"

#include <math.h>
#include <stdlib.h>

/* A clean job fails at most once in a hundred, and a regression of exactly the threshold's size
 * passes at most once in twenty. */
#define JOB_FAIL_RISK 0.01
#define PASS_RISK 0.05

/* Typical frames, mean frame time and hitches. A policy's rules together count as one more. */
#define GATED_METRICS 3

/* Each look has about twice the pairs of the last but one, so few looks cover any time limit. */
static const size_t looks[] = { 6, 8, 10, 14, 20, 28, 40, 56, 80, 112, 160, SUBMISSION_MAX_RUNS };

size_t compare_next_look(size_t pairs)
{
    for (size_t i = 0; i < COUNT(looks); i++)
        if (looks[i] > pairs)
            return looks[i];
    return 0;
}

/* Risks add up, whatever the tests have in common, so each gets an equal share. */
static void share_risks(struct analysis *analysis)
{
    double look_count = analysis->input->sequential ? COUNT(looks) + 1 : 1;
    double metrics = GATED_METRICS + (analysis->policy->rule_count > 0);
    double tests = metrics * look_count * (double)analysis->policy->job_benchmarks;
    analysis->fail_risk = JOB_FAIL_RISK / tests;
    analysis->pass_risk = PASS_RISK / look_count;
    if (analysis->input->two_sided)
        analysis->fail_risk = analysis->pass_risk /= 2 * (double)analysis->policy->job_benchmarks;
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

bool analysis_has_gated_time(const struct analysis *analysis)
{
    const char *gate = analysis->policy->gate;
    return !gate || (has_gate(analysis->base.given, gate) && has_gate(analysis->head.given, gate));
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

/* Copies of the runs with the gated block's time in place of the frame time. */
static struct run *gated_runs(struct analysis *analysis, const struct side *side)
{
    const char *gate = analysis->policy->gate;
    struct run *runs = arena_array(analysis->arena, struct run, side->run_count);
    for (size_t i = 0; i < side->run_count; i++) {
        const struct run *run = &side->runs[i];
        runs[i] = run_outline(run);
        if (gate)
            runs[i].frame_ns = block_times(analysis->arena, run, find_gate(run, gate));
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

static size_t own_warmup(const struct analysis *analysis, const struct side *side,
                         const struct run *gated)
{
    if (side->summary && !analysis->policy->gate)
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

static bool open_side(struct analysis *analysis, struct analysed_side *side,
                      const struct side *given, const struct run *gated, struct error *err)
{
    *side =
        (struct analysed_side){ .given = given, .runs = given->runs, .count = given->run_count };
    if (side->count == 0)
        return true;
    if (!summary_make(analysis->arena, given->runs, side->count, analysis->warmup, &side->summary,
                      err))
        return false;

    side->gated = side->summary;
    if (analysis->policy->gate &&
        !summary_make(analysis->arena, gated, side->count, analysis->warmup, &side->gated, err))
        return false;

    /* Outlines have lost their blocks, but the stored summary has what they came to. */
    if (given->summary && side->summary.block_count + side->summary.counter_count == 0) {
        side->summary.blocks = given->summary->blocks;
        side->summary.block_count = given->summary->block_count;
        side->summary.counters = given->summary->counters;
        side->summary.counter_count = given->summary->counter_count;
    }

    side->timelines = arena_array(analysis->arena, struct timeline, side->count);
    for (size_t i = 0; i < side->count; i++)
        side->timelines[i] = make_timeline(analysis->arena, &gated[i], analysis->warmup);
    return true;
}

int block_history_compare(const void *first, const void *second)
{
    const struct block_history *a = first, *b = second;
    return block_order(a->thread, a->path, b->thread, b->path);
}

void analysis_use_history_of(struct analysis *analysis, const char *thread, const char *path)
{
    const struct comparison_input *input = analysis->input;
    const struct block_history wanted = { thread, path, NULL };
    const struct block_history *found =
        input->block_history_count
            ? bsearch(&wanted, input->block_histories, input->block_history_count, sizeof wanted,
                      block_history_compare)
            : NULL;

    struct frame_figures *history =
        arena_array(analysis->arena, struct frame_figures, input->history_count);
    analysis->history = history;
    analysis->history_count = 0;
    for (size_t job = 0; found && job < input->history_count; job++) {
        if (!isgreater(found->total_ms[job], 0))
            continue;
        struct frame_figures *figures = &history[analysis->history_count++];
        *figures = input->history[job];
        figures->mean_ms = figures->median_ms = found->total_ms[job];
    }
}

static bool check_sides(const struct analysis *analysis, struct error *err)
{
    const struct side *base = &analysis->input->base;
    const struct side *head = &analysis->input->head;
    const char *gate = analysis->policy->gate;
    if (head->run_count == 0)
        return fail(err, ERR_INPUT, "head has no runs");
    if (schedule_is_paired(analysis->schedule) && base->run_count &&
        base->run_count != head->run_count)
        return fail(err, ERR_INPUT, "paired runs must match, but base has %zu and head has %zu",
                    base->run_count, head->run_count);
    if (gate && !has_gate(base, gate) && !has_gate(head, gate))
        return fail(err, ERR_INPUT,
                    "there is no block \"%.200s\" to gate; `framegate show` lists them", gate);
    return true;
}

static void check_frames_meet(struct analysis *analysis)
{
    const struct run *first = analysis->head.runs;
    for (size_t i = 0; i < analysis->base.count && analysis->schedule == SCHEDULE_LOCKSTEP; i++) {
        if (analysis->base.runs[i].frame_count == first->frame_count &&
            analysis->head.runs[i].frame_count == first->frame_count)
            continue;
        analysis->schedule = SCHEDULE_INTERLEAVED;
        caveats_add(analysis->arena, analysis->caveats, CAVEAT_FRAME_COUNTS_DIFFER,
                    "The runs have different numbers of frames, so whole runs were compared.");
    }
}

bool analysis_open(struct analysis *analysis, struct arena *arena,
                   const struct comparison_input *input, struct caveats *caveats, struct error *err)
{
    input = aliases_apply(arena, input);
    *analysis = (struct analysis){
        .arena = arena,
        .input = input,
        .policy = &input->policy,
        .schedule = input->schedule,
        .warmup = input->policy.warmup,
        .history = input->history,
        .history_count = input->history_count,
        .caveats = caveats,
    };
    share_risks(analysis);
    if (!check_sides(analysis, err))
        return false;

    const struct block *gate =
        input->policy.gate ? find_gate(input->head.runs, input->policy.gate) : NULL;
    if (gate)
        analysis_use_history_of(analysis, gate->thread, gate->path);

    const struct run *base = gated_runs(analysis, &input->base);
    const struct run *head = gated_runs(analysis, &input->head);
    if (analysis->warmup == WARMUP_AUTO) {
        size_t base_warmup = own_warmup(analysis, &input->base, base);
        size_t head_warmup = own_warmup(analysis, &input->head, head);
        size_t shortest = MIN(shortest_run(&input->base), shortest_run(&input->head));
        analysis->warmup = MIN(MAX(base_warmup, head_warmup), shortest - 1);
    }
    if (!open_side(analysis, &analysis->base, &input->base, base, err))
        return fail_within(err, "base");
    if (!open_side(analysis, &analysis->head, &input->head, head, err))
        return fail_within(err, "head");
    check_frames_meet(analysis);
    return true;
}

const char *side_checksum(const struct analysed_side *side)
{
    for (size_t i = 1; i < side->count; i++)
        if (!text_equal(side->runs[i].checksum, side->runs[0].checksum))
            return NULL;
    return side->runs[0].checksum;
}

struct estimate analysis_difference(const struct analysis *analysis, const double *base,
                                    const double *head)
{
    size_t count = analysis->head.count;
    if (!schedule_is_paired(analysis->schedule))
        return estimate_difference(base, analysis->base.count, head, count);

    struct arena scratch = { 0 };
    double *differences = arena_array(&scratch, double, count);
    for (size_t i = 0; i < count; i++)
        differences[i] = head[i] - base[i];
    struct estimate estimate = estimate_mean(differences, analysis->weights, count);
    arena_free(&scratch);
    return estimate;
}

/* The runs of one job share that job's noise, so their own spread says too little. It still shows
 * when one of these two jobs was rougher than the history. */
struct estimate analysis_across_jobs(const struct analysis *analysis, struct estimate within_jobs,
                                     const double *history)
{
    if (analysis->schedule != SCHEDULE_STORED)
        return within_jobs;
    if (analysis->history_count < MIN_HISTORY)
        return (struct estimate){ within_jobs.value, NAN, NAN };

    struct estimate noise = estimate_neighbour_noise(history, analysis->history_count);
    return (struct estimate){ within_jobs.value, fmax(noise.error, within_jobs.error),
                              noise.freedom };
}

struct interval analysis_interval(const struct analysis *analysis, struct estimate estimate,
                                  double fail_risk)
{
    return (struct interval){
        .change = estimate.value,
        .low = estimate.value - estimate_margin(estimate, fail_risk),
        .high = estimate.value + estimate_margin(estimate, analysis->pass_risk),
    };
}

double *analysis_history_log_means(const struct analysis *analysis)
{
    return log_figures(analysis->arena, analysis->history, analysis->history_count,
                       FIGURE(mean_ms));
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

double *log_figures(struct arena *arena, const struct frame_figures *figures, size_t count,
                    size_t figure)
{
    return log_times(arena, figures_column(arena, figures, count, figure), count);
}
