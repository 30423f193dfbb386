#include "runner/commands/commands.h"

#include "core/comparison/compare.h"
#include "runner/cli/groups.h"
#include "runner/cli/html.h"
#include "runner/cli/job.h"

/* The schedule that the runs were made under, if they still form its pairs. */
static enum schedule recorded_schedule(const struct side *base, const struct side *head)
{
    enum schedule schedule = base->runs[0].schedule;
    if (base->run_count != head->run_count || schedule == SCHEDULE_STORED)
        return SCHEDULE_UNPAIRED;
    for (size_t i = 0; i < base->run_count; i++) {
        const struct run *a = &base->runs[i];
        const struct run *b = &head->runs[i];
        if (a->schedule != schedule || b->schedule != schedule || a->pair != b->pair ||
            a->side == b->side)
            return SCHEDULE_UNPAIRED;
    }
    return schedule;
}

static bool any_in_lockstep(const struct side *side)
{
    for (size_t i = 0; i < side->run_count; i++)
        if (side->runs[i].schedule == SCHEDULE_LOCKSTEP)
            return true;
    return false;
}

static void add_caveats(struct arena *arena, struct comparison_input *input,
                        const struct run_set *base, const struct run_set *head)
{
    caveats_append(arena, &input->caveats, base->notes, base->note_count);
    caveats_append(arena, &input->caveats, head->notes, head->note_count);
    if (input->schedule == SCHEDULE_UNPAIRED &&
        (any_in_lockstep(&input->base) || any_in_lockstep(&input->head)))
        caveats_add(
            arena, &input->caveats, CAVEAT_PAIRS_BROKEN,
            "Some runs were made in lockstep, but their partners are not all here. Lockstep times "
            "are longer than a program's own, and mean little outside their pairs.");
}

static bool load_side(struct arena *arena, const char *path, struct import_options import,
                      enum side_name name, struct run_set *set, struct error *err)
{
    import.side = name;
    return load_runs(arena, path, &import, set, err);
}

static bool compare(struct cli *cli, struct error *err)
{
    static const char *const pairings[] = {
        [SCHEDULE_INTERLEAVED] = "runs",
        [SCHEDULE_LOCKSTEP] = "frames",
    };
    const char *base_path = NULL, *head_path = NULL;
    int paired = SCHEDULE_UNPAIRED;
    struct import_options import = { 0 };
    struct comparison_input input = { .policy = policy_default() };
    const struct cli_option options[] = {
        { "base", "PATH", "The runs before the change", .text = &base_path, .required = true },
        { "head", "PATH", "The runs after it", .text = &head_path, .required = true },
        { "paired", "runs|frames",
          "The i-th runs were made back to back (runs) or in lockstep (frames)", .choice = &paired,
          .choices = pairings, .max = SCHEDULE_LOCKSTEP + 1 },
    };
    cli_options(cli, options, COUNT(options));
    cli_policy_options(cli, &input.policy);
    cli_import_options(cli, &import);

    struct run_set base, head;
    if (!cli_parse(cli, err) || !load_side(cli->arena, base_path, import, SIDE_BASE, &base, err) ||
        !load_side(cli->arena, head_path, import, SIDE_HEAD, &head, err))
        return false;

    cli_add_allowances(&input.policy.accepted, &input.policy.accepted);
    input.base = (struct side){ .runs = base.runs, .run_count = base.count };
    input.head = (struct side){ .runs = head.runs, .run_count = head.count };
    input.schedule = paired != SCHEDULE_UNPAIRED ? (enum schedule)paired
                                                 : recorded_schedule(&input.base, &input.head);
    add_caveats(cli->arena, &input, &base, &head);

    struct comparison comparison;
    if (!comparison_make(cli->arena, &input, &comparison, err))
        return false;
    cli_html_keep(cli, 0, &comparison, &input);
    cli_print_result(cli, &comparison, comparison_to_json(&comparison), NULL, NULL);
    return true;
}

const struct command command_compare = {
    .name = "compare",
    .summary = "Judge whether one set of runs is slower than another",
    .usage = "--base PATH --head PATH [OPTIONS]",
    .details =
        "Each PATH is a run in any format that `show` reads, or a folder of runs in natural\n"
        "name order. Runs that were recorded in pairs need no --paired.",
    .run = compare,
};
