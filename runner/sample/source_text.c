#include "runner/sample/source_text.h"

#include "core/base/text.h"
#include "runner/os/files.h"

#include <ctype.h>
#include <string.h>

#define MAX_SOURCE_BYTES ((size_t)64 << 20)
#define MAX_RAW_DELIMITER 16
#define SPACES " \t\r\n\f\v"

bool source_is_compiled(const char *path)
{
    static const char extensions[] =
        " c h cc hh cpp hpp cxx hxx c++ h++ inl inc ipp tpp tcc def in "
        "ixx cppm m mm cu cuh ispc s asm rs zig go d cs swift odin nim "
        "f f90 pas ";
    const char *dot = strrchr(file_name(path), '.');
    struct arena scratch = { 0 };
    bool found = dot && strstr(extensions,
                               arena_printf(&scratch, " %s ", text_lowercase(&scratch, dot + 1)));
    arena_free(&scratch);
    return found;
}

/* Up to the end of `closing`, or of the text. */
static size_t size_through(const char *text, size_t from, const char *closing)
{
    const char *end = strstr(text + from, closing);
    return end ? (size_t)(end - text) + strlen(closing) : strlen(text);
}

/* Of the comment that begins here, or 0. */
static size_t comment_size(const char *at)
{
    if (at[0] == '/' && at[1] == '*')
        return size_through(at, 2, "*/");
    return at[0] == '/' && at[1] == '/' ? strcspn(at, "\n") : 0;
}

/* Of the string or character that begins here, or 0. An apostrophe may also be in a number. */
static size_t literal_size(const char *at)
{
    if (at[0] == 'R' && at[1] == '"') {
        char closing[MAX_RAW_DELIMITER + 3];
        size_t size = strcspn(at + 2, "(\"" SPACES);
        if (size > MAX_RAW_DELIMITER || at[2 + size] != '(')
            return 0;
        snprintf(closing, sizeof closing, ")%.*s\"", (int)size, at + 2);
        return size_through(at, 3 + size, closing);
    }
    if (at[0] != '"' && (at[0] != '\'' || !at[1] || (at[1] != '\\' && at[2] != '\'')))
        return 0;
    size_t size = 1;
    while (at[size] && at[size] != at[0] && at[size] != '\n')
        size += at[size] == '\\' && at[size + 1] ? 2 : 1;
    return size + (at[size] == at[0]);
}

char *source_without_comments(struct arena *arena, const char *text, bool without_literals)
{
    char *code = arena_copy(arena, text, strlen(text));
    for (char *at = code; *at;) {
        size_t comment = comment_size(at), size = comment ? comment : literal_size(at);
        for (size_t i = 0; i < size && (comment || without_literals); i++)
            at[i] = at[i] == '\n' ? '\n' : ' ';
        at += MAX(size, 1);
    }
    return code;
}

char *source_read_code(struct arena *arena, const char *path, bool without_literals)
{
    struct bytes text;
    struct error ignored;
    if (file_kind(path) != FILE_REGULAR ||
        !file_read(arena, path, MAX_SOURCE_BYTES, &text, &ignored))
        return NULL;
    return source_without_comments(arena, (const char *)text.data, without_literals);
}

static struct source_lines lines_new(struct arena *arena, const char *code)
{
    size_t count = 2;
    for (; *code; code++)
        count += *code == '\n';
    return (struct source_lines){ arena_array(arena, size_t, count), count };
}

struct source_lines source_widths(struct arena *arena, const char *code)
{
    struct source_lines widths = lines_new(arena, code);
    for (size_t line = 1; *code; line += *code++ == '\n')
        widths.items[line] += !strchr(SPACES, *code);
    return widths;
}

/* Whether this `[` begins a lambda's captures, and not an index, an attribute or a binding. */
static bool begins_captures(const char *code, const char *at)
{
    const char *before = at, *after = at + strcspn(at, "];");
    while (before > code && strchr(SPACES, before[-1]))
        before--;
    bool follows_value =
        before > code && (isalnum((unsigned char)before[-1]) || strchr("_)][", before[-1]) != NULL);
    if (*after != ']' || at[1] == '[' ||
        (follows_value && (before - code < 6 || !text_starts_with(before - 6, "return"))))
        return false;
    after += 1 + strspn(after + 1, SPACES);
    return *after && (strchr("({<-", *after) || isalpha((unsigned char)*after));
}

struct source_lines source_lambdas(struct arena *arena, const char *code)
{
    struct source_lines starts = lines_new(arena, code);
    size_t *outer = NULL, depth = 0; /* for each open brace, the lambda outside it */
    size_t current = 0, announced = 0, line = 1;
    for (const char *at = code; *at; line += *at++ == '\n') {
        if (*at == '[' && begins_captures(code, at)) {
            announced = line;
        } else if (*at == '{') {
            *arena_push(arena, outer, depth) = current;
            current = announced ? announced : current;
        }
        starts.items[line] = MAX(starts.items[line], MAX(current, announced));
        if (*at == '}' && depth > 0)
            current = outer[--depth];
        if (strchr("{};", *at))
            announced = 0;
    }
    return starts;
}
