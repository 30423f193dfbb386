#include "runner/commands/commands.h"

#include "runner/builds/command.h"
#include "runner/builds/remote.h"

static bool read_options(struct cli *cli, struct builds_settings *settings, bool *uploaded,
                         struct error *err)
{
    struct builds_choice *choice = &settings->choice;
    const struct cli_option options[] = {
        { "reference", "VARIANT", "What the others are held against (default: the first)",
          .text = &choice->reference },
        { "variant", "PATTERN", "Only these variants; * stands for any text; may be repeated",
          .list = &choice->variants },
        { "no-build", NULL, "Measure the binaries that are there", .flag = &settings->no_build },
        { "commit", "REVISION", "What is built, or was uploaded (default: git's HEAD)",
          .text = &settings->commit },
        { "uploaded", NULL, "Measure nothing, and compare what the collector has of the commit",
          .flag = uploaded },
    };
    cli_options(cli, options, COUNT(options));
    builds_options(cli, settings, "never");
    if (!cli_parse(cli, err) || !label_check("--commit", settings->commit, err) ||
        !label_check("--machine", choice->machine, err))
        return false;

    bool measures = settings->no_build || settings->no_upload || choice->max_time_s > 0 ||
                    choice->pairs || choice->schedule != SCHEDULE_OF_FILE;
    if (*uploaded && measures)
        return fail(err, ERR_USAGE,
                    "--uploaded measures nothing, so it cannot go with --no-build, --no-upload, "
                    "--max-time, --pairs or --schedule");
    return true;
}

static json_t *compare_uploaded(struct cli *cli, const struct builds_settings *settings,
                                struct error *err)
{
    struct collector collector;
    if (!collector_from_environment(cli->arena, &collector, err))
        return NULL;
    const char *commit = builds_commit(cli->arena, settings->commit, err);
    return commit ? remote_compare(&collector, &settings->choice, commit, err) : NULL;
}

static bool builds(struct cli *cli, struct error *err)
{
    struct builds_settings settings = { 0 };
    bool uploaded = false;
    if (!read_options(cli, &settings, &uploaded, err))
        return false;
    json_t *document =
        uploaded ? compare_uploaded(cli, &settings, err) : builds_measure(cli, &settings, err);
    if (document)
        builds_show(cli, &settings, document);
    return document != NULL;
}

const struct command command_builds = {
    .name = "builds",
    .summary = "Build the variants in framegate.yml, such as O2, LTO and PGO, and compare them",
    .usage = "[OPTIONS]",
    .details =
        "Every variant is measured against the reference on every benchmark, in one balanced\n"
        "schedule. The exit code is 1 if a variant's output checksum differs from the "
        "reference's;\n"
        "being slower fails nothing.\n"
        "\n"
        "With FRAMEGATE_URL set, the collector keeps the table and the dashboard shows it.",
    .run = builds,
};
