#include "runner/cli/html.h"

#include "core/base/embedded.h"
#include "core/base/json.h"
#include "core/report/html.h"
#include "core/view/view.h"

enum {
    PART_STYLE,
    PART_SCRIPT,
};
extern const struct embedded_file embedded_report[];

void cli_html_option(struct cli *cli)
{
    const struct cli_option option = {
        "html",
        "FILE",
        "Also write the report as one web page, with charts",
        .text = &cli->html_path,
    };
    cli_options(cli, &option, 1);
}

static void keep(struct cli *cli, size_t entry, json_t *base, json_t *head)
{
    if (!cli->excerpts)
        cli->excerpts = json_array();
    json_array_append_new(cli->excerpts, json_pack("{s:o, s:o, s:o}", "entry", json_count(entry),
                                                   "base", base, "head", head));
}

void cli_html_keep(struct cli *cli, size_t entry, const struct comparison *comparison,
                   const struct comparison_input *input)
{
    if (cli->html_path)
        keep(cli, entry, view_excerpt(input->base.runs, input->base.run_count, comparison),
             view_excerpt(input->head.runs, input->head.run_count, comparison));
}

static json_t *fetch_side(struct collector collector, const json_t *stored, const char *field)
{
    const char *submission = json_get_text(stored, field);
    if (!submission)
        return json_null();

    struct arena scratch = { 0 };
    struct run *runs = NULL;
    size_t count = 0;
    struct error err;
    collector.arena = &scratch;
    if (!collector_runs(&collector, submission, &runs, &count, &err)) {
        console_warn("the web page lacks a side's frames: %s", err.message);
        count = 0;
    }
    json_t *excerpt = view_excerpt(
        runs, count, comparison_from_json(&scratch, json_object_get(stored, "result")));
    arena_free(&scratch);
    return excerpt;
}

void cli_html_fetch(struct cli *cli, size_t entry, const struct collector *collector,
                    const json_t *stored)
{
    if (cli->html_path)
        keep(cli, entry, fetch_side(*collector, stored, "base_submission"),
             fetch_side(*collector, stored, "head_submission"));
}

void cli_html_render(const struct cli *cli, struct buffer *out, const struct job *job)
{
    const struct html_parts parts = {
        .script = embedded_report[PART_SCRIPT].text,
        .style = embedded_report[PART_STYLE].text,
    };
    report_html(out, job, cli->excerpts, parts);
}
