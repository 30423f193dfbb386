#include "runner/console/console.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/markup.h"
#include "runner/os/system.h"

#include <string.h>

#define CLEAR_LINE "\r\033[K"

/* A line that wrapped could not be replaced, so wrapping is off while progress is written. */
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

static bool progress_shown, escapes_commands;

void console_escape_commands(void)
{
    escapes_commands = true;
}

bool console_colour(FILE *stream)
{
    return terminal_is_interactive(stream) && !environment_get("NO_COLOR");
}

struct page console_page(struct arena *arena)
{
    return (struct page){ arena, arena_new(arena, struct buffer),
                          console_colour(stdout) ? PAGE_COLOUR : PAGE_PLAIN };
}

/* All output that may hold users' text passes through here. */
static void put(FILE *stream, const char *lines, bool is_json)
{
    struct buffer escaped = { 0 };
    if (escapes_commands) {
        markup_log(&escaped, lines, is_json);
        lines = buffer_text(&escaped);
    }
    console_progress_clear();
    fputs(lines, stream);
    fflush(stream);
    buffer_free(&escaped);
}

void console_print(struct buffer *text)
{
    put(stdout, buffer_text(text), false);
    buffer_free(text);
}

void console_print_json(json_t *document)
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

void console_note(const char *message)
{
    say("", message);
}

void console_warn(const char *format, ...)
{
    struct arena arena = { 0 };
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(&arena, format, args);
    va_end(args);
    say(console_colour(stderr) ? "\033[1;33mwarning:\033[0m " : "warning: ", message);
    arena_free(&arena);
}

void console_progress(const char *format, ...)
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

void console_progress_clear(void)
{
    if (progress_shown)
        fputs(CLEAR_LINE, stderr);
    progress_shown = false;
}
