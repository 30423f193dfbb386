/* The order of a job's work. Variants may build over each other's files, so each is built and then
 * measured in all its benchmarks. */
#include "runner/ci/task.h"

#include "core/base/text.h"
#include "runner/config/gate.h"
#include "runner/config/workload.h"
#include "runner/os/system.h"

/* One side's build of a variant, or why there is none. It is tried once. */
struct product {
    const struct config_variant *variant;
    const char *folder; /* NULL if it failed */
    struct built built;
    struct error why;
};

struct round {
    struct ci *ci;
    struct product head, base;
};

static bool compares_with_base(const struct ci *ci)
{
    return !ci->situation.history && !ci->first;
}

static bool compares_with_pin(const struct ci *ci, const struct config_benchmark *benchmark)
{
    return benchmark->pin.revision && !ci->first;
}

/* The risk of a false failure is shared by the whole gate, even if several jobs split it. */
static void count_comparisons(struct ci *ci)
{
    for (size_t i = 0; i < ci->gate.benchmark_count; i++) {
        const struct config_benchmark *benchmark = &ci->gate.benchmarks[i];
        size_t each = (size_t)compares_with_base(ci) + compares_with_pin(ci, benchmark);
        ci->comparisons_in_gate += each * benchmark->variants.count;
        for (size_t variant = 0; variant < benchmark->variants.count; variant++)
            if (ci_selects(ci, benchmark, benchmark->variants.items[variant]))
                ci->comparisons_left += each;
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
    const struct situation *situation = &ci->situation;
    bool found_again = ci->origin.git && situation->base_reason != BASE_GIVEN;

    struct buffer command = { 0 };
    buffer_puts(&command, "framegate ci");
    put_option(&command, arena, "benchmark", benchmark);
    put_option(&command, arena, "variant", ci->gate.variant_count > 1 ? variant : NULL);
    put_option(&command, arena, "base", found_again ? NULL : situation->base);
    put_option(&command, arena, "base-branch",
               found_again && !situation->usual_base_branch ? situation->base_branch : NULL);
    put_option(&command, arena, "base-dir",
               situation->base ? NULL : ci->options.situation.base_folder);
    return buffer_finish(&command, arena);
}

static struct rival rival_of(const struct round *round, const struct task *task,
                             enum job_against against, const char *reference)
{
    const struct ci *ci = round->ci;
    const char *benchmark = task->benchmark->name, *variant = round->head.variant->name;
    struct rival rival = {
        .entry = { benchmark, variant, against, reference,
                   .reproduce = reproduce_command(ci, benchmark, variant) },
        .policy = task->benchmark->policy,
    };
    rival.policy.job_benchmarks = MAX(ci->comparisons_in_gate, 1);
    rival.policy.accepted = acceptances_find(&ci->acceptances, benchmark);
    return rival;
}

static bool equip(struct task *task, const struct product *product, struct ab_side *side,
                  struct error *err)
{
    if (!product->folder) {
        *err = product->why;
        return false;
    }
    return config_workloads(task->arena, task->benchmark, product->variant, product->folder,
                            &task->ci->machine, side, err);
}

static void build_revision(struct ci *ci, const char *revision, struct product *product)
{
    cli_lock_release(&ci->lock);
    if (origin_build(ci->cli->arena, &ci->origin, revision, product->variant, &product->built,
                     &product->why))
        product->folder = product->built.folder;
}

/* Each comparison gets an equal share of what is left, so time that one does not need flows on.
 * Building and waiting for the lock are not counted. */
static bool run_both(struct task *task, struct rival *rival, const struct product *product,
                     struct error *err)
{
    struct ci *ci = task->ci;
    struct note inputs;
    if (!config_compare_inputs(task->arena, task->benchmark, product->folder, ci->origin.folder,
                               &inputs, err) ||
        !cli_lock_take(ci->cli, &ci->lock, err))
        return false;
    if (inputs.code)
        *arena_push(task->arena, rival->caveats, rival->caveat_count) = inputs;

    double started = clock_seconds();
    bool ok = task_compare(task, rival, ci->time_left_s / (double)ci->comparisons_left, err);
    ci->time_left_s -= clock_seconds() - started;
    return ok;
}

/* A collector that goes down in the middle of a job leaves the rest to A/B runs. */
static bool must_run_instead(struct ci *ci, const struct error *failure)
{
    if (failure->kind != ERR_UNAVAILABLE || !ci->offline)
        return false;
    ci_forgo_stored(ci);
    return true;
}

static bool hold_against_base(struct round *round, struct task *task, struct rival *rival,
                              struct error *err)
{
    struct ci *ci = round->ci;
    struct product *base = &round->base;
    rival->side.commit = ci->situation.base;
    if (ci->first)
        return cli_lock_take(ci->cli, &ci->lock, err) && task_introduce(task, rival, err);
    if (ci->stored) {
        if (cli_lock_take(ci->cli, &ci->lock, err) && task_check(task, rival, err))
            return true;
        if (!must_run_instead(ci, err))
            return false;
        rival->entry.against = AGAINST_BASE;
    }

    if (!base->folder && base->why.kind == ERR_NONE)
        build_revision(ci, ci->situation.base, base);
    if (!equip(task, base, &rival->side, err))
        return fail_within(err, "the base");
    rival->side.commit = ci->situation.base;
    return run_both(task, rival, base, err);
}

static const char *pinned_commit(const struct ci *ci, const struct config_pin *pin,
                                 struct error *err)
{
    return ci->origin.git ? git_obtain(ci->origin.git, pin->revision, err) : pin->revision;
}

/* Rules judge one step, against the base. An accepted step may also go that far past the pin. */
static void apply_pin(struct task *task, struct rival *rival)
{
    const struct config_pin *pin = &task->benchmark->pin;
    struct policy *policy = &rival->policy;
    policy->threshold_pct = pin->threshold_pct;
    policy->rule_count = 0;
    policy->accepted.up_to_pct += pin->threshold_pct * (1 + policy->accepted.up_to_pct / 100);
    *arena_push(task->arena, rival->caveats, rival->caveat_count) = (struct note){
        "pinned_release",
        arena_printf(task->arena, "The base here is the pinned release %s.", pin->revision),
    };
}

/* A release is built its own way, or the gate's if it is older than its framegate.yml. */
static bool hold_against_release(const struct round *round, struct task *task, struct rival *rival,
                                 struct error *err)
{
    struct ci *ci = round->ci;
    const char *commit = rival->side.commit;
    struct config own = ci->gate;
    if (!origin_config(task->arena, &ci->origin, commit, &own, err)) {
        if (err->kind != ERR_NOT_FOUND)
            return false;
        own = ci->gate;
    }
    const struct config release = config_under_gate(task->arena, &ci->gate, &own);
    struct product product = { .variant =
                                   config_find_variant(&release, rival->entry.variant, NULL) };
    build_revision(ci, commit, &product);

    bool ok = equip(task, &product, &rival->side, err);
    const struct config_benchmark *then = config_find_benchmark(&own, task->benchmark->name, NULL);
    rival->side.commit = commit;
    if (then)
        rival->side.benchmark_version = then->version;
    ok = ok && run_both(task, rival, &product, err);
    built_release(&product.built);
    return ok;
}

static bool hold_against_pin(struct round *round, struct task *task, struct rival *rival,
                             struct error *err)
{
    struct ci *ci = round->ci;
    apply_pin(task, rival);
    rival->side.commit = pinned_commit(ci, &task->benchmark->pin, err);
    if (!rival->side.commit)
        return false;
    if (ci->stored) {
        if (cli_lock_take(ci->cli, &ci->lock, err) && task_check(task, rival, err))
            return true;
        if (!must_run_instead(ci, err))
            return false;
    }
    return hold_against_release(round, task, rival, err);
}

static bool record_history(struct round *round, struct task *task, struct rival *rival,
                           struct error *err)
{
    struct ci *ci = round->ci;
    const struct config_pin *pin = &task->benchmark->pin;
    const char *pinned = pin->revision ? pinned_commit(ci, pin, err) : NULL;
    return cli_lock_take(ci->cli, &ci->lock, err) && task_record(task, &rival->entry, pinned, err);
}

typedef bool step(struct round *round, struct task *task, struct rival *rival, struct error *err);

static void attempt(struct round *round, struct task *task, step *take, enum job_against against,
                    const char *reference)
{
    struct ci *ci = round->ci;
    struct rival rival = rival_of(round, task, against, reference);
    struct error err;
    task->equipped = task->equipped || equip(task, &round->head, &task->head, &err);
    task->head.commit = ci->situation.commit;
    if (interrupt_pending() || !task->equipped || !take(round, task, &rival, &err)) {
        rival.entry.error = &err;
        if (!interrupt_pending())
            job_add(ci->job, &rival.entry);
    }
    if (against != AGAINST_NOTHING && !ci->first)
        ci->comparisons_left--;
}

static void measure_benchmark(struct round *round, const struct config_benchmark *benchmark)
{
    struct ci *ci = round->ci;
    struct arena arena = { 0 };
    struct task task = { .ci = ci, .arena = &arena, .benchmark = benchmark };
    if (ci->forge.system != FORGE_NONE) /* a log shows no progress */
        console_note(arena_printf(&arena, "%s · %s", benchmark->name, round->head.variant->name));
    if (ci->situation.history)
        attempt(round, &task, record_history, AGAINST_NOTHING, NULL);
    else
        attempt(round, &task, hold_against_base, ci->stored ? AGAINST_STORED : AGAINST_BASE,
                ci->situation.base);
    if (compares_with_pin(ci, benchmark))
        attempt(round, &task, hold_against_pin, AGAINST_PIN, benchmark->pin.revision);
    cli_lock_release(&ci->lock);
    arena_free(&arena);
}

static void build_head(struct ci *ci, struct product *head)
{
    console_progress("building %s", head->variant->name);
    if (ci->options.no_build || build_in_place(head->variant, ci->origin.folder, &head->why))
        head->folder = ci->origin.folder;
}

static void measure_variant(struct ci *ci, const struct config_variant *variant)
{
    struct round round = {
        .ci = ci,
        .head = { .variant = config_find_variant(&ci->head, variant->name, NULL) },
        .base = { .variant = variant, .folder = ci->options.situation.base_folder },
    };
    for (size_t i = 0; i < ci->gate.benchmark_count && !interrupt_pending(); i++) {
        if (!ci_selects(ci, &ci->gate.benchmarks[i], variant->name))
            continue;
        if (!round.head.folder && round.head.why.kind == ERR_NONE)
            build_head(ci, &round.head);
        measure_benchmark(&round, &ci->gate.benchmarks[i]);
    }
    built_release(&round.base.built);
}

bool ci_measure(struct ci *ci, struct error *err)
{
    ci->time_left_s = ci->options.max_time_s ? ci->options.max_time_s : ci->gate.max_time_s;
    count_comparisons(ci);
    for (size_t i = 0; i < ci->gate.variant_count; i++)
        measure_variant(ci, &ci->gate.variants[i]);
    return !interrupt_pending() || fail(err, ERR_MEASUREMENT, "interrupted");
}
