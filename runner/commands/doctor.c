#include "runner/commands/commands.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/cli/lock.h"
#include "runner/doctor/doctor.h"
#include "runner/os/code.h"
#include "runner/os/system.h"

#include <string.h>

/* Replacing a shorter one would hit ordinary words, and the collector issues none so short. */
#define SHORTEST_SECRET 8

#define LOCK_WAIT_S 3

static const struct {
    const char *code, *heading;
    enum tone tone;
} results[CHECK_RESULT_COUNT] = {
    [CHECK_WORKS] = { "works", "✓ works    ", TONE_GOOD },
    [CHECK_FAILS] = { "fails", "✗ fails    ", TONE_BAD },
    [CHECK_NOT_TRIED] = { "not_tried", "- not tried", TONE_QUIET },
};

static bool check_names(const struct cli *cli, struct error *err)
{
    struct words names = { 0 };
    for (size_t i = 0; i < DOCTOR_CHECK_COUNT; i++)
        words_add(cli->arena, &names, doctor_checks[i].name);
    for (size_t i = 0; i < cli->operands.count; i++)
        if (!words_have(names, cli->operands.items[i]))
            return fail(err, ERR_USAGE, "there is no check \"%s\"; there are %s",
                        cli->operands.items[i], text_list(cli->arena, names));
    return true;
}

/* The output is meant to be pasted to others, and a token in the wrong variable would be quoted. */
static const char *without_token(struct arena *arena, const char *text)
{
    const char *variable = environment_get("FRAMEGATE_TOKEN");
    struct words parts = text_split(arena, variable ? variable : "", " \t\r\n");
    if (parts.count == 0 || strlen(parts.items[0]) < SHORTEST_SECRET)
        return text;
    const char *token = parts.items[0];
    struct buffer safe = { 0 };
    for (const char *found; (found = strstr(text, token)); text = found + strlen(token))
        buffer_printf(&safe, "%.*s(the token)", (int)(found - text), text);
    buffer_puts(&safe, text);
    return buffer_finish(&safe, arena);
}

static void print_diagnosis(struct arena *arena, const char *name, struct diagnosis diagnosis)
{
    struct page page = console_page(arena);
    buffer_printf(
        page.out, "%s  %s\n",
        page_toned(&page, results[diagnosis.result].heading, results[diagnosis.result].tone),
        page_toned(&page, name, TONE_STRONG));
    struct words lines = text_split(arena, diagnosis.message, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = text_printable(arena, lines.items[i]);
        if (*line == ' ') /* a program's output */
            buffer_printf(page.out, "%s\n", line);
        else
            page_paragraph(&page, line);
    }
    if (diagnosis.advice)
        page_warning(&page, text_printable(arena, diagnosis.advice));
    console_print(page.out);
    fflush(stdout);
}

struct examination {
    struct cli_lock lock;
    struct diagnosis without_lock; /* its message is NULL unless taking the lock has failed */
    struct doctor doctor;
    json_t *checks;
    struct words names[CHECK_RESULT_COUNT];
};

static struct diagnosis explain_lock(struct arena *arena, const struct error *err)
{
    if (err->kind == ERR_CONFLICT)
        return (struct diagnosis){
            CHECK_NOT_TRIED,
            arena_printf(arena, "It needs the lock, which %s holds.", err->message),
            "Try again when that has ended, or give --no-lock, which disturbs its measurements.",
        };
    return (struct diagnosis){
        CHECK_FAILS,
        arena_printf(arena, "Nothing can be measured: %s.", err->message),
        "Set FRAMEGATE_LOCK to a file in a folder that you can write, or unset it.",
    };
}

/* Only the first check that needs the lock waits for it. */
static bool has_lock(const struct cli *cli, struct examination *examination)
{
    struct error err;
    if (!examination->without_lock.message && !cli_lock_take(cli, &examination->lock, &err))
        examination->without_lock = explain_lock(cli->arena, &err);
    return !examination->without_lock.message;
}

static bool examine(const struct cli *cli, struct examination *examination,
                    const struct doctor_check *check, struct error *err)
{
    bool may_run = !check->measures || has_lock(cli, examination);
    console_progress("trying: %s", check->name);
    double started = clock_seconds();
    struct diagnosis diagnosis =
        may_run ? doctor_try(&examination->doctor, check) : examination->without_lock;
    if (interrupt_pending())
        return fail(err, ERR_MEASUREMENT, "interrupted");

    diagnosis.message = without_token(cli->arena, diagnosis.message);
    words_add(cli->arena, &examination->names[diagnosis.result], check->name);
    json_array_append_new(examination->checks,
                          json_pack("{s:s, s:s, s:o, s:o, s:o}", "name", check->name, "result",
                                    results[diagnosis.result].code, "message",
                                    json_text(diagnosis.message), "advice",
                                    json_text(diagnosis.advice), "elapsed_s",
                                    json_figure(clock_seconds() - started)));
    if (!cli->json)
        print_diagnosis(cli->arena, check->name, diagnosis);
    return true;
}

/* With exit code 2, every command's document has "error". */
static void conclude(struct cli *cli, const struct examination *examination)
{
    const struct words *names = examination->names;
    struct error failure = { 0 };
    if (names[CHECK_FAILS].count) {
        error_set(&failure, ERR_MEASUREMENT, "failed: %s",
                  text_list(cli->arena, names[CHECK_FAILS]));
        cli->exit_code = EXIT_TROUBLE;
    }
    if (cli->json) {
        json_t *document = failure.kind ? json_from_error(&failure) : json_object();
        json_object_set(document, "checks", examination->checks);
        console_print_json(document);
        return;
    }
    struct buffer line = { 0 };
    buffer_printf(&line, "\n%zu worked, %zu not tried, %zu %s\n", names[CHECK_WORKS].count,
                  names[CHECK_NOT_TRIED].count, names[CHECK_FAILS].count,
                  failure.kind ? failure.message : "failed");
    console_print(&line);
}

static bool doctor(struct cli *cli, struct error *err)
{
    struct examination examination = {
        .lock = { .max_wait_s = LOCK_WAIT_S },
        .doctor = { .arena = cli->arena },
    };
    cli_lock_option(cli, &examination.lock);
    if (!cli_parse(cli, err) || !check_names(cli, err))
        return false;

    interrupt_catch();
    code_set_debug_finder(NULL); /* no collector has these programs, and one that is down is slow */
    examination.checks = json_array();
    bool ok = true;
    for (size_t i = 0; ok && i < DOCTOR_CHECK_COUNT; i++)
        if (cli->operands.count == 0 || words_have(cli->operands, doctor_checks[i].name))
            ok = examine(cli, &examination, &doctor_checks[i], err);
    doctor_close(&examination.doctor);
    cli_lock_release(&examination.lock);
    if (ok)
        conclude(cli, &examination);
    json_decref(examination.checks);
    return ok;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "Try on this machine what framegate needs, and say what to do about the rest",
    .usage = "[CHECK...] [OPTIONS]",
    .details =
        "It needs no project, and takes under a minute. Without names it makes every check:\n"
        "\n"
        "  compiler   CC, or the first compiler on the PATH, builds a program with the probe\n"
        "  clock      The clock is fine enough, and the probe's agrees with the system's\n"
        "  quota      No CPU quota pauses a program unnoticed\n"
        "  lockstep   A built-in program passes against itself, and fails with twice the work\n"
        "  hook       A program without the probe gets frames, GPU times and the GPU's name\n"
        "  sampler    Samples land in the block that does the work\n"
        "  lines      Samples of what that compiler built lead to the right line\n"
        "  collector  FRAMEGATE_URL answers. Nothing there is changed\n"
        "  token      It accepts FRAMEGATE_TOKEN for FRAMEGATE_PROJECT\n"
        "\n"
        "The exit code is 2 if a check fails. One that cannot be tried is no failure.",
    .operand = "a check's name",
    .takes_more = true,
    .run = doctor,
};
