#include "runner/commands/commands.h"

#include "core/base/text.h"
#include "runner/cli/lock.h"
#include "runner/cli/workload.h"
#include "runner/live/live.h"
#include "runner/measure/save.h"
#include "runner/os/files.h"
#include "runner/os/system.h"
#include "runner/sample/edits.h"
#include "runner/view/hottest.h"
#include "runner/view/overview.h"

#include <math.h>

#define PROGRESS_INTERVAL_S 1.0

/* The length of a run is not known beforehand. At this one's rate, a far longer one still fits. */
#define SAMPLED_RUN_CPU_S 40

struct session {
    size_t runs, warmup;
    const char *folder;
    struct workload workload;
    struct cli_lock lock;
    bool is_live, is_sampled;
    struct live live;
    struct run_set done;
    double started; /* on clock_seconds */
};

static bool read_options(struct cli *cli, struct session *session, struct error *err)
{
    struct workload_options workload = { .timeout_s = MEASURE_DEFAULT_TIMEOUT_S };
    const struct cli_option options[] = {
        { "runs", "N", "How often to run the command (default: 10)", .count = &session->runs,
          .min = 1, .max = SUBMISSION_MAX_RUNS },
        { "out", "DIR", "The folder for the runs (default: framegate-runs)",
          .text = &session->folder },
        { "live", NULL, "Show the frames in the collector's dashboard as they come",
          .flag = &session->is_live },
        { "sample", NULL, "Also record which functions take the time; this slows the runs",
          .flag = &session->is_sampled },
    };
    cli_options(cli, options, COUNT(options));
    cli_warmup_option(cli, &session->warmup);
    cli_workload_options(cli, &workload, "600");
    cli_lock_option(cli, &session->lock);
    return cli_parse(cli, err) &&
           cli_workload(cli->arena, &workload, (struct launch){ .argv = cli->operands.items },
                        &session->workload, err);
}

/* Rebuilding and running again is the natural way to try a change, and would blend both builds
 * into one measurement. */
static bool set_others_aside(const struct session *session, const struct run *coming,
                             struct error *err)
{
    struct arena scratch = { 0 };
    const char *latest = save_latest(&scratch, session->folder);
    struct run_set earlier;
    bool known =
        latest && load_runs(&scratch, latest, &(struct import_options){ 0 }, &earlier, err);
    const char *difference = known ? runs_differ_in(earlier.runs, coming) : NULL;
    const char *aside = difference ? save_set_aside(&scratch, session->folder, err) : NULL;
    if (aside)
        console_note(arena_printf(&scratch, "%s held runs of another %s. They are now in %s.",
                                  session->folder, difference, aside));
    arena_free(&scratch);
    return aside || !difference;
}

static void show_progress(const struct session *session, double run_started)
{
    size_t done = session->done.count;
    double elapsed_s = clock_seconds() - run_started;
    if (done == 0) {
        console_progress("run 1 of %zu · %.0f s", session->runs, elapsed_s);
        return;
    }
    double each_s = (run_started - session->started) / (double)done;
    double left_s = each_s * (double)(session->runs - done) - fmin(elapsed_s, each_s);
    console_progress("run %zu of %zu · about %.0f s left", done + 1, session->runs, ceil(left_s));
}

/* Until the program has ended or is out of time. */
static void watch(struct measurement *measurement, void *context)
{
    struct session *session = context;
    double started = clock_seconds();
    struct tail *tail = session->is_live ? tail_new(measurement->stream_path) : NULL;
    double interval_s = tail ? LIVE_INTERVAL_S : PROGRESS_INTERVAL_S;
    for (bool over = false; !over;) {
        show_progress(session, started);
        double next_look = fmin(clock_seconds() + interval_s, measurement->deadline);
        over = process_wait(measurement->process, next_look) ||
               next_look >= measurement->deadline || interrupt_pending();
        if (tail)
            live_update(&session->live, tail, session->done.count + 1);
    }
    if (tail)
        tail_free(tail);
}

static bool go_live(struct arena *arena, struct session *session, struct error *err)
{
    if (session->workload.capture)
        return fail(err, ERR_USAGE,
                    "--live needs the probe or --hook, and cannot follow --capture");
    if (!live_open(arena, &session->live, workload_command(arena, &session->workload),
                   session->runs, err))
        return false;
    console_note(arena_printf(arena, "Watch it at %s", session->live.link));
    return true;
}

static bool prepare_sampling(struct arena *arena, struct session *session, struct error *err)
{
    session->workload.sampling = (struct sampling){
        .period_ns = samples_period_ns(SAMPLED_RUN_CPU_S),
        .first_frame = session->warmup,
        .top = edits_top(arena, NULL, NULL),
    };
    return !session->workload.capture ||
           fail(err, ERR_USAGE, "--sample needs the probe or --hook, and cannot go with --capture");
}

static bool record_next(struct arena *arena, struct session *session, struct error *err)
{
    struct run_set *done = &session->done;
    struct run *run = &done->runs[done->count];
    if (!measure_watched(arena, &session->workload, (struct watcher){ watch, session, NULL }, run,
                         err))
        return false;
    if (session->is_sampled)
        run_note(arena, run, "sampled", "the run was sampled, which makes its frames longer");
    if (done->count == 0 && !set_others_aside(session, run, err))
        return false;
    if (!text_equal(run->build.sha256, done->runs->build.sha256))
        return fail(err, ERR_MEASUREMENT, "the program changed while it was being measured");
    done->paths[done->count] = save_run(arena, session->folder, run, err);
    if (!done->paths[done->count])
        return false;
    done->count++;
    return true;
}

static bool mention_kept(const struct session *session, struct error *err)
{
    size_t kept = session->done.count;
    if (kept)
        error_set(err, err->kind, "%s\n  Kept %zu completed run%s in %s.", err->message, kept,
                  text_plural(kept), session->folder);
    return false;
}

static bool record_all(struct arena *arena, struct session *session, struct error *err)
{
    struct run_set *done = &session->done;
    done->runs = arena_array(arena, struct run, session->runs);
    done->paths = arena_array(arena, const char *, session->runs);
    session->started = clock_seconds();

    while (done->count < session->runs) {
        if (!record_next(arena, session, err))
            return fail_within(err, "run %zu of %zu", done->count + 1, session->runs);

        /* The summary will refuse a warmup this long, so further runs would be wasted. */
        if (session->warmup != WARMUP_AUTO &&
            done->runs[done->count - 1].frame_count <= session->warmup)
            break;
    }
    return true;
}

static void print_summary(struct cli *cli, const struct session *session,
                          const struct overview *overview)
{
    if (cli->json) {
        console_print_json(overview_to_json(overview));
        return;
    }
    const struct run_set *done = &session->done;
    struct page page = console_page(cli->arena);
    overview_write(&page, done->runs->command, overview, true);

    if (session->is_sampled)
        hottest_write(&page, done->runs, done->count);
    buffer_printf(page.out, "\n  saved        %s", text_printable(cli->arena, done->paths[0]));
    if (done->count > 1)
        buffer_printf(page.out, " to %s", file_name(done->paths[done->count - 1]));
    buffer_printf(page.out, "\n  see more     framegate show %s\n",
                  text_printable(cli->arena, text_shell_word(cli->arena, session->folder)));
    console_print(page.out);
}

static bool run(struct cli *cli, struct error *err)
{
    struct session session = {
        .runs = 10,
        .folder = "framegate-runs",
    };
    if (!read_options(cli, &session, err) || !folder_make(session.folder, err))
        return false;

    if (session.is_sampled && !prepare_sampling(cli->arena, &session, err))
        return false;

    interrupt_catch();
    bool recorded = cli_lock_take(cli, &session.lock, err) &&
                    (!session.is_live || go_live(cli->arena, &session, err)) &&
                    record_all(cli->arena, &session, err);
    cli_lock_release(&session.lock);

    struct overview overview;
    bool ok = recorded && overview_make(cli->arena, &session.done, session.warmup, &overview, err);
    live_close(&session.live, ok);
    if (!ok)
        return mention_kept(&session, err);
    print_summary(cli, &session, &overview);
    return true;
}

const struct command command_run = {
    .name = "run",
    .summary = "Run a program that has the probe in it, and save each run",
    .usage = "[OPTIONS] -- COMMAND...",
    .details =
        "Each run becomes DIR/run-NNN.fgrun. Runs that are already there stay, and the numbers\n"
        "continue. The program's own output is shown only if it fails.",
    .operand = "a COMMAND to measure, as in: framegate run -- ./game --benchmark",
    .operand_count = 1,
    .takes_command = true,
    .run = run,
};
