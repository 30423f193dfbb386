#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/words.h"
#include "runner/ab/calibration.h"
#include "runner/cli/lock.h"
#include "runner/cli/workload.h"
#include "runner/os/system.h"

#include <math.h>

#define DEFAULT_MAX_TIME_S 60

static json_t *ability_to_json(const struct ability *ability)
{
    if (ability->pairs == 0)
        return json_null();
    double pass_s = ability->pairs_to_pass ? (double)ability->pairs_to_pass * ability->pair_s : NAN;
    json_t *object = json_object();
    json_object_set_new(object, "pairs", json_count(ability->pairs));
    json_object_set_new(object, "pair_s", json_figure(ability->pair_s));
    json_object_set_new(object, "median_ms", json_figure(ability->median_ms));
    json_object_set_new(object, "change_pct", json_figure(ability->change_pct));
    json_object_set_new(object, "detectable_pct", json_figure(ability->detectable_pct));
    json_object_set_new(object, "pass_s", json_figure(pass_s));
    json_object_set_new(object, "false_alarm", json_boolean(ability->false_alarm));
    return object;
}

static json_t *calibration_to_json(const struct calibration *calibration)
{
    const struct advice *advice = &calibration->advice;
    json_t *object = json_object();
    json_object_set_new(object, "schedule", json_text(schedule_names[advice->schedule]));
    json_object_set_new(object, "fallback", json_text(calibration->fallback));
    json_object_set_new(object, "frames", json_count(calibration->frames));
    json_object_set_new(object, "threshold_pct", json_figure(calibration->threshold_pct));
    json_object_set_new(object, "lockstep", ability_to_json(&calibration->lockstep));
    json_object_set_new(object, "interleaved", ability_to_json(&calibration->interleaved));
    json_object_set_new(object, "distortion_pct", json_figure(calibration->distortion_pct));
    json_object_set_new(object, "frozen", json_boolean(calibration->frozen));
    json_object_set_new(object, "parked_cpu_share", json_figure(calibration->parked_cpu_share));
    json_object_set_new(object, "suggested",
                        json_pack("{s:o, s:o}", "threshold_pct", json_figure(advice->threshold_pct),
                                  "max_time_s", json_figure(advice->max_time_s)));
    json_object_set_new(object, "elapsed_s", json_figure(calibration->elapsed_s));
    return object;
}

static void write_ability(struct buffer *out, const struct ability *ability, double threshold_pct)
{
    buffer_printf(out, "  %-14s", schedule_names[ability->schedule]);
    if (ability->detectable_pct < POLICY_MAX_THRESHOLD_PCT)
        buffer_printf(out, "detects %.1f%%", ability->detectable_pct);
    else
        buffer_puts(out, "detects nothing");
    buffer_printf(out, " with %zu pairs in %.1f s; ", ability->pairs,
                  (double)ability->pairs * ability->pair_s);

    if (ability->false_alarm)
        buffer_printf(out, "FAILED the unchanged program at %g%%\n", threshold_pct);
    else if (ability->pairs_to_pass)
        buffer_printf(out, "ruled out %g%% after %.1f s\n", threshold_pct,
                      (double)ability->pairs_to_pass * ability->pair_s);
    else
        buffer_printf(out, "did not rule out %g%%\n", threshold_pct);
}

static void write_lockstep(struct arena *arena, struct buffer *out,
                           const struct calibration *calibration)
{
    if (calibration->fallback) {
        buffer_printf(out, "  %-14snot usable: %s\n", "lockstep",
                      text_printable(arena, calibration->fallback));
        return;
    }
    buffer_printf(out, "  %-14s%s (%+.0f%%); a parked side uses %.0f%% of a core%s\n\n",
                  "in lockstep", words_ms(arena, calibration->lockstep.median_ms),
                  calibration->distortion_pct, 100 * calibration->parked_cpu_share,
                  calibration->frozen ? ", so it is frozen" : "");
    write_ability(out, &calibration->lockstep, calibration->threshold_pct);
}

static void write_advice(struct buffer *out, const struct calibration *calibration)
{
    const struct advice *advice = &calibration->advice;
    buffer_printf(out, "\n  %-14s", "suggested");
    if (isnan(advice->threshold_pct)) {
        buffer_puts(out, "too few pairs to tell; raise --max-time, or make the runs shorter\n");
        return;
    }
    buffer_printf(out, "framegate ab --threshold %g --max-time %.0f\n", advice->threshold_pct,
                  advice->max_time_s);
    if (advice->threshold_pct > calibration->threshold_pct)
        buffer_printf(out, "  %-14s%g%% needs longer runs or a quieter machine\n", "",
                      calibration->threshold_pct);
}

static void print_calibration(const struct cli *cli, const struct workload *workload,
                              const struct calibration *calibration)
{
    if (cli->json) {
        console_print_json(calibration_to_json(calibration));
        return;
    }
    struct arena *arena = cli->arena;
    struct buffer out = { 0 };
    buffer_printf(&out, "%s against itself · %zu frames a run\n\n",
                  text_printable(arena, workload_command(arena, workload)), calibration->frames);
    buffer_printf(&out, "  %-14s%s\n", "frame alone",
                  words_ms(arena, calibration->interleaved.median_ms));
    write_lockstep(arena, &out, calibration);
    write_ability(&out, &calibration->interleaved, calibration->threshold_pct);
    write_advice(&out, calibration);
    console_print(&out);
}

static bool calibrate(struct cli *cli, struct error *err)
{
    struct workload workload;
    struct workload_options how = { 0 };
    struct cli_lock lock = { 0 };
    struct ab_request request = {
        .base = { .workloads = &workload, .workload_count = 1 },
        .head = { .workloads = &workload, .workload_count = 1 },
        .policy = policy_default(),
        .max_time_s = DEFAULT_MAX_TIME_S,
        .explain = AB_EXPLAIN_NEVER,
        .progress = console_progress,
    };
    const struct cli_option options[] = {
        { "max-time", "SECONDS", "How long to measure, for both schedules together (default: 60)",
          .number = &request.max_time_s, .max = AB_LONGEST_MAX_TIME_S },
        { "threshold", "PERCENT", "The smallest slowdown that you want to catch (default: 2)",
          .number = &request.policy.threshold_pct, .max = POLICY_MAX_THRESHOLD_PCT },
    };
    cli_options(cli, options, COUNT(options));
    cli_gate_option(cli, &request.policy.gate);
    cli_warmup_option(cli, &request.policy.warmup);
    cli_workload_options(cli, &how, AB_DEFAULT_TIMEOUT_TEXT);
    cli_lock_option(cli, &lock);
    if (!cli_parse(cli, err))
        return false;
    if (how.timeout_s == 0)
        how.timeout_s = ab_default_timeout_s(request.max_time_s);
    if (!cli_workload(cli->arena, &how, (struct launch){ .argv = cli->operands.items }, &workload,
                      err))
        return false;

    interrupt_catch();
    struct calibration calibration;
    bool ok = cli_lock_take(cli, &lock, err) &&
              calibration_measure(cli->arena, &request, &calibration, err);
    cli_lock_release(&lock);
    if (ok)
        print_calibration(cli, &workload, &calibration);
    return ok;
}

const struct command command_calibrate = {
    .name = "calibrate",
    .summary = "Find what this machine can detect in a program, and how long that takes",
    .usage = "[OPTIONS] -- COMMAND...",
    .details =
        "Runs the command against itself, in lockstep and interleaved, and suggests settings\n"
        "for `framegate ab`. Run it on the machine, and under the load, that will judge.",
    .operand = "a COMMAND to measure, as in: framegate calibrate -- ./game --benchmark",
    .operand_count = 1,
    .takes_command = true,
    .run = calibrate,
};
