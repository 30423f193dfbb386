#include "runner/cli/cli.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/markup.h"
#include "runner/forge/detect.h"
#include "runner/os/system.h"

#include <string.h>

#define CLEAR_LINE "\r\033[K"

/* A line that wrapped could not be replaced, so wrapping is off while progress is written. */
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

static bool progress_shown;

bool cli_colour(FILE *stream)
{
    return terminal_is_interactive(stream) && !environment_get("NO_COLOR");
}

/* All output that may hold users' text passes through here. */
static void put(FILE *stream, const char *lines, bool is_json)
{
    struct buffer disarmed = { 0 };
    if (forge_system_of(environment_get) != FORGE_NONE) {
        markup_log(&disarmed, lines, is_json);
        lines = buffer_text(&disarmed);
    }
    cli_progress_clear();
    fputs(lines, stream);
    fflush(stream);
    buffer_free(&disarmed);
}

void cli_print(struct buffer *text)
{
    put(stdout, buffer_text(text), false);
    buffer_free(text);
}

void cli_print_json(json_t *document)
{
    struct buffer text = { 0 };
    json_write(&text, document, true);
    buffer_putc(&text, '\n');
    put(stdout, buffer_text(&text), true);
    buffer_free(&text);
    json_decref(document);
}

/* Our own further lines begin with a space. Any other line break came with a user's text. */
static void say(const char *label, const char *message)
{
    struct arena arena = { 0 };
    struct buffer text = { 0 };
    buffer_printf(&text, "framegate: %s", label);
    for (const char *line = message; line;) {
        const char *end = strstr(line, "\n ");
        size_t size = end ? (size_t)(end - line) : strlen(line);
        buffer_printf(&text, "%s\n", text_printable(&arena, arena_copy(&arena, line, size)));
        line = end ? end + 1 : NULL;
    }
    put(stderr, buffer_finish(&text, &arena), false);
    arena_free(&arena);
}

void cli_note(const char *message)
{
    say("", message);
}

void cli_warn(const char *format, ...)
{
    struct arena arena = { 0 };
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(&arena, format, args);
    va_end(args);
    say(cli_colour(stderr) ? "\033[1;33mwarning:\033[0m " : "warning: ", message);
    arena_free(&arena);
}

void cli_progress(const char *format, ...)
{
    if (!terminal_is_interactive(stderr))
        return;
    struct arena arena = { 0 };
    va_list args;
    va_start(args, format);
    const char *line = text_printable(&arena, arena_vprintf(&arena, format, args));
    va_end(args);
    put(stderr, arena_printf(&arena, CLEAR_LINE WRAP_OFF "%s" WRAP_ON, line), false);
    progress_shown = true;
    arena_free(&arena);
}

void cli_progress_clear(void)
{
    if (progress_shown)
        fputs(CLEAR_LINE, stderr);
    progress_shown = false;
}

void cli_print_error(const struct cli *cli, const struct error *err)
{
    if (cli->json) {
        cli_print_json(json_from_error(err));
        return;
    }
    say("", err->message);
    if (err->kind == ERR_USAGE && cli->command)
        fprintf(stderr, "See `framegate %s --help`.\n", cli->command->name);
    else if (err->kind == ERR_USAGE)
        fputs("See `framegate --help`.\n", stderr);
}
