#include "core/comparison/analysis.h"

#include "core/base/text.h"
#include "core/comparison/block_times.h"
#include "core/run/path.h"
#include "core/stats/frames.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

/* Whether the gate, written `path` or `thread:path`, means the block after that many renames. */
static bool is_gate(const struct policy *policy, size_t renames, struct block_name block)
{
    struct arena scratch = { 0 };
    const char *prefix = arena_printf(&scratch, "%s:", block.thread);
    const char *gate = policy->gate;
    if (text_starts_with(gate, prefix) && !text_equal(gate, block.path))
        gate += strlen(prefix);
    bool same = text_equal(renames_apply(&scratch, policy->renames, renames, gate),
                           renames_apply(&scratch, policy->renames, renames, block.path));
    arena_free(&scratch);
    return same;
}

struct gated_block {
    struct block_name name; /* NULL if there is none */
    size_t index;
};

/* The first block of the gate's name or, if there is none, of a name that it was renamed from or
 * to. An outline has no blocks, so its side's summary is searched. */
static struct gated_block find_gate(const struct side *side, const struct run *run,
                                    const struct policy *policy)
{
    const struct summary *summary = run->block_count ? NULL : side->summary;
    const size_t renames[] = { 0, policy->rename_count };
    for (size_t pass = 0; pass < COUNT(renames); pass++) {
        for (size_t i = 0; i < (summary ? summary->block_count : run->block_count); i++) {
            struct block_name name =
                summary ? (struct block_name){ summary->blocks[i].thread, summary->blocks[i].path }
                        : (struct block_name){ run->blocks[i].thread, run->blocks[i].path };
            if (is_gate(policy, renames[pass], name))
                return (struct gated_block){ name, i };
        }
    }
    return (struct gated_block){ 0 };
}

static bool has_gate(const struct side *side, const struct policy *policy)
{
    for (size_t i = 0; i < side->run_count; i++)
        if (find_gate(side, &side->runs[i], policy).name.path)
            return true;
    return false;
}

bool analysis_has_gated_time(const struct analysis *analysis)
{
    const char *gate = analysis->policy->gate;
    return !gate || (has_gate(analysis->base.given, analysis->policy) &&
                     has_gate(analysis->head.given, analysis->policy));
}

/* In an outline, every frame gets the block's mean over the run. */
static const int64_t *gated_times(const struct analysis *analysis, const struct side *side,
                                  size_t number)
{
    const struct run *run = &side->runs[number];
    int64_t *times_ns = arena_array(analysis->arena, int64_t, run->frame_count);
    struct gated_block gate = find_gate(side, run, analysis->policy);
    size_t count = 0;
    if (gate.name.path && run->block_count == 0) {
        double ms = fmax(side->summary->blocks[gate.index].values[BLOCK_TOTAL_MS][number], 0);
        for (size_t frame = 0; frame < run->frame_count; frame++)
            times_ns[frame] = llround(ms * NS_PER_MS);
    } else if (gate.name.path) {
        struct arena scratch = { 0 };
        const struct cell *cells = block_cells(&scratch, &run->blocks[gate.index], &count);
        for (size_t i = 0; i < count; i++)
            times_ns[cells[i].frame] = cells[i].total_ns;
        arena_free(&scratch);
    }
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
            runs[i].frame_ns = gated_times(analysis, side, i);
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

/* Base alone says how long the warmup is, or head could have its slow frames cut. Loading is the
 * exception: the first frame is set apart if it stands out on either side. */
static size_t choose_warmup(const struct analysis *analysis, const struct run *gated_base,
                            const struct run *gated_head)
{
    const struct comparison_input *input = analysis->input;
    if (input->policy.warmup != WARMUP_AUTO)
        return input->policy.warmup;
    size_t warmup = own_warmup(analysis, &input->head, gated_head);
    if (input->base.run_count) {
        size_t of_base = own_warmup(analysis, &input->base, gated_base);
        warmup = MAX(of_base, MIN(warmup, 1));
    }
    return MIN(warmup, MIN(shortest_run(&input->base), shortest_run(&input->head)) - 1);
}

static struct timeline make_timeline(struct arena *arena, const double *ms, size_t count)
{
    double *excess = arena_array(arena, double, count);
    for (size_t frame = 0; frame < count; frame++)
        excess[frame] = frames_excess(ms, count, frame);
    return (struct timeline){ ms, excess, count };
}

/* Outlines have lost their blocks, but the stored summary has what they came to. */
static void borrow_blocks(struct summary *summary, const struct summary *stored)
{
    summary->blocks = stored->blocks;
    summary->block_count = stored->block_count;
    summary->counters = stored->counters;
    summary->counter_count = stored->counter_count;
}

static bool summarise_side(const struct analysis *analysis, struct analysed_side *side,
                           const struct run *gated, struct error *err)
{
    struct arena *arena = analysis->arena;
    size_t warmup = analysis->warmup, end = analysis->end;
    if (!summary_make(arena, side->runs, side->count, warmup, &side->whole, err))
        return false;
    side->summary = side->whole;
    if (end != SIZE_MAX &&
        !summary_make_until(arena, side->runs, side->count, warmup, end, &side->summary, err))
        return false;
    side->gated = side->summary;
    return !analysis->policy->gate ||
           summary_make_until(arena, gated, side->count, warmup, end, &side->gated, err);
}

static bool open_side(struct analysis *analysis, struct analysed_side *side,
                      const struct side *given, const struct run *gated, struct error *err)
{
    *side =
        (struct analysed_side){ .given = given, .runs = given->runs, .count = given->run_count };
    if (side->count == 0)
        return true;
    if (!summarise_side(analysis, side, gated, err))
        return false;

    side->block_frames = side->summary.runs;
    if (given->summary && side->summary.block_count + side->summary.counter_count == 0) {
        borrow_blocks(&side->whole, given->summary);
        borrow_blocks(&side->summary, given->summary);
        side->block_frames = given->summary->runs;
    }

    side->timelines = arena_array(analysis->arena, struct timeline, side->count);
    side->all_ms = arena_array(analysis->arena, const double *, side->count);
    for (size_t i = 0; i < side->count; i++) {
        side->all_ms[i] = run_frames_ms(analysis->arena, &gated[i]);
        double *ms = run_frames_ms(analysis->arena, &gated[i]);
        for (size_t frame = 0; analysis->discounts_delays && frame < gated[i].frame_count; frame++)
            ms[frame] = run_undelayed_ms(&side->runs[i], frame);
        side->timelines[i] =
            make_timeline(analysis->arena, ms + analysis->warmup,
                          MIN(gated[i].frame_count, analysis->end) - analysis->warmup);
    }
    if (analysis->discounts_delays)
        block_times_plan_removals(analysis->arena, side);
    return true;
}

int block_history_compare(const void *first, const void *second)
{
    const struct block_history *a = first, *b = second;
    return block_order(a->thread, a->path, b->thread, b->path);
}

const struct block_history *analysis_block_history(const struct analysis *analysis,
                                                   const char *thread, const char *path)
{
    const struct comparison_input *input = analysis->input;
    const struct block_history *found = NULL;
    const char *paths[] = { path, renames_apply(analysis->arena, input->policy.renames,
                                                input->policy.rename_count, path) };
    for (size_t i = 0; i < COUNT(paths) && !found && input->block_history_count; i++)
        found = bsearch(&(struct block_history){ .thread = thread, .path = paths[i] },
                        input->block_histories, input->block_history_count, sizeof *found,
                        block_history_compare);
    return found;
}

void analysis_use_history_of(struct analysis *analysis, const struct block_history *block)
{
    const struct comparison_input *input = analysis->input;
    struct frame_figures *history =
        arena_array(analysis->arena, struct frame_figures, input->history_count);
    analysis->history = history;
    analysis->history_count = 0;
    for (size_t job = 0; block && job < input->history_count; job++) {
        if (!isgreater(block->total_ms[job], 0))
            continue;
        struct frame_figures *figures = &history[analysis->history_count++];
        *figures = input->history[job];
        figures->mean_ms = figures->median_ms = block->total_ms[job];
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
    if (gate && !has_gate(base, analysis->policy) && !has_gate(head, analysis->policy))
        return fail(err, ERR_INPUT,
                    "there is no block \"%.200s\" to gate; `framegate show` lists them", gate);
    return true;
}

bool analysis_open(struct analysis *analysis, struct arena *arena,
                   const struct comparison_input *input, struct caveats *caveats, struct error *err)
{
    *analysis = (struct analysis){
        .arena = arena,
        .input = input,
        .policy = &input->policy,
        .schedule = input->schedule,
        .threshold_pct = fmax(input->policy.threshold_pct, input->policy.accepted.up_to_pct),
        .history = input->history,
        .history_count = input->history_count,
        .caveats = caveats,
    };
    share_risks(analysis);
    if (!check_sides(analysis, err))
        return false;

    const struct side *first = input->base.run_count ? &input->base : &input->head;
    struct block_name gate = { 0 };
    if (input->policy.gate)
        gate = find_gate(first, first->runs, &input->policy).name;
    if (gate.path)
        analysis_use_history_of(analysis, analysis_block_history(analysis, gate.thread, gate.path));

    const struct run *base = gated_runs(analysis, &input->base);
    const struct run *head = gated_runs(analysis, &input->head);
    analysis->warmup = choose_warmup(analysis, base, head);
    analysis->end = analysis_shared_end(analysis);
    if (analysis->end <= analysis->warmup) /* the summary will say which run is too short */
        analysis->end = SIZE_MAX;
    analysis->discounts_delays = analysis_can_discount_delays(analysis);
    return (open_side(analysis, &analysis->base, &input->base, base, err) ||
            fail_within(err, "base")) &&
           (open_side(analysis, &analysis->head, &input->head, head, err) ||
            fail_within(err, "head"));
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
