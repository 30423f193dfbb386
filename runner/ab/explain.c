/* Pairs under the sampler, after the verdict. They are run as the verdict's pairs were. */
#include "runner/ab/ab.h"

#include "core/base/text.h"
#include "core/run/gpu.h"
#include "runner/ab/order.h"
#include "runner/measure/lockstep.h"
#include "runner/os/code.h"
#include "runner/os/system.h"
#include "runner/sample/edits.h"

#include <math.h>
#include <string.h>

#define TIME_S 27 /* with the time to judge them, under half a minute */
#define FEWEST_PAIRS 2
#define FEWEST_PAIRS_TO_STOP 4
#define MOST_PAIRS 60
#define LEAST_SAMPLES 20   /* of a pair, for more of them to be of any use */
#define SLOWDOWN_ALLOWED 3 /* of a sampled pair, before it is taken to hang */

/* A function's change is named from this share of the threshold. Moving code makes smaller ones. */
#define LEAST_SHARE_OF_THRESHOLD 0.25

const char *const ab_explain_names[AB_EXPLAIN_COUNT] = {
    [AB_EXPLAIN_AUTO] = "auto",
    [AB_EXPLAIN_ALWAYS] = "always",
    [AB_EXPLAIN_NEVER] = "never",
};

struct sampled_pairs {
    struct arena *arena;
    const struct ab_request *request;
    const struct comparison *comparison; /* of the frames that are sampled */
    const struct ab_outcome *outcome;
    struct sampling sampling;
    const char *tops[SIDE_COUNT];
    double started, deadline; /* on clock_seconds; the second is for a run that hangs */
    struct run base[MOST_PAIRS], head[MOST_PAIRS];
    size_t count;
    struct source_edits edits;
    struct edited_files edited;
};

static const struct ab_side *side_named(const struct ab_request *request, enum side_name side)
{
    return side == SIDE_BASE ? &request->base : &request->head;
}

static struct workload sampled(const struct sampled_pairs *pairs, enum side_name name,
                               struct order order)
{
    const struct ab_side *side = side_named(pairs->request, name);
    struct workload workload = side->workloads[order.layout % side->workload_count];
    workload.sampling = pairs->sampling;
    workload.sampling.top = pairs->tops[name];
    return workload;
}

static bool run_solo(const struct sampled_pairs *pairs, struct workload workload, struct run *run,
                     struct error *err)
{
    workload.timeout_s = fmin(workload.timeout_s, fmax(pairs->deadline - clock_seconds(), 0.01));
    return measure_once(pairs->arena, &workload, run, err);
}

static bool add_pair(struct sampled_pairs *pairs, struct error *err)
{
    const struct ab_request *request = pairs->request;
    const struct comparison_input *judged = &pairs->outcome->input;
    struct order order =
        order_of_pair(pairs->outcome->seed, pairs->count,
                      MAX(request->base.workload_count, request->head.workload_count));
    const struct workload base = sampled(pairs, SIDE_BASE, order);
    const struct workload head = sampled(pairs, SIDE_HEAD, order);
    struct run *base_run = &pairs->base[pairs->count], *head_run = &pairs->head[pairs->count];
    if (judged->schedule != SCHEDULE_LOCKSTEP)
        return order.starts_first == SIDE_HEAD
                   ? run_solo(pairs, head, head_run, err) && run_solo(pairs, base, base_run, err)
                   : run_solo(pairs, base, base_run, err) && run_solo(pairs, head, head_run, err);

    const struct lockstep_options options = {
        .starts_first = order.starts_first,
        .goes_first = order.goes_first,
        .turns = judged->head.runs[pairs->count % judged->head.run_count].turns,
        .freeze = pairs->outcome->frozen,
        .deadline = pairs->deadline,
    };
    struct lockstep_pair pair;
    if (!lockstep_run(pairs->arena, &base, &head, &options, &pair, err))
        return false;
    *base_run = pair.base.run;
    *head_run = pair.head.run;
    return true;
}

/* Only the variants in a table of builds are both exhaustively measured and explained. */
static bool compares_variants(const struct ab_request *request)
{
    return request->exhaustive;
}

static bool only_builds_differ(const struct sampled_pairs *pairs)
{
    for (size_t i = 0; i < pairs->edits.count; i++)
        if (pairs->edits.files[i].line_count > 0)
            return false;
    return compares_variants(pairs->request) ||
           comparison_is_built_differently(&pairs->outcome->comparison);
}

static struct explanation judge(struct arena *arena, struct sampled_pairs *pairs)
{
    const struct comparison *comparison = pairs->comparison;
    const struct explain_input input = {
        .base = pairs->base,
        .head = pairs->head,
        .pairs = pairs->count,
        .files = pairs->edits.files,
        .file_count = pairs->edits.count,
        .least_ms =
            LEAST_SHARE_OF_THRESHOLD * comparison->threshold_pct / 100 * comparison->frame.base_ms,
        .inlining_differs = only_builds_differ(pairs),
    };
    return explanation_make(arena, &input);
}

/* Once one function has surely gained half of what the frame did, more pairs would name it again.
 */
static bool is_settled(struct sampled_pairs *pairs)
{
    if (pairs->count % 2)
        return false;
    struct arena scratch = { 0 };
    struct explanation so_far = judge(&scratch, pairs);
    const struct function_change *suspect = explanation_suspect(&so_far);
    const struct frame_change *frame = &pairs->comparison->frame;
    bool settled = pairs->count >= FEWEST_PAIRS_TO_STOP && suspect &&
                   pairs->outcome->comparison.decision.verdict == VERDICT_REGRESSION &&
                   suspect->low_ms >= fmax(frame->head_ms - frame->base_ms, suspect->change_ms) / 2;
    arena_free(&scratch);
    return settled || so_far.samples < LEAST_SAMPLES * pairs->count;
}

static bool sample(struct sampled_pairs *pairs, double time_s, struct error *err)
{
    for (double pair_s = 0; pairs->count < MOST_PAIRS;) {
        double before = clock_seconds();
        if (pairs->count >= FEWEST_PAIRS && before + pair_s > pairs->started + time_s)
            break;
        if (pairs->request->progress)
            pairs->request->progress("sampling pair %zu, to find the functions", pairs->count + 1);
        if (!add_pair(pairs, err))
            return false;
        edits_find(pairs->arena, pairs->base[pairs->count].profile,
                   pairs->head[pairs->count].profile, pairs->tops[SIDE_BASE], &pairs->edits);
        pairs->count++;
        if (is_settled(pairs))
            break;
        pair_s = clock_seconds() - before;
    }
    return true;
}

static bool time_rose(const struct comparison *comparison)
{
    const char *blamed = comparison->decision.culprit.block.thread;
    if (blamed && role_is_gpu(blamed)) /* samples of the CPU would show only the driver */
        return false;
    for (enum metric_name name = 0; name < METRIC_COUNT; name++)
        if (name != METRIC_CPU && name != METRIC_THREADS &&
            comparison->metrics[name].movement == MOVEMENT_ROSE)
            return true;
    return comparison->decision.culprit.block.path != NULL;
}

/* The mean over a side's frames of the time in which their thread had no core. */
static double mean_delay_ms(const struct side *side)
{
    double delay_ns = 0, frames = 0;
    for (const struct run *run = side->runs; run < side->runs + side->run_count; run++) {
        for (size_t frame = 1; run->delay_ns && frame < run->frame_count; frame++)
            delay_ns += (double)run->delay_ns[frame];
        frames += (double)run->frame_count - 1;
    }
    return delay_ns / NS_PER_MS / fmax(frames, 1);
}

/* Whether process CPU time clearly rose by less than half as much as the frame did. On a busy
 * machine more work also meets more delays, which are no waits of the program's. */
static bool only_waits_more(const struct ab_outcome *outcome)
{
    const struct comparison *comparison = &outcome->comparison;
    const struct frame_change *frame = &comparison->frame;
    const struct metric *cpu = &comparison->metrics[METRIC_CPU];
    double delayed_ms = mean_delay_ms(&outcome->input.head) - mean_delay_ms(&outcome->input.base);
    return cpu->measured && cpu->percent.high / 100 * comparison->base.frame.cpu_ms <
                                (frame->head_ms - frame->base_ms - fmax(delayed_ms, 0)) / 2;
}

/* In percent of the CPU time of the verdict's runs, which the sampler did not slow. */
static double sampled_pct(const struct run *runs, size_t count, double cpu_ms)
{
    double ms = 0;
    for (const struct run *run = runs; run < runs + count; run++)
        for (size_t i = 0; i < run->profile->stack_count; i++)
            ms += run->profile->stacks[i].ms / (double)count;
    return fmin(100 * ms / cpu_ms, 100);
}

/* For a regression that no function holds half of. */
static void add_clues(const struct sampled_pairs *pairs, struct words *notes)
{
    struct arena *arena = pairs->arena;
    double base_mib = (double)pairs->outcome->base_solo->peak_memory_bytes / (1 << 20);
    double head_mib = (double)pairs->outcome->head_solo->peak_memory_bytes / (1 << 20);
    if (base_mib > 0 && head_mib > 0)
        words_add(arena, notes,
                  arena_printf(arena, "Peak memory is %.0f MiB in base and %.0f MiB in head.",
                               base_mib, head_mib));

    double base_ms = pairs->comparison->base.frame.cpu_ms;
    double head_ms = pairs->comparison->head.frame.cpu_ms;
    if (base_ms > 0 && head_ms > 0)
        words_add(arena, notes,
                  arena_printf(arena,
                               "About %.0f%% of base's CPU time and %.0f%% of head's was not "
                               "sampled, such as time in the kernel.",
                               100 - sampled_pct(pairs->base, pairs->count, base_ms),
                               100 - sampled_pct(pairs->head, pairs->count, head_ms)));
}

static const char *note_on(const struct sampled_pairs *pairs, const struct explanation *explanation)
{
    struct arena *arena = pairs->arena;
    struct words notes = { 0 };
    const struct function_change *suspect = explanation_suspect(explanation);
    const struct frame_change *frame = &pairs->comparison->frame;
    if (pairs->outcome->comparison.decision.verdict == VERDICT_REGRESSION &&
        !compares_variants(pairs->request)) {
        if (pairs->edited.has_source &&
            (!suspect || !suspect->edit.line || pairs->edited.names.count > 1))
            words_add(
                arena, &notes,
                arena_printf(arena, "Head edits %s.", edited_files_text(arena, &pairs->edited)));
        if (!suspect || suspect->high_ms < (frame->head_ms - frame->base_ms) / 2)
            add_clues(pairs, &notes);
    }
    if (suspect && !suspect->file)
        words_add(arena, &notes,
                  "For lines, build with -g or /Zi, and keep the debug information.");
    if (text_equal(explanation->clock, "timer"))
        words_add(arena, &notes,
                  "perf_event_open is not allowed here, so coarser timers were used.");
    return notes.count ? text_join(arena, notes, " ") : NULL;
}

static double cpu_seconds(const struct run *run)
{
    double sum_ns = 0;
    for (size_t frame = 0; frame < run->frame_count; frame++)
        sum_ns += (double)(run->cpu_ns ? run->cpu_ns : run->frame_ns)[frame];
    return sum_ns / 1e9;
}

/* `limit_s` is the time that is left, even for the fewest pairs. */
static struct explanation explain(struct sampled_pairs *pairs, double limit_s)
{
    struct arena *arena = pairs->arena;
    const struct comparison *comparison = pairs->comparison;
    const struct ab_outcome *outcome = pairs->outcome;
    double fewest_s = FEWEST_PAIRS * outcome->pair_s;
    if (fewest_s > limit_s)
        return (struct explanation){ .note = "--max-time left no time to sample functions." };

    size_t first_frame = comparison->first_frame + comparison->warmup_frames;
    pairs->deadline = pairs->started + fmin(limit_s, TIME_S + SLOWDOWN_ALLOWED * fewest_s);
    pairs->sampling = (struct sampling){
        .period_ns = samples_period_ns(
            fmax(cpu_seconds(outcome->base_solo), cpu_seconds(outcome->head_solo))),
        .first_frame = first_frame,
        .end_frame = comparison->section ? first_frame + comparison->measured_frames
                                         : comparison->shared_frames,
    };
    for (enum side_name name = SIDE_BASE; name <= SIDE_HEAD; name++) {
        const struct ab_side *side = side_named(pairs->request, name);
        pairs->tops[name] = edits_top(arena, side->workloads->launch.folder, side->checkout);
    }

    struct error why;
    if (!sample(pairs, fmin(TIME_S, limit_s), &why) && pairs->count < FEWEST_PAIRS)
        return (struct explanation){
            .note = arena_printf(arena, "Functions could not be sampled: %.*s",
                                 (int)strcspn(why.message, "\n"), why.message),
        };
    struct explanation explanation = judge(arena, pairs);
    explanation.note = note_on(pairs, &explanation);
    return explanation;
}

static void add_explanation(struct sampled_pairs *pairs, struct ab_outcome *outcome)
{
    const struct ab_request *request = pairs->request;
    struct error why;
    bool is_auto = request->explain == AB_EXPLAIN_AUTO;
    bool is_possible =
        code_check_system(&why) && (!request->head.workloads->capture ||
                                    fail(&why, ERR_USAGE, "sampling needs the probe or a hook"));
    if (is_auto && !is_possible)
        return;

    struct explanation explanation = { 0 };
    bool is_limited = request->limit_holds_sampling && request->limit_s > 0 && !request->pairs;
    if (!is_possible)
        explanation.note =
            arena_printf(pairs->arena, "Functions could not be sampled: %s.", why.message);
    else if (is_auto && only_waits_more(outcome))
        explanation.note = "Functions were not sampled, since head waits longer and does little "
                           "more work.";
    else
        explanation = explain(pairs, is_limited ? request->limit_s - outcome->elapsed_s : INFINITY);
    comparison_explain(&outcome->comparison, explanation);
    outcome->sampling_s = clock_seconds() - pairs->started;
}

static double weight_of(const struct comparison *section)
{
    return fabs(section->frame.head_ms - section->frame.base_ms) * (double)section->measured_frames;
}

/* One stretch of frames is sampled, which must hold no loading: the section that decided, or else
 * the one that changed most. */
static const struct comparison *part_to_sample(const struct comparison *whole)
{
    const struct comparison *part = comparison_deciding(whole);
    for (size_t i = 0; !whole->decision.section && i < whole->section_count; i++)
        if (i == 0 || weight_of(&whole->sections[i]) > weight_of(part))
            part = &whole->sections[i];
    return part;
}

void ab_explain(struct arena *arena, const struct ab_request *request, struct ab_outcome *outcome)
{
    struct comparison *comparison = &outcome->comparison;
    if (!comparison->compared)
        return;
    bool is_slower = comparison->decision.verdict == VERDICT_REGRESSION &&
                     time_rose(comparison_deciding(comparison));
    bool needs_cause = is_slower && !compares_variants(request);
    struct sampled_pairs *pairs = arena_new(arena, struct sampled_pairs);
    *pairs = (struct sampled_pairs){ arena, request, part_to_sample(comparison), outcome,
                                     .started = clock_seconds() };
    if (needs_cause)
        pairs->edited =
            edits_list(arena, request->head.checkout, request->base.commit, request->head.commit);
    if (request->explain == AB_EXPLAIN_ALWAYS || (request->explain == AB_EXPLAIN_AUTO && is_slower))
        add_explanation(pairs, outcome);
    if (needs_cause)
        decide_cause(arena, comparison, &pairs->edited);
}
