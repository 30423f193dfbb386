/* --html: the comparison and run views of the dashboard, in one file. A job has no frames, so a
 * command hands over its runs while it has them. Without the option that costs nothing. */
#ifndef RUNNER_CLI_HTML_H
#define RUNNER_CLI_HTML_H

#include "core/comparison/compare.h"
#include "core/report/job.h"
#include "runner/cli/cli.h"
#include "runner/client/collector.h"

/* cli_report_options includes it. */
void cli_html_option(struct cli *cli);

/* `entry` is the result's place in the job: 0 for a command that makes one comparison. */
void cli_html_keep(struct cli *cli, size_t entry, const struct comparison *comparison,
                   const struct comparison_input *input);

/* The same for a comparison that the collector made. Runs that cannot be fetched get a warning. */
void cli_html_fetch(struct cli *cli, size_t entry, const struct collector *collector,
                    const json_t *stored);

void cli_html_render(const struct cli *cli, struct buffer *out, const struct job *job);

#endif
