#include "runner/builds/plan.h"

#include "core/base/text.h"
#include "runner/config/workload.h"
#include "runner/console/console.h"
#include "runner/identify/machine.h"

static struct built built_of(const struct builds_plan *plan, const struct config_variant *variant)
{
    for (size_t i = 0; plan->built && i < plan->variant_count; i++)
        if (plan->variants[i] == variant)
            return plan->built[i];
    return (struct built){ .folder = plan->origin.folder };
}

/* A profile is known to be fresh only if this command has just trained it. */
static bool prepare_side(const struct builds_plan *plan, const struct config_benchmark *benchmark,
                         const struct config_variant *planned, const struct machine *machine,
                         struct ab_side *side, struct error *err)
{
    struct config_variant variant = *planned;
    struct built built = built_of(plan, planned);
    side->built = built.period;
    if (variant.retrains && plan->built)
        variant.stated.profile_commit = plan->commit;
    else if (variant.retrains)
        variant.stated.profile_age = NULL;
    return config_workloads(plan->arena, benchmark, &variant, built.folder, plan->origin.folder,
                            machine, side, err);
}

static bool make_request(const struct builds_plan *plan, const struct planned_pair *pair,
                         const struct machine *machine, struct ab_request *request,
                         struct error *err)
{
    const struct builds_choice *choice = &plan->choice;
    *request = (struct ab_request){
        .benchmark = pair->benchmark->name,
        .variant = plan_name_of(plan, pair->variant),
        .base.commit = plan->commit,
        .head.commit = plan->commit,
        .policy = pair->benchmark->policy,
        .schedule = choice->schedule == SCHEDULE_OF_FILE ? plan->config.schedule
                                                         : (enum ab_schedule)choice->schedule,
        .max_time_s = choice->max_time_s > 0 ? choice->max_time_s : plan->config.max_time_s,
        .pairs = choice->pairs,
        .explain = choice->explain == AB_EXPLAIN_ALWAYS ? AB_EXPLAIN_ALWAYS : AB_EXPLAIN_NEVER,
        .exhaustive = true,
        .more_solo_runs = true,
        .progress = console_progress,
    };
    if (choice->threshold_pct > 0)
        request->policy.threshold_pct = choice->threshold_pct;
    return prepare_side(plan, pair->benchmark, plan->variants[0], machine, &request->base, err) &&
           prepare_side(plan, pair->benchmark, pair->variant, machine, &request->head, err);
}

static bool is_binary_of(const struct builds_plan *plan, const struct config_variant *variant,
                         const char *program)
{
    for (size_t i = 0; i < variant->binaries.count; i++) {
        const char *binary =
            file_join(plan->arena, built_of(plan, variant).folder, variant->binaries.items[i]);
        if (text_equal(file_absolute(plan->arena, binary, &(struct error){ 0 }), program))
            return true;
    }
    return false;
}

static bool check_own_program(const struct builds_plan *plan, const struct config_variant *variant,
                              const struct run *run, struct error *err)
{
    const char *program =
        run->program.path ? file_absolute(plan->arena, run->program.path, err) : NULL;
    if (!program || is_binary_of(plan, variant, program))
        return true;
    for (size_t i = 0; i < plan->variant_count; i++)
        if (is_binary_of(plan, plan->variants[i], program))
            return fail(
                err, ERR_MEASUREMENT,
                "variant \"%s\" ran %s, the program of \"%s\"; start \"$" CONFIG_BINARY_VARIABLE
                "\" in the benchmark's command",
                variant->name, text_printable(plan->arena, program), plan->variants[i]->name);
    return true;
}

bool plan_measure(struct builds_plan *plan, struct error *err)
{
    const char *name = plan->choice.machine ? plan->choice.machine : plan->config.machine;
    struct machine machine = machine_detect(plan->arena, name);
    struct ab_request *requests = arena_array(plan->arena, struct ab_request, plan->pair_count);
    for (size_t i = 0; i < plan->pair_count; i++)
        if (!make_request(plan, &plan->pairs[i], &machine, &requests[i], err))
            return false;

    plan->outcomes = arena_array(plan->arena, struct ab_outcome, plan->pair_count);
    bool ok = ab_measure(plan->arena, requests, plan->pair_count, plan->outcomes, err);
    for (size_t i = 0; ok && i < plan->pair_count; i++) {
        struct ab_outcome *outcome = &plan->outcomes[i];
        if (!check_own_program(plan, plan->variants[0], outcome->base_solo, err) ||
            !check_own_program(plan, plan->pairs[i].variant, outcome->head_solo, err))
            return false;
        outcome->input.sequential = false;
        struct comparison_input *input = arena_copy(plan->arena, &outcome->input, sizeof *input);
        builds_set_terms(input, plan->pair_count);
        ok = comparison_make(plan->arena, input, &outcome->comparison, err) ||
             fail_within(err, "benchmark \"%s\"", input->benchmark);
        if (ok)
            ab_explain(plan->arena, &requests[i], outcome);
        if (ok && outcome->comparison.explanation.note)
            console_note(outcome->comparison.explanation.note);
    }
    return ok;
}

static bool summarise_solo(struct arena *arena, const struct ab_outcome *outcome,
                           struct variant_pair *pair, struct error *err)
{
    struct summary *summaries = arena_array(arena, struct summary, 2);
    const struct policy *policy = &outcome->input.policy;
    pair->reference_solo = &summaries[0];
    pair->variant_solo = &summaries[1];
    return policy_summarise(arena, policy, outcome->base_solo, outcome->solo_count, &summaries[0],
                            err) &&
           policy_summarise(arena, policy, outcome->head_solo, outcome->solo_count, &summaries[1],
                            err);
}

json_t *plan_judge(const struct builds_plan *plan, struct error *err)
{
    struct variant_pair *pairs = arena_array(plan->arena, struct variant_pair, plan->pair_count);
    for (size_t i = 0; i < plan->pair_count; i++) {
        pairs[i].comparison = &plan->outcomes[i].comparison;
        if (!summarise_solo(plan->arena, &plan->outcomes[i], &pairs[i], err)) {
            fail_within(err, "benchmark \"%s\"", pairs[i].comparison->benchmark);
            return NULL;
        }
    }

    const struct builds builds = {
        plan->variants[0]->name,
        plan->commit,
        pairs,
        plan->pair_count,
        plan->times,
        plan->time_count,
        plan_differing_outputs(plan->arena, &plan->config),
        plan->choice.checks_profile,
    };
    struct builds_table table = builds_table_make(plan->arena, &builds);
    return builds_table_to_json(&table);
}
