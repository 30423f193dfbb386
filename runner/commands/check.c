#include "runner/commands/commands.h"

#include "runner/cli/groups.h"
#include "runner/cli/html.h"
#include "runner/cli/job.h"
#include "runner/client/collector.h"

static bool check(struct cli *cli, struct error *err)
{
    struct check_request request = { .policy = policy_default() };
    const struct cli_option options[] = {
        { "benchmark", "NAME", "What was measured", .text = &request.benchmark, .required = true },
        { "commit", "REVISION", "The commit to judge", .text = &request.commit, .required = true },
        { "base", "REVISION", "The commit to hold it against", .text = &request.base,
          .required = true },
        { "variant", "NAME", "The way it was built (default: default)", .text = &request.variant },
        { "machine", "NAME", "Needed if the commit was measured on several machines",
          .text = &request.machine },
        { "base-branch", "NAME", "Where revision numbers are looked up (default: the main branch)",
          .text = &request.base_branch },
    };
    cli_options(cli, options, COUNT(options));
    cli_policy_options(cli, &request.policy);

    struct collector collector;
    if (!cli_parse(cli, err) || !cli_settle_revision(cli, &request.commit, err) ||
        !cli_settle_revision(cli, &request.base, err) ||
        !collector_from_environment(cli->arena, &collector, err))
        return false;
    cli_add_allowances(&request.policy.accepted, &request.policy.accepted);
    json_t *comparison = collector_check(&collector, &request, err);
    if (!comparison)
        return false;

    const char *link = collector_comparison_link(&collector, comparison);
    json_t *result = json_object_get(comparison, "result");
    json_object_set_new(result, "link", json_string(link));
    cli_html_fetch(cli, 0, &collector, comparison);
    cli_print_result(cli, comparison_from_json(cli->arena, result), json_incref(result), NULL,
                     link);
    json_decref(comparison);
    return true;
}

const struct command command_check = {
    .name = "check",
    .summary = "Compare an uploaded commit with its stored baseline",
    .usage = "--benchmark NAME --commit REVISION --base REVISION [OPTIONS]",
    .details =
        "The commit's newest upload is compared with the history of --base or, if that was never\n"
        "measured, of its nearest measured ancestor. The collector keeps the comparison.\n"
        "\n"
        "FRAMEGATE_URL, FRAMEGATE_TOKEN and FRAMEGATE_PROJECT (default: default) say where.\n",
    .run = check,
};
