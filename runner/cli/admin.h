/* What the commands that administer a collector share: each makes one request, and prints the reply
 * as a table or, under --json, as it came. */
#ifndef RUNNER_CLI_ADMIN_H
#define RUNNER_CLI_ADMIN_H

#include "runner/cli/cli.h"
#include "runner/client/collector.h"

#define ADMIN_DETAILS                                                                              \
    "FRAMEGATE_URL and FRAMEGATE_TOKEN say where and who. --project, or else FRAMEGATE_PROJECT\n"  \
    "(default: default), names the project. Changes need a token with the admin scope."

/* Adds --project to the options, parses, and finds the collector. */
MUST_USE bool admin_parse(struct cli *cli, struct collector *collector, struct error *err);

struct admin_request {
    const char *method, *route; /* as for collector_call */
    json_t *body;               /* released; may be NULL */
    const char *expected;       /* a member of the reply */
};

/* The caller releases the reply. */
MUST_USE json_t *admin_send(const struct collector *collector, struct admin_request request,
                            struct error *err);

/* Prints and releases a reply, and fails if it is NULL. The words of `members` name the columns.
 * The rows are in the array `list`; if that is NULL, the reply is one row, with a line a member. */
MUST_USE bool admin_print(const struct cli *cli, json_t *reply, const char *list,
                          const char *members);

/* The route of the one whose id is the command's operand. */
MUST_USE const char *admin_route_of_operand(const struct cli *cli, const char *route,
                                            struct error *err);

#endif
