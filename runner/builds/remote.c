#include "runner/builds/remote.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/identity.h"
#include "runner/console/console.h"

/* Releases `fields`. `config` may be NULL. */
static json_t *ask_for_table(const struct collector *collector, const struct config *config,
                             json_t *fields, struct error *err)
{
    struct words differing =
        config ? plan_differing_outputs(collector->arena, config) : (struct words){ 0 };
    if (differing.count)
        json_object_set_new(fields, "output_may_differ", words_to_json(differing));
    json_t *stored = collector_builds(collector, fields, err);
    if (!stored)
        return NULL;
    json_t *table = json_incref(json_object_get(stored, "table"));
    const char *id = text_printable(collector->arena, json_get_text(stored, "id"));
    json_object_set_new(table, "link",
                        json_text(arena_printf(collector->arena, "%s/#/p/%s/builds/%s",
                                               collector->url, collector->project, id)));
    json_decref(stored);
    return table;
}

/* Uploads a pair's four sets of runs, and adds their ids to `entry`. */
static bool submit_pair(const struct collector *collector, const struct builds_plan *plan,
                        const struct ab_outcome *outcome, json_t *entry, struct error *err)
{
    const struct comparison_input *input = &outcome->input;
    const char *reference = plan->variants[0]->name;
    const struct {
        const char *field, *variant;
        const struct run *runs;
        size_t count;
    } parts[] = {
        { "base", reference, input->base.runs, input->base.run_count },
        { "head", input->variant, input->head.runs, input->head.run_count },
        { "base_solo", reference, outcome->base_solo, outcome->solo_count },
        { "head_solo", input->variant, outcome->head_solo, outcome->solo_count },
    };
    for (size_t i = 0; i < COUNT(parts); i++) {
        const struct submit_request request = {
            .benchmark = input->benchmark,
            .commit = plan->commit,
            .variant = parts[i].variant,
            .benchmark_version = input->head.benchmark_version,
            .kind = SUBMISSION_PAIRED,
            .warmup = input->policy.warmup,
            .runs = parts[i].runs,
            .run_count = parts[i].count,
        };
        bool created;
        json_t *submission = collector_submit(collector, &request, &created, err);
        if (!submission)
            return false;
        json_object_set(entry, parts[i].field, json_object_get(submission, "id"));
        json_decref(submission);
    }
    return true;
}

json_t *remote_store(const struct collector *collector, const struct builds_plan *plan,
                     struct error *err)
{
    json_t *pairings = json_array();
    for (size_t i = 0; i < plan->pair_count; i++) {
        const struct comparison_input *input = &plan->outcomes[i].input;
        struct comparison result = plan->outcomes[i].comparison;
        result.explanation.call_count = 0; /* a table has no flame graph */
        json_t *entry = json_pack("{s:o}", "result", comparison_to_json(&result));
        json_array_append_new(pairings, entry);
        console_progress("uploading %s on %s", input->variant, input->benchmark);
        if (!submit_pair(collector, plan, &plan->outcomes[i], entry, err)) {
            json_decref(pairings);
            return NULL;
        }
    }

    json_t *times = json_object();
    for (size_t i = 0; i < plan->time_count; i++)
        json_object_set_new(times, plan->times[i].variant, json_figure(plan->times[i].seconds));
    json_t *fields = json_pack("{s:o, s:o, s:o}", "commit", json_text(plan->commit), "pairings",
                               pairings, "build_s", times);
    if (plan->choice.checks_profile)
        json_object_set_new(fields, "checks_profile", json_true());
    return ask_for_table(collector, &plan->config, fields, err);
}

json_t *remote_compare(const struct collector *collector, const struct builds_choice *choice,
                       const char *commit, struct error *err)
{
    struct policy policy = policy_default();
    if (choice->threshold_pct > 0)
        policy.threshold_pct = choice->threshold_pct;

    json_t *fields = json_pack("{s:o}", "policy", policy_to_json(&policy));
    json_object_set_new(fields, "commit", json_text(commit));
    json_object_set_new(fields, "reference", json_text(choice->reference));
    json_object_set_new(fields, "machine", json_text(choice->machine));
    json_object_set_new(fields, "variants", words_to_json(choice->variants));
    json_object_set_new(fields, "benchmarks", words_to_json(choice->benchmarks));

    struct builds_plan here;
    bool has_file = plan_open(collector->arena, &here, &(struct error){ 0 });
    return ask_for_table(collector, has_file ? &here.config : NULL, fields, err);
}
