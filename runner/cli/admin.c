#include "runner/cli/admin.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <inttypes.h>

bool admin_parse(struct cli *cli, struct collector *collector, struct error *err)
{
    const char *project = NULL;
    const struct cli_option option = { "project", "NAME",
                                       "The project (default: FRAMEGATE_PROJECT, or default)",
                                       .text = &project };
    cli_options(cli, &option, 1);
    if (!cli_parse(cli, err) || !collector_from_environment(cli->arena, collector, err))
        return false;
    collector->project = project ? project : collector->project;
    return project_slug_check(collector->project, err);
}

json_t *admin_send(const struct collector *collector, struct admin_request request,
                   struct error *err)
{
    struct buffer text = { 0 };
    if (request.body)
        json_write(&text, request.body, false);
    struct bytes body = buffer_bytes(&text);
    const struct http_request http = { request.method, .body = &body,
                                       .body_count = request.body != NULL,
                                       .is_unique = text_equal(request.method, "POST") };
    json_t *reply = collector_call(collector, request.route, http, request.expected, err);
    json_decref(request.body);
    buffer_free(&text);
    return reply;
}

static const char *cell_text(struct arena *arena, const json_t *row, const char *member)
{
    const json_t *value = json_object_get(row, member);
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    if (json_is_number(value))
        return arena_printf(arena, "%g", json_number_value(value));
    return json_is_string(value) ? text_printable(arena, json_string_value(value)) : "-";
}

static void write_rows(const struct page *page, const json_t *rows, struct words members)
{
    struct column *columns = arena_array(page->arena, struct column, members.count);
    struct grid grid = { .columns = columns, .column_count = members.count };
    for (size_t i = 0; i < members.count; i++)
        columns[i].title = members.items[i];
    for (size_t row = 0; row < json_array_size(rows); row++)
        for (size_t i = 0; i < members.count; i++)
            grid_add(page, &grid,
                     cell_text(page->arena, json_array_get(rows, row), members.items[i]),
                     TONE_PLAIN);
    page_grid(page, &grid);
}

static void write_members(const struct page *page, const json_t *row, struct words members)
{
    for (size_t i = 0; i < members.count; i++)
        page_line(page, arena_printf(page->arena, "%-24s%s", members.items[i],
                                     cell_text(page->arena, row, members.items[i])));
}

bool admin_print(const struct cli *cli, json_t *reply, const char *list, const char *members)
{
    if (!reply)
        return false;
    if (cli->json) {
        console_print_json(reply);
        return true;
    }
    struct page page = console_page(cli->arena);
    struct words names = text_split(cli->arena, members, " ");
    if (list)
        write_rows(&page, json_object_get(reply, list), names);
    else
        write_members(&page, reply, names);
    console_print(page.out);
    json_decref(reply);
    return true;
}

const char *admin_route_of_operand(const struct cli *cli, const char *route, struct error *err)
{
    int64_t id = 0;
    if (text_to_integer(cli->operands.items[0], &id) && id > 0)
        return arena_printf(cli->arena, "%s/%" PRId64, route, id);
    fail(err, ERR_USAGE, "\"%s\" is not an id; give %s", cli->operands.items[0],
         cli->command->operand);
    return NULL;
}
