#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "runner/cli/admin.h"

#define TOKEN_MEMBERS "id name scope created_at revoked_at"

static bool create(struct cli *cli, struct error *err)
{
    static const char *const scopes[] = { "read", "pull_request", "write", "admin" };
    const size_t scope_count = COUNT(scopes);
    const char *name = NULL;
    int scope = 0;
    const struct cli_option options[] = {
        { "name", "NAME", "Who or what will use it", .text = &name, .required = true },
        { "scope", "SCOPE", "read, pull_request, write or admin; each includes those before it",
          .choice = &scope, .choices = scopes, .max = (double)scope_count, .required = true },
    };
    cli_options(cli, options, COUNT(options));
    struct collector collector;
    if (!admin_parse(cli, &collector, err))
        return false;

    json_t *body = json_pack("{s:o, s:s}", "name", json_text(name), "scope", scopes[scope]);
    const struct admin_request request = { "POST", "tokens", body, "token" };
    if (!admin_print(cli, admin_send(&collector, request, err), NULL, "id name scope token"))
        return false;
    if (!cli->json)
        console_note("Copy the token now: the collector keeps only its hash.");
    return true;
}

static bool list(struct cli *cli, struct error *err)
{
    struct collector collector;
    const struct admin_request request = { "GET", "tokens", .expected = "tokens" };
    return admin_parse(cli, &collector, err) &&
           admin_print(cli, admin_send(&collector, request, err), "tokens", TOKEN_MEMBERS);
}

static bool revoke_one(struct cli *cli, struct error *err)
{
    struct collector collector;
    if (!admin_parse(cli, &collector, err))
        return false;
    const struct admin_request request = { "DELETE", admin_route_of_operand(cli, "tokens", err),
                                           .expected = "id" };
    return request.route &&
           admin_print(cli, admin_send(&collector, request, err), NULL, TOKEN_MEMBERS);
}

static const struct command *const commands[] = {
    &(const struct command){
        .name = "token create",
        .summary = "Make a token, and show it once",
        .usage = "--name NAME --scope SCOPE [OPTIONS]",
        .details = "With the collector's admin token, this also makes a project that is new.",
        .run = create,
    },
    &(const struct command){
        .name = "token list",
        .summary = "List the project's tokens",
        .usage = "[OPTIONS]",
        .run = list,
    },
    &(const struct command){
        .name = "token revoke",
        .summary = "Make a token stop working",
        .usage = "ID [OPTIONS]",
        .operand = "an ID from `framegate token list`",
        .operand_count = 1,
        .run = revoke_one,
    },
};

const struct command command_token = {
    .name = "token",
    .summary = "Make, list and revoke a project's tokens",
    .details = ADMIN_DETAILS,
    .within = { commands, COUNT(commands) },
};
