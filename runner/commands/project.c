#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/cli/admin.h"

#define PROJECT_MEMBERS                                                                            \
    "slug main_branch public public_badges commit_url keep_raw_days keep_pull_request_days"
#define SUBMISSION_MEMBERS "id created_at benchmark variant machine kind commit"
#define MAX_KEPT_DAYS 36500
#define MAX_LISTED 1000
#define NOT_GIVEN SIZE_MAX

struct settings {
    int public, public_badges; /* in `answers`, or -1 */
    const char *main_branch, *commit_url;
    size_t raw_days, pull_request_days;
};

static void settings_options(struct cli *cli, struct settings *settings)
{
    static const char *const answers[] = { "no", "yes" };
    *settings = (struct settings){ -1, -1, .raw_days = NOT_GIVEN, .pull_request_days = NOT_GIVEN };
    const struct cli_option options[] = {
        { "main-branch", "NAME", "The branch whose history is the trend",
          .text = &settings->main_branch },
        { "commit-url", "URL", "A commit's page, with {commit} for its name; or none",
          .text = &settings->commit_url },
        { "public", "yes|no", "Whether anyone may read without a token",
          .choice = &settings->public, .choices = answers, .max = 2 },
        { "public-badges", "yes|no", "Whether anyone may see the badges",
          .choice = &settings->public_badges, .choices = answers, .max = 2 },
        { "keep-raw-days", "N", "Delete raw frames after this long; 0 keeps them",
          .count = &settings->raw_days, .max = MAX_KEPT_DAYS },
        { "keep-pull-request-days", "N", "Delete pull requests' runs after this long; 0 keeps them",
          .count = &settings->pull_request_days, .max = MAX_KEPT_DAYS },
    };
    cli_options(cli, options, COUNT(options));
}

static json_t *settings_to_json(const struct settings *settings)
{
    const char *url = text_equal(settings->commit_url, "none") ? "" : settings->commit_url;
    return json_pack(
        "{s:s*, s:s*, s:o*, s:o*, s:o*, s:o*}", "main_branch", settings->main_branch, "commit_url",
        url, "public", settings->public < 0 ? NULL : json_boolean(settings->public),
        "public_badges", settings->public_badges < 0 ? NULL : json_boolean(settings->public_badges),
        "keep_raw_days", settings->raw_days == NOT_GIVEN ? NULL : json_count(settings->raw_days),
        "keep_pull_request_days",
        settings->pull_request_days == NOT_GIVEN ? NULL : json_count(settings->pull_request_days));
}

static bool put(struct cli *cli, const struct collector *collector, const struct settings *settings,
                struct error *err)
{
    const struct admin_request request = { "PUT", "", settings_to_json(settings), "slug" };
    if (!request.body)
        return fail(err, ERR_USAGE, "a setting is not UTF-8 text");
    return admin_print(cli, admin_send(collector, request, err), NULL, PROJECT_MEMBERS);
}

static json_t *get(const struct collector *collector, struct error *err)
{
    return admin_send(collector, (struct admin_request){ "GET", "", .expected = "slug" }, err);
}

static bool create(struct cli *cli, struct error *err)
{
    struct settings settings;
    struct collector collector;
    settings_options(cli, &settings);
    if (!cli_parse(cli, err) || !collector_from_environment(cli->arena, &collector, err) ||
        !project_slug_check(cli->operands.items[0], err))
        return false;

    collector.project = cli->operands.items[0];
    json_t *existing = get(&collector, err);
    json_decref(existing);
    if (existing)
        return fail(err, ERR_CONFLICT, "the project %s exists; `framegate project set` changes it",
                    collector.project);
    return err->kind == ERR_NOT_FOUND && put(cli, &collector, &settings, err);
}

static bool set(struct cli *cli, struct error *err)
{
    struct settings settings;
    struct collector collector;
    settings_options(cli, &settings);
    if (!admin_parse(cli, &collector, err))
        return false;

    /* Otherwise a mistyped name would make a project. */
    json_t *existing = get(&collector, err);
    json_decref(existing);
    return existing && put(cli, &collector, &settings, err);
}

static bool show(struct cli *cli, struct error *err)
{
    struct collector collector;
    return admin_parse(cli, &collector, err) &&
           admin_print(cli, get(&collector, err), NULL, PROJECT_MEMBERS);
}

static bool list(struct cli *cli, struct error *err)
{
    struct collector collector;
    const struct admin_request request = { "GET", "/projects", .expected = "projects" };
    return cli_parse(cli, err) && collector_from_environment(cli->arena, &collector, err) &&
           admin_print(cli, admin_send(&collector, request, err), "projects",
                       "slug main_branch public");
}

static bool test_webhook(struct cli *cli, const struct collector *collector, struct error *err)
{
    const struct admin_request request = { "POST", "webhook/test", json_object(), "delivered" };
    json_t *reply = admin_send(collector, request, err);
    if (!json_get_text(reply, "failure"))
        return admin_print(cli, reply, NULL, "delivered");
    fail(err, ERR_UNAVAILABLE, "the webhook did not take the message: %s",
         json_get_text(reply, "failure"));
    json_decref(reply);
    return false;
}

static bool webhook(struct cli *cli, struct error *err)
{
    const char *url = NULL;
    bool testing = false, removing = false;
    const struct cli_option options[] = {
        { "url", "URL", "Announce findings to this incoming webhook", .text = &url },
        { "test", NULL, "Send it a test message", .flag = &testing },
        { "remove", NULL, "Stop announcing findings", .flag = &removing },
    };
    cli_options(cli, options, COUNT(options));
    struct collector collector;
    if (!admin_parse(cli, &collector, err))
        return false;
    if ((url != NULL) + testing + removing > 1)
        return fail(err, ERR_USAGE, "give only one of --url, --test and --remove");
    if (testing)
        return test_webhook(cli, &collector, err);

    struct admin_request request = { removing ? "DELETE" : "GET", "webhook", .expected = "host" };
    if (url) {
        request.method = "PUT";
        request.body = json_pack("{s:o, s:o}", "url", json_text(url), "dashboard_url",
                                 json_text(collector.url));
    }
    return admin_print(cli, admin_send(&collector, request, err), NULL,
                       "host dashboard_url waiting last_error");
}

static bool badges(struct cli *cli, struct error *err)
{
    struct collector collector;
    const struct admin_request request = { "GET", "tracks", .expected = "tracks" };
    json_t *reply = admin_parse(cli, &collector, err) ? admin_send(&collector, request, err) : NULL;
    const json_t *tracks = json_object_get(reply, "tracks");
    for (size_t i = 0; i < json_array_size(tracks); i++) {
        json_t *track = json_array_get(tracks, i);
        const char *id = text_printable(cli->arena, json_get_text(track, "id"));
        const char *markdown = arena_printf(
            cli->arena,
            "[![frame time](%s/api/v1/projects/%s/tracks/%s/badge.svg)](%s/#/p/%s/tracks/%s)",
            collector.url, collector.project, id, collector.url, collector.project, id);
        json_object_set_new(track, "markdown", json_text(markdown));
    }
    return admin_print(cli, reply, "tracks", "benchmark variant machine markdown");
}

static bool submissions(struct cli *cli, struct error *err)
{
    size_t limit = 20;
    const struct cli_option option = { "limit",         "N",      "How many (default: 20)",
                                       .count = &limit, .min = 1, .max = MAX_LISTED };
    cli_options(cli, &option, 1);
    struct collector collector;
    if (!admin_parse(cli, &collector, err))
        return false;
    const struct admin_request request = { "GET",
                                           arena_printf(cli->arena, "submissions?limit=%zu", limit),
                                           .expected = "submissions" };
    return admin_print(cli, admin_send(&collector, request, err), "submissions",
                       SUBMISSION_MEMBERS);
}

static bool withdraw(struct cli *cli, struct error *err)
{
    struct collector collector;
    if (!admin_parse(cli, &collector, err))
        return false;
    const struct admin_request request = { "DELETE",
                                           admin_route_of_operand(cli, "submissions", err),
                                           .expected = "id" };
    return request.route &&
           admin_print(cli, admin_send(&collector, request, err), NULL, SUBMISSION_MEMBERS);
}

static const struct command *const commands[] = {
    &(const struct command){
        .name = "project create",
        .summary = "Make a project; this needs the collector's admin token",
        .usage = "NAME [OPTIONS]",
        .operand = "a NAME",
        .operand_count = 1,
        .run = create,
    },
    &(const struct command){
        .name = "project list",
        .summary = "List the projects that the token may read",
        .usage = "[OPTIONS]",
        .run = list,
    },
    &(const struct command){
        .name = "project show",
        .summary = "Show the project's settings",
        .usage = "[OPTIONS]",
        .run = show,
    },
    &(const struct command){
        .name = "project set",
        .summary = "Change the settings that are given",
        .usage = "OPTIONS",
        .run = set,
    },
    &(const struct command){
        .name = "project webhook",
        .summary = "Show, set, test or remove the webhook for findings",
        .usage = "[--url URL | --test | --remove] [OPTIONS]",
        .details = "Its messages link to the dashboard at FRAMEGATE_URL.",
        .run = webhook,
    },
    &(const struct command){
        .name = "project badges",
        .summary = "Give the Markdown of each track's badge",
        .usage = "[OPTIONS]",
        .details = "A private project needs `framegate project set --public-badges yes` too.",
        .run = badges,
    },
    &(const struct command){
        .name = "project submissions",
        .summary = "List the newest submissions",
        .usage = "[OPTIONS]",
        .run = submissions,
    },
    &(const struct command){
        .name = "project withdraw",
        .summary = "Delete a submission, and take back what it caused",
        .usage = "ID [OPTIONS]",
        .operand = "an ID from `framegate project submissions`",
        .operand_count = 1,
        .run = withdraw,
    },
};

const struct command command_project = {
    .name = "project",
    .summary = "Make a project, change its settings, or withdraw a submission",
    .details = ADMIN_DETAILS,
    .within = { commands, COUNT(commands) },
};
