#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/words.h"
#include "runner/cli/admin.h"

#include <math.h>

#define COLUMNS "id state benchmark variant machine direction change commit culprit owners"
#define DEFAULT_LIMIT 50
#define MAX_LIMIT 1000000
#define PAGE_ROWS 100

enum {
    STATE_COUNT = 4,
    STATE_ALL = STATE_COUNT
};
static const char *const states[] = { "open", "accepted", "fixed", "noise", [STATE_ALL] = "all" };

/* Turns the members that are not plain into what a table shows. */
static void flatten(struct arena *arena, json_t *finding)
{
    double change = json_get_figure(json_object_get(finding, "frame"), "change_pct");
    struct words owners = words_from_json(arena, json_object_get(finding, "owners"));
    const char *culprit = json_get_text(json_object_get(finding, "culprit"), "path");
    json_object_set_new(finding, "change",
                        json_text(isnan(change) ? NULL : arena_printf(arena, "%+.1f%%", change)));
    json_object_set_new(finding, "commit",
                        json_text(words_revision(arena, json_get_text(finding, "commit"))));
    json_object_set_new(finding, "culprit", json_text(culprit));
    json_object_set_new(finding, "owners",
                        json_text(owners.count ? text_join(arena, owners, ", ") : NULL));
}

static void put_parameter(struct buffer *route, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_printf(route, "&%s=", name);
    for (const unsigned char *at = (const unsigned char *)value; *at; at++)
        buffer_printf(route, "%%%02X", *at);
}

struct query {
    int state;
    const char *owner;
    size_t limit;
};

/* Appends page after page. `*more` says whether the limit left some out. */
static bool fetch(const struct collector *collector, const struct query *query, json_t *findings,
                  bool *more, struct error *err)
{
    const char *before = NULL;
    size_t had;
    do {
        had = json_array_size(findings);
        struct buffer route = { 0 };
        buffer_printf(&route, "findings?limit=%zu", MIN(query->limit - had, PAGE_ROWS));
        put_parameter(&route, "state", query->state == STATE_ALL ? NULL : states[query->state]);
        put_parameter(&route, "owner", query->owner);
        put_parameter(&route, "before", before);
        const struct admin_request request = { "GET", buffer_finish(&route, collector->arena),
                                               .expected = "findings" };
        json_t *page = admin_send(collector, request, err);
        if (!page)
            return false;
        json_array_extend(findings, json_object_get(page, "findings"));
        before = arena_text(collector->arena, json_get_text(page, "next"));
        json_decref(page);
    } while (before && json_array_size(findings) > had && json_array_size(findings) < query->limit);
    *more = before != NULL;
    return true;
}

static bool list(struct cli *cli, struct error *err)
{
    struct query query = { .limit = DEFAULT_LIMIT };
    const struct cli_option options[] = {
        { "state", "STATE", "open (the default), accepted, fixed, noise or all",
          .choice = &query.state, .choices = states, .max = STATE_COUNT + 1 },
        { "owner", "NAME", "Only this owner's", .text = &query.owner },
        { "limit", "N", "At most so many, the latest first (default: 50)", .count = &query.limit,
          .min = 1, .max = MAX_LIMIT },
    };
    cli_options(cli, options, COUNT(options));
    struct collector collector;
    json_t *findings = json_array();
    bool more = false;
    if (!admin_parse(cli, &collector, err) || !fetch(&collector, &query, findings, &more, err)) {
        json_decref(findings);
        return false;
    }
    for (size_t i = 0; !cli->json && i < json_array_size(findings); i++)
        flatten(cli->arena, json_array_get(findings, i));
    bool ok = admin_print(cli, json_pack("{s:o}", "findings", findings), "findings", COLUMNS);
    if (more)
        console_note("There are more; raise --limit to see them.");
    return ok;
}

static bool mark(struct cli *cli, struct error *err)
{
    int state = 0;
    const char *note = NULL;
    const struct cli_option options[] = {
        { "state", "STATE", "open, accepted, fixed or noise", .choice = &state, .choices = states,
          .max = STATE_COUNT, .required = true },
        { "note", "TEXT", "For the team (default: the note that it has)", .text = &note },
    };
    cli_options(cli, options, COUNT(options));
    struct collector collector;
    const char *route =
        admin_parse(cli, &collector, err) ? admin_route_of_operand(cli, "findings", err) : NULL;
    if (!route)
        return false;

    json_t *body = json_pack("{s:s, s:o}", "state", states[state], "note", json_text(note));
    const struct admin_request request = { "PUT", arena_printf(cli->arena, "%s/mark", route), body,
                                           "id" };
    json_t *finding = admin_send(&collector, request, err);
    if (finding && !cli->json)
        flatten(cli->arena, finding);
    return admin_print(cli, finding, NULL, COLUMNS " note");
}

static const struct command *const commands[] = {
    &(const struct command){
        .name = "findings list",
        .summary = "List the steps and the drift found in the main branch's history",
        .usage = "[OPTIONS]",
        .run = list,
    },
    &(const struct command){
        .name = "findings mark",
        .summary = "Say what was decided about a finding",
        .usage = "ID --state STATE [OPTIONS]",
        .operand = "an ID from `framegate findings list`",
        .operand_count = 1,
        .run = mark,
    },
};

const struct command command_findings = {
    .name = "findings",
    .summary = "List and mark the findings in a project's history",
    .details = "FRAMEGATE_URL and FRAMEGATE_TOKEN say where and who. --project, or else "
               "FRAMEGATE_PROJECT\n"
               "(default: default), names the project. Marking needs a token with the write scope.",
    .within = { commands, COUNT(commands) },
};
