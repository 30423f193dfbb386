/* The order of a job's work. Variants may build over each other's files, so each is built and then
 * measured in all its benchmarks. */
#include "runner/ci/profiles.h"
#include "runner/ci/task.h"
#include "runner/cli/groups.h"

#include "core/base/text.h"
#include "runner/config/gate.h"
#include "runner/config/training.h"
#include "runner/config/workload.h"
#include "runner/os/system.h"
#include "runner/source/checkout.h"

/* One side's build of a variant, or why there is none. It is tried once. */
struct side_build {
    const struct config_variant *variant;
    const char *folder; /* NULL if it failed */
    struct built built;
    struct error why;
};

struct variant_builds {
    struct ci *ci;
    struct side_build head, base;
    struct config own; /* the file that gives the benchmarks' versions */

    /* The same with fresh profiles, if head has an earlier one and both can be trained; or NULL. */
    struct variant_builds *retrained;
};

static bool compares_with_base(const struct ci *ci)
{
    return !ci->revisions.history && !ci->first;
}

/* The risk of a false failure is shared by the whole gate, however much of it other jobs measure
 * or the change skips. */
static void count_comparisons(struct ci *ci)
{
    for (size_t i = 0; i < ci->gate.benchmark_count; i++) {
        const struct config_benchmark *benchmark = &ci->gate.benchmarks[i];
        size_t each = (size_t)compares_with_base(ci) + ci_compares_with_pin(ci, benchmark);
        ci->comparisons_in_gate += each * benchmark->variants.count;
        for (size_t variant = 0; variant < benchmark->variants.count; variant++)
            if (ci_measures(ci, benchmark, benchmark->variants.items[variant]))
                ci->comparisons_left += each + ci->revisions.history;
    }
}

static void put_option(struct buffer *command, struct arena *arena, const char *name,
                       const char *value)
{
    if (value)
        buffer_printf(command, " --%s %s", name, text_shell_word(arena, value));
}

/* For a checkout of the same branch, where the merge base is found again. */
static const char *reproduce_command(const struct ci *ci, const char *benchmark,
                                     const char *variant)
{
    struct arena *arena = ci->cli->arena;
    const struct revisions *revisions = &ci->revisions;
    bool found_again = ci->origin.git && revisions->base_reason != BASE_GIVEN;

    struct buffer command = { 0 };
    buffer_puts(&command, "framegate ci");
    put_option(&command, arena, "benchmark", benchmark);
    put_option(&command, arena, "variant", ci->gate.variant_count > 1 ? variant : NULL);
    put_option(&command, arena, "base", found_again ? NULL : revisions->base);
    put_option(&command, arena, "base-branch",
               found_again && !revisions->usual_base_branch ? revisions->base_branch : NULL);
    put_option(&command, arena, "base-dir",
               revisions->base ? NULL : ci->options.revisions.base_folder);
    return buffer_finish(&command, arena);
}

static struct ci_baseline baseline_of(const struct variant_builds *builds, const struct task *task,
                                      enum job_against against, const char *revision)
{
    const struct ci *ci = builds->ci;
    const char *benchmark = task->benchmark->name, *variant = task->variant->name;
    struct ci_baseline baseline = {
        .entry = { benchmark, variant, against, revision,
                   .reproduce = reproduce_command(ci, benchmark, variant) },
        .policy = task->benchmark->policy,
    };
    baseline.policy.job_benchmarks = MAX(ci->comparisons_in_gate, 1);
    baseline.policy.retrains = builds->base.variant->retrains && !builds->head.variant->retrains;
    baseline.policy.accepted = acceptances_find(&ci->acceptances, benchmark);
    cli_add_allowances(&baseline.policy.accepted, &ci->options.allowed);
    return baseline;
}

static bool prepare_side(struct task *task, const struct side_build *build, struct ab_side *side,
                         struct error *err)
{
    if (!build->folder) {
        *err = build->why;
        return false;
    }
    side->built = build->built.period;
    return config_workloads(task->arena, task->benchmark, build->variant, build->folder,
                            task->ci->origin.folder, &task->ci->machine, side, err);
}

static void build_revision(struct ci *ci, const struct origin *origin, const char *revision,
                           struct side_build *build)
{
    cli_lock_release(&ci->lock);
    if (origin_build(ci->cli->arena, origin, revision, build->variant, &build->built, &build->why))
        build->folder = build->built.folder;
}

/* With the overlay, a pull request could change its own base, and so hide what it did. */
static void build_base(struct ci *ci, struct side_build *base)
{
    struct origin as_committed = ci->origin;
    as_committed.overlay = NULL;
    build_revision(ci, &as_committed, ci->revisions.base, base);
}

/* Each comparison gets an equal share of what is left, so time that one does not need flows on.
 * Building and waiting for the lock are not counted. */
static bool run_both(struct task *task, struct ci_baseline *baseline, const char *folder,
                     const struct built *built, struct error *err)
{
    struct ci *ci = task->ci;
    if (!config_compare_inputs(task->arena, task->benchmark, folder,
                               task->head.workloads->launch.folder, &baseline->caveats, err) ||
        !cli_lock_take(ci->cli, &ci->lock, err))
        return false;

    double started = clock_seconds();
    bool ok = task_compare(task, baseline, ci->time_left_s / (double)ci->comparisons_left, err);
    ci->time_left_s -= clock_seconds() - started;
    if (!ok && err->kind == ERR_CONFLICT)
        built_distrust(built);
    return ok;
}

/* Whether the collector's baseline settled the matter, for better or worse. If it has none that
 * fits, or goes down in the middle of the job, the base is to be run. */
static bool try_stored(struct task *task, struct ci_baseline *baseline, bool *ok, struct error *err)
{
    struct ci *ci = task->ci;
    if (!ci->stored || task->retrains)
        return false;
    const char *unfit = NULL;
    *ok = cli_lock_take(ci->cli, &ci->lock, err) && task_check(task, baseline, &unfit, err);
    if (unfit)
        caveats_add(task->arena, &baseline->caveats, CAVEAT_NO_STORED_BASELINE,
                    "The base was run here, in place of its stored times. %s", unfit);
    bool went_down = !*ok && err->kind == ERR_UNAVAILABLE && ci->offline;
    if (went_down)
        ci_forgo_stored(ci);
    return !unfit && !went_down;
}

static bool compare_with_base(struct variant_builds *builds, struct task *task,
                              struct ci_baseline *baseline, struct error *err)
{
    struct ci *ci = builds->ci;
    struct side_build *base = &builds->base;
    baseline->side.commit = ci->revisions.base;
    if (ci->first)
        return cli_lock_take(ci->cli, &ci->lock, err) &&
               task_measure_head_only(task, baseline, err);
    bool ok;
    if (try_stored(task, baseline, &ok, err))
        return ok;
    baseline->entry.against = AGAINST_BASE;

    if (!base->folder && base->why.kind == ERR_NONE)
        build_base(ci, base);
    if (!prepare_side(task, base, &baseline->side, err))
        return fail_within(err, "the base");
    baseline->side.commit = ci->revisions.base;
    baseline->policy.retrains |= profile_is_replaced(
        builds->head.variant, &baseline->side.workloads->build, &task->head.workloads->build);
    return run_both(task, baseline, base->folder, &base->built, err);
}

static const char *pinned_commit(const struct ci *ci, const struct config_pin *pin,
                                 struct error *err)
{
    return ci->origin.git ? git_obtain(ci->origin.git, pin->revision, err) : pin->revision;
}

/* Rules judge one step, against the base. An accepted step may also go that far past the pin. */
static void apply_pin(struct task *task, struct ci_baseline *baseline)
{
    const struct config_pin *pin = &task->benchmark->pin;
    struct policy *policy = &baseline->policy;
    policy->threshold_pct = pin->threshold_pct;
    policy->rule_count = 0;
    policy->accepted.up_to_pct += pin->threshold_pct * (1 + policy->accepted.up_to_pct / 100);
    caveats_add(task->arena, &baseline->caveats, CAVEAT_PINNED_RELEASE,
                "The base here is the pinned release %s.", pin->revision);
}

static bool compare_with_release(struct task *task, struct ci_baseline *baseline, struct error *err)
{
    struct built built;
    bool ok = task_build_revision(task, baseline->side.commit, &built, &baseline->side, err) &&
              run_both(task, baseline, built.folder, &built, err);
    built_release(&built);
    return ok;
}

static bool compare_with_pin(struct variant_builds *builds, struct task *task,
                             struct ci_baseline *baseline, struct error *err)
{
    struct ci *ci = builds->ci;
    apply_pin(task, baseline);
    baseline->side.commit = pinned_commit(ci, &task->benchmark->pin, err);
    if (!baseline->side.commit)
        return false;
    bool ok;
    return try_stored(task, baseline, &ok, err) ? ok : compare_with_release(task, baseline, err);
}

static bool record_history(struct variant_builds *builds, struct task *task,
                           struct ci_baseline *baseline, struct error *err)
{
    struct ci *ci = builds->ci;
    const struct config_pin *pin = &task->benchmark->pin;
    const char *pinned = pin->revision ? pinned_commit(ci, pin, err) : NULL;
    return cli_lock_take(ci->cli, &ci->lock, err) &&
           task_record(task, &baseline->entry, pinned, err);
}

typedef bool step(struct variant_builds *builds, struct task *task, struct ci_baseline *baseline,
                  struct error *err);

/* A tree that holds another build's files is left alone, and its commit is built like the base. */
static void build_head(struct variant_builds *builds)
{
    struct ci *ci = builds->ci;
    struct side_build *head = &builds->head;
    struct arena *arena = ci->cli->arena;
    if (head->folder || head->why.kind != ERR_NONE)
        return;
    console_progress("building %s", head->variant->name);
    if (ci->options.backfills) {
        if (origin_variant(arena, &ci->origin, ci->revisions.commit, &ci->gate, head->variant->name,
                           &builds->own, &head->variant, &head->why))
            build_revision(ci, &ci->origin, ci->revisions.commit, head);
    } else if (head->variant->with) {
        cli_lock_release(&ci->lock);
        if (checkout_build_apart(arena, &ci->origin, &ci->head, head->variant, &head->built,
                                 &head->why))
            head->folder = head->built.folder;
    } else if (ci->options.no_build ||
               checkout_build(arena, &ci->origin, head->variant, &head->built, &head->why)) {
        head->folder = ci->origin.folder;
    } else if (head->why.kind == ERR_CONFLICT && ci->origin.git && !ci->revisions.dirty) {
        console_note(arena_printf(arena, "Head is built apart: %s.", head->why.message));
        struct origin by_git = ci->origin;
        by_git.fetch = NULL;
        by_git.overlay = NULL;
        build_revision(ci, &by_git, ci->revisions.commit, head);
    } else if (head->why.kind == ERR_CONFLICT) {
        checkout_advise(&head->why);
    }
}

static void attempt(struct variant_builds *builds, struct task *task, step *take,
                    struct ci_baseline baseline)
{
    struct ci *ci = builds->ci;
    struct error err;
    task->head_ready = task->head_ready || prepare_side(task, &builds->head, &task->head, &err);
    task->head.commit = ci->revisions.commit;
    if (interrupt_pending() || !task->head_ready || !take(builds, task, &baseline, &err)) {
        if (!interrupt_pending())
            job_add(ci->cli->arena, &ci->job, &baseline.entry, &err);
    }
}

/* As a clause; NULL if the entry stands. */
static const char *why_retrain(const struct variant_builds *builds, const struct job_entry *entry)
{
    if (builds->head.why.kind == ERR_MEASUREMENT || builds->base.why.kind == ERR_MEASUREMENT)
        return "a side did not build";
    if (!profiles_need_training(builds->head.variant, entry))
        return NULL;
    return arena_printf(builds->ci->cli->arena, "the frame time changed by %+.1f%%",
                        entry->comparison->frame.percent.change);
}

/* Where an earlier profile leaves a doubt, fresh ones decide in its place. */
static void settle(struct variant_builds *builds, struct task *task, step *take,
                   enum job_against against, const char *reference)
{
    struct ci *ci = builds->ci;
    struct job *job = &ci->job;
    size_t index = job->entry_count;
    attempt(builds, task, take, baseline_of(builds, task, against, reference));
    const char *why = builds->retrained && job->entry_count > index
                          ? why_retrain(builds, &job->entries[index])
                          : NULL;
    if (why) {
        struct task again = { ci, task->arena, task->benchmark, builds->retrained->base.variant,
                              .retrains = true };
        struct ci_baseline baseline = baseline_of(builds->retrained, &again, against, reference);
        caveats_add(task->arena, &baseline.caveats, CAVEAT_RETRAINED,
                    "Both sides were trained afresh, since with the earlier profile %s.", why);
        job->entry_count = index;
        build_head(builds->retrained);
        attempt(builds->retrained, &again, take, baseline);
    }
    if (!ci->first)
        ci->comparisons_left--;
}

static void measure_benchmark(struct variant_builds *builds,
                              const struct config_benchmark *benchmark)
{
    struct ci *ci = builds->ci;
    struct arena arena = { 0 };
    build_head(builds);
    struct config_benchmark versioned = *benchmark;
    versioned.version = config_version_in(&builds->own, benchmark);
    struct task task = { ci, &arena, &versioned, .variant = builds->base.variant };
    if (ci->forge.system != FORGE_NONE) /* a log shows no progress */
        console_note(arena_printf(&arena, "%s · %s", benchmark->name, task.variant->name));
    if (ci->revisions.history)
        settle(builds, &task, record_history, AGAINST_NOTHING, NULL);
    else
        settle(builds, &task, compare_with_base, ci->stored ? AGAINST_STORED : AGAINST_BASE,
               ci->revisions.base);
    if (ci_compares_with_pin(ci, benchmark))
        settle(builds, &task, compare_with_pin, AGAINST_PIN, benchmark->pin.revision);
    cli_lock_release(&ci->lock);
    arena_free(&arena);
}

static bool has_history(struct ci *ci, const struct config_benchmark *benchmark,
                        const struct config_variant *variant)
{
    struct reference_reply reply;
    struct error why;
    bool has = task_ask_history(&(struct task){ ci, .benchmark = benchmark, .variant = variant },
                                &reply, &why) &&
               (ci_adjusts(ci) ? reply.adjusted : reply.measured);
    ci->comparisons_left -= has;
    return has;
}

static struct variant_builds builds_of(struct ci *ci, const struct profiled_sides *sides)
{
    return (struct variant_builds){
        .ci = ci,
        .head = { .variant = &sides->head },
        .base = { .variant = &sides->base, .folder = ci->options.revisions.base_folder },
        .own = ci->gate,
    };
}

static void release(struct variant_builds *builds)
{
    built_release(&builds->base.built);
    built_release(&builds->head.built);
}

static void measure_variant(struct ci *ci, const struct config_variant *variant)
{
    struct arena *arena = ci->cli->arena;
    struct profiled_sides sides = { *variant,
                                    .head = ci->head.variants[variant - ci->gate.variants] };
    profiles_choose(ci, &sides);
    const struct profiled_sides fresh = { training_afresh(arena, sides.base),
                                          .head = training_afresh(arena, sides.head) };
    struct variant_builds builds = builds_of(ci, &sides), retrained = builds_of(ci, &fresh);
    if (sides.head.given_profile && sides.base.with & WITH_PGO && !builds.base.folder)
        builds.retrained = &retrained;

    for (size_t i = 0; i < ci->gate.benchmark_count && !interrupt_pending(); i++)
        if (ci_measures(ci, &ci->gate.benchmarks[i], variant->name) &&
            !(ci->options.backfills && has_history(ci, &ci->gate.benchmarks[i], variant)))
            measure_benchmark(&builds, &ci->gate.benchmarks[i]);
    release(&builds);
    release(&retrained);
    if (sides.downloads)
        folder_remove(sides.downloads);
}

static bool is_needed(const struct ci *ci, const char *variant)
{
    for (size_t i = 0; i < ci->gate.benchmark_count; i++)
        if (ci_measures(ci, &ci->gate.benchmarks[i], variant))
            return true;
    return false;
}

static struct words owners_of(struct arena *arena, const struct comparison *comparison,
                              const struct policy *policy)
{
    struct block_name culprit = comparison->decision.culprit.block;
    struct words owners = { 0 };
    for (size_t i = 0; i <= comparison->rules.count; i++) {
        const struct rule_result *rule = i ? &comparison->rules.items[i - 1] : NULL;
        struct block_name block = rule ? rule->block : culprit;
        if (!block.path || (rule && !rule->broken))
            continue;
        struct words more = policy_owners(arena, policy, block.thread, block.path);
        for (size_t j = 0; j < more.count; j++)
            if (!words_have(owners, more.items[j]))
                words_add(arena, &owners, more.items[j]);
    }
    return owners.count ? owners : policy_owners(arena, policy, NULL, NULL);
}

/* A pull request whose own file is the gate could otherwise have anybody mentioned. */
static void name_owners(struct ci *ci)
{
    for (size_t i = 0; (ci->gate_is_bases || ci->revisions.history) && i < ci->job.entry_count;
         i++) {
        struct job_entry *entry = &ci->job.entries[i];
        if (job_entry_state(entry) != JOB_REGRESSED)
            continue;
        entry->owners =
            owners_of(ci->cli->arena, entry->comparison,
                      &config_find_benchmark(&ci->gate, entry->benchmark, NULL)->policy);
    }
}

bool ci_measure(struct ci *ci, struct error *err)
{
    struct claim *checkout = NULL;
    if (!ci->options.backfills && !checkout_claim(ci->cli->arena, &ci->origin, &checkout, err))
        return false;
    ci->time_left_s = ci->options.max_time_s ? ci->options.max_time_s : ci->gate.max_time_s;
    count_comparisons(ci);
    for (size_t i = 0; i < ci->gate.variant_count; i++)
        if (is_needed(ci, ci->gate.variants[i].name))
            measure_variant(ci, &ci->gate.variants[i]);
    profiles_excuse(ci);
    name_owners(ci);
    claim_release(checkout);
    return !interrupt_pending() || fail(err, ERR_MEASUREMENT, "interrupted");
}
