#include "runner/commands/commands.h"

#include "core/base/text.h"
#include "runner/ci/acceptance.h"
#include "runner/cli/cli.h"
#include "runner/cli/groups.h"
#include "runner/client/collector.h"

#include <string.h>

static bool record_acceptance(struct cli *cli, struct error *err)
{
    const char *pull_request = NULL, *benchmark = NULL;
    struct acceptance terms = { 0 };
    const struct cli_option options[] = {
        { "pull-request", "NUMBER", "The pull request that may be slower", .text = &pull_request,
          .required = true },
        { "benchmark", "NAME", "The benchmark that may be slower", .text = &benchmark,
          .required = true },
        { "up-to", "PERCENT", "The largest rise in frame time that passes",
          .number = &terms.up_to_pct, .max = ACCEPTANCE_MAX_PCT },
        { "reason", "TEXT", "Why it is worth it", .text = &terms.reason, .required = true },
    };
    cli_options(cli, options, COUNT(options));
    cli_allow_option(cli, &terms);

    if (!cli_parse(cli, err))
        return false;
    struct words allowed = acceptance_allowances(cli->arena, &terms);
    if (allowed.count == 0 && terms.up_to_pct == 0)
        return fail(err, ERR_USAGE, "give --up-to, --allow or both");

    struct collector collector;
    if (!collector_from_environment(cli->arena, &collector, err))
        return false;
    pull_request += strspn(pull_request, "#!"); /* as GitHub and GitLab write them */
    json_t *record = collector_accept(&collector, pull_request, benchmark, &terms, err);
    if (!record)
        return false;

    if (cli->json) {
        console_print_json(record);
        return true;
    }
    json_decref(record);
    struct buffer out = { 0 };
    buffer_printf(&out, "Pull request %s may ", text_printable(cli->arena, pull_request));
    if (terms.up_to_pct > 0)
        buffer_printf(&out, "slow %s by up to %g%%%s", text_printable(cli->arena, benchmark),
                      terms.up_to_pct, allowed.count ? ", and " : "");
    if (allowed.count)
        buffer_printf(&out, "change the %s of %s", text_list(cli->arena, allowed),
                      text_printable(cli->arena, benchmark));
    buffer_puts(&out, ". Run its job again.\n");
    console_print(&out);
    return true;
}

const struct command command_accept = {
    .name = "accept",
    .summary = "Let one pull request make one benchmark slower",
    .usage = "--pull-request NUMBER --benchmark NAME --reason TEXT [options]",
    .details =
        "`framegate ci` then passes that benchmark on that pull request, and in its merge queue,\n"
        "while the slowdown stays within the size. New hitches, another checksum and broken rules\n"
        "still fail it, unless --allow names them. A later acceptance replaces an earlier one.\n"
        "The collector records it with the name of the token, which needs the write scope.\n"
        "\n"
        "FRAMEGATE_URL, FRAMEGATE_TOKEN and FRAMEGATE_PROJECT (default: default) say where.\n",
    .run = record_acceptance,
};
