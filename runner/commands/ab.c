#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/ab/ab.h"
#include "runner/cli/groups.h"
#include "runner/cli/html.h"
#include "runner/cli/job.h"
#include "runner/cli/lock.h"
#include "runner/cli/noise.h"
#include "runner/cli/workload.h"
#include "runner/measure/save.h"
#include "runner/os/files.h"
#include "runner/os/system.h"

struct side_options {
    struct words commands, binaries;
};

struct settings {
    struct ab_request request;
    const char *folder;
    struct cli_lock lock;
};

static bool make_side(struct arena *arena, enum side_name name, struct side_options side,
                      struct workload_options options, struct ab_side *made, struct error *err)
{
    const char *option = side_names[name];
    size_t count = side.commands.count;
    if (count > AB_MAX_LAYOUTS)
        return fail(err, ERR_USAGE, "--%s may be given at most %d times", option, AB_MAX_LAYOUTS);
    if (side.binaries.count && side.binaries.count != count)
        return fail(err, ERR_USAGE, "give one --%s-binary for each --%s, or none", option, option);

    struct workload *workloads = arena_array(arena, struct workload, count);
    *made = (struct ab_side){ .workloads = workloads, .workload_count = count };
    for (size_t i = 0; i < count; i++) {
        if (side.binaries.count)
            options.build.binary = side.binaries.items[i];
        struct launch launch = { .shell = side.commands.items[i] };
        if (!cli_workload(arena, &options, launch, &workloads[i], err))
            return false;
        workloads[i].learnt = workloads->learnt;
    }
    return true;
}

static bool read_options(struct cli *cli, struct settings *settings, struct error *err)
{
    struct ab_request *request = &settings->request;
    struct side_options base = { 0 }, head = { 0 };
    struct workload_options workload = { 0 };
    int schedule = AB_AUTO, freeze = AB_FREEZE_AUTO;
    size_t seed = 0;
    const struct cli_option options[] = {
        { "base", "COMMAND", "A shell command for the program before the change; may be repeated",
          .list = &base.commands, .required = true },
        { "head", "COMMAND", "The same for the program after it", .list = &head.commands,
          .required = true },
        { "max-time", "SECONDS",
          "Give up as inconclusive after this long (default: 120, or 14 pairs of long runs)",
          .number = &request->max_time_s, .max = AB_LONGEST_MAX_TIME_S },
        { "pairs", "N", "Make exactly this many pairs, however long they take",
          .count = &request->pairs, .min = 1, .max = SUBMISSION_MAX_RUNS },
        { "min-pairs", "N",
          "The fewest that can pass long runs whose noise is remembered (default: 6)",
          .count = &request->min_pairs, .min = 2, .max = DEFAULT_MIN_PAIRS },
        { "schedule", "auto|lockstep|interleaved",
          "Take turns by frames or by whole runs (default: lockstep where it is sound)",
          .choice = &schedule, .choices = ab_schedule_names, .max = AB_SCHEDULE_COUNT },
        { "frames-per-turn", "N",
          "The length of a turn in lockstep (default: as the program needs)",
          .count = &request->frames_per_turn, .min = 1, .max = RUN_MAX_FRAMES },
        { "freeze", "auto|always|never",
          "Stop all threads of the side that waits (default: if several are at work)",
          .choice = &freeze, .choices = ab_freeze_names, .max = AB_FREEZE_COUNT },
        { "seed", "N", "Repeat the order of the runs of an earlier comparison", .count = &seed,
          .min = 1, .max = AB_MAX_SEED },
        { "out", "DIR", "Save the runs in DIR/base and DIR/head", .text = &settings->folder },
        { "base-binary", "FILE", "The program that --base starts, if a script starts it",
          .list = &base.binaries },
        { "head-binary", "FILE", "The same for --head", .list = &head.binaries },
    };
    cli_options(cli, options, COUNT(options));
    cli_policy_options(cli, &request->policy);
    cli_workload_options(cli, &workload, AB_DEFAULT_TIMEOUT_TEXT);
    int explain = AB_EXPLAIN_AUTO;
    cli_explain_option(cli, &explain, "after a regression");
    cli_lock_option(cli, &settings->lock);
    if (!cli_parse(cli, err))
        return false;

    cli_add_allowances(&request->policy.accepted, &request->policy.accepted);
    request->schedule = (enum ab_schedule)schedule;
    request->freeze = (enum ab_freeze)freeze;
    request->explain = (enum ab_explain)explain;
    request->limit_holds_sampling = true;
    request->seed = seed;
    request->limit_s = request->max_time_s;
    if (workload.timeout_s == 0)
        workload.timeout_s = ab_default_timeout_s(request->max_time_s);
    return make_side(cli->arena, SIDE_BASE, base, workload, &request->base, err) &&
           make_side(cli->arena, SIDE_HEAD, head, workload, &request->head, err);
}

/* Pairs of two comparisons in one folder would be judged as one. */
static bool prepare_folders(struct arena *arena, const char *folder, struct error *err)
{
    for (enum side_name side = SIDE_BASE; folder && side <= SIDE_HEAD; side++) {
        const char *path = file_join(arena, folder, side_names[side]);
        if (save_latest(arena, path))
            return fail(err, ERR_CONFLICT,
                        "%s already holds runs, which are never replaced; choose another --out",
                        path);
        if (!folder_make(path, err))
            return false;
    }
    return true;
}

static bool save_pairs(struct arena *arena, const char *folder,
                       const struct comparison_input *input, struct error *err)
{
    for (size_t i = 0; folder && i < input->head.run_count; i++)
        if (!save_run(arena, file_join(arena, folder, "base"), &input->base.runs[i], err) ||
            !save_run(arena, file_join(arena, folder, "head"), &input->head.runs[i], err))
            return false;
    return true;
}

/* As it was typed, but without --out, whose folder is taken now. */
static const char *reproduce_command(const struct cli *cli)
{
    struct buffer line = { 0 };
    buffer_puts(&line, "framegate ab");
    for (size_t i = 0; i < cli->arguments.count; i++) {
        const char *word = cli->arguments.items[i];
        if (text_equal(word, "--out"))
            i++;
        else if (!text_starts_with(word, "--out="))
            buffer_printf(&line, " %s", text_shell_word(cli->arena, word));
    }
    return buffer_finish(&line, cli->arena);
}

static json_t *measurement_to_json(const struct ab_outcome *outcome)
{
    json_t *object = json_object();
    json_object_set_new(object, "elapsed_s", json_figure(outcome->elapsed_s));
    json_object_set_new(object, "sampling_s", json_figure(outcome->sampling_s));
    json_object_set_new(object, "seed", json_count(outcome->seed));
    json_object_set_new(object, "frozen", json_boolean(outcome->frozen));
    json_object_set_new(object, "parked_cpu_share", json_figure(outcome->parked_cpu_share));
    return object;
}

/* All that makes it the same benchmark, played in the same way. Head's command may be any. */
static const char *noise_subject_of(struct arena *arena, const struct ab_request *request)
{
    const struct workload *base = request->base.workloads;
    struct error ignored;
    const char *here = file_absolute(arena, ".", &ignored);
    return arena_printf(arena, "ab\n%s\n%s\n%s\n%zu %d", here ? here : "", base->launch.shell,
                        base->machine.name, request->frames_per_turn, (int)request->freeze);
}

/* Pairs are saved even without a verdict, and a verdict is printed even if saving fails. */
static bool measure(struct cli *cli, const struct settings *settings, struct error *err)
{
    struct ab_outcome outcome;
    struct error unsaved;
    struct ab_request request = settings->request;
    const char *subject = noise_subject_of(cli->arena, &request);
    request.noise = cli_noise_load(cli->arena, subject);
    bool measured = ab_compare(cli->arena, &request, &outcome, err);
    bool saved = save_pairs(cli->arena, settings->folder, &outcome.input, &unsaved);
    if (!saved)
        console_warn("the runs were not all saved: %s", unsaved.message);
    if (!measured)
        return false;

    cli_noise_learn(cli->arena, subject, &outcome);
    json_t *document = comparison_to_json(&outcome.comparison);
    json_object_set_new(document, "measurement", measurement_to_json(&outcome));
    cli_html_keep(cli, 0, &outcome.comparison, &outcome.input);
    cli_print_result(cli, &outcome.comparison, document, reproduce_command(cli), NULL);
    if (!saved)
        cli->exit_code = EXIT_TROUBLE;
    return true;
}

static bool ab(struct cli *cli, struct error *err)
{
    struct settings settings = {
        .request = { .policy = policy_default(), .progress = console_progress },
    };
    if (!read_options(cli, &settings, err))
        return false;

    interrupt_catch();
    bool ok = cli_lock_take(cli, &settings.lock, err) &&
              prepare_folders(cli->arena, settings.folder, err) && measure(cli, &settings, err);
    cli_lock_release(&settings.lock);
    return ok;
}

const struct command command_ab = {
    .name = "ab",
    .summary = "Run two programs against each other until it is clear whether head is slower",
    .usage = "--base 'COMMAND' --head 'COMMAND' [OPTIONS]",
    .details =
        "Where it is sound, both run at once and take turns at FG_FRAME(), so that they meet the\n"
        "same noise. Otherwise whole runs alternate, and the result says why.\n"
        "\n"
        "Code layout alone can move frame time by a few percent. Build both sides with\n"
        "-falign-functions=64 -falign-loops=64, or repeat --base and --head with differently\n"
        "linked binaries.",
    .run = ab,
};
