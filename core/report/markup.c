#include "core/report/markup.h"

#include "core/base/text.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define CLOSING_MARKS ".,;:)%"

struct escape {
    const char *from, *to;
};

static const char *escaped(struct arena *arena, const char *text, const struct escape *escapes,
                           size_t count)
{
    struct buffer out = { 0 };
    while (*text) {
        size_t i = 0;
        while (i < count && !text_starts_with(text, escapes[i].from))
            i++;
        if (i == count) {
            buffer_putc(&out, *text++);
        } else {
            buffer_puts(&out, escapes[i].to);
            text += strlen(escapes[i].from);
        }
    }
    return buffer_finish(&out, arena);
}

const char *markup_code(struct arena *arena, const char *text)
{
    size_t longest = 0;
    size_t run = 0;
    for (const char *at = text; *at; at++) {
        run = *at == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    char *fence = memset(arena_array(arena, char, longest + 2), '`', longest + 1);
    const char *padding = longest || !*text ? " " : "";
    return arena_printf(arena, "%s%s%s%s%s", fence, padding, text, padding, fence);
}

const char *markup_mention(struct arena *arena, const char *text)
{
    bool is_mention = text[0] == '@' && strspn(text + 1, LETTERS DIGITS) > 0 &&
                      !text[1 + strspn(text + 1, LETTERS DIGITS "-_./")];
    return is_mention ? text : markup_code(arena, text);
}

static bool is_ascii(char byte)
{
    return (byte & 0x80) == 0;
}

/* Punctuation is plain only where a sentence has it: "(3.6%);" but not "%3", "a.io" or "GH-1". */
static bool is_plain(const char *word)
{
    size_t end = strlen(word);
    while (end && strchr(CLOSING_MARKS, word[end - 1]))
        end--;
    for (size_t i = strspn(word, "("); i < end; i++) {
        bool before_digit = word[i + 1] >= '0' && word[i + 1] <= '9';
        bool after_letter = i > 0 && strchr(LETTERS, word[i - 1]);
        bool in_number = strchr(".,+-", word[i]) && before_digit && !after_letter;
        bool in_word = strchr("-'", word[i]) && !before_digit;
        if (is_ascii(word[i]) && !strchr(LETTERS DIGITS, word[i]) && !in_number && !in_word)
            return false;
    }
    return true;
}

/* Messages quote commands as text_quote_command does. If one starts here, gives it and moves on. */
static const char *take_quotation(struct arena *arena, const char **text)
{
    bool doubled = text_starts_with(*text, "`` ");
    const char *mark = doubled ? " ``" : "`", *start = *text + strlen(mark);
    const char *end = **text == '`' ? strstr(start, mark) : NULL;
    const char *rest = end ? end + strlen(mark) : NULL;
    if (!rest || !strchr(" ", rest[strspn(rest, CLOSING_MARKS)]))
        return NULL;
    *text = rest;
    return arena_copy(arena, start, (size_t)(end - start));
}

/* A backslash would stop Markdown, but mentions and references are found afterwards, in the HTML.
 * Only code is left alone by both. */
const char *markup_prose(struct arena *arena, const char *text)
{
    struct buffer out = { 0 };
    while (*text) {
        const char *quoted = take_quotation(arena, &text);
        if (quoted)
            buffer_puts(&out, markup_code(arena, quoted));
        size_t size = strcspn(text, " ");
        const char *word = arena_copy(arena, text, size);
        buffer_puts(&out, is_plain(word) ? word : markup_code(arena, word));
        text += size + strspn(text + size, " ");
        if (*text)
            buffer_putc(&out, ' ');
    }
    return buffer_finish(&out, arena);
}

const char *markup_cell(struct arena *arena, const char *markdown)
{
    /* Parsers disagree on whether a bar after two backslashes ends the cell. */
    static const struct escape escapes[] = { { "\\|", "\\\\x7c" }, { "|", "\\|" } };
    return escaped(arena, markdown, escapes, COUNT(escapes));
}

const char *markup_xml(struct arena *arena, const char *text)
{
    static const struct escape escapes[] = {
        { "&", "&amp;" },
        { "<", "&lt;" },
        { ">", "&gt;" },
        { "\"", "&quot;" },
        { "\xef\xbf\xbe", "\\ufffe" }, /* valid UTF-8, but not characters of XML */
        { "\xef\xbf\xbf", "\\uffff" },
    };
    return escaped(arena, text, escapes, COUNT(escapes));
}

const char *markup_workflow_message(struct arena *arena, const char *text)
{
    static const struct escape escapes[] = { { "%", "%25" }, { "\r", "%0D" }, { "\n", "%0A" } };
    struct buffer quiet = { 0 };
    markup_log(&quiet, text, false);
    return escaped(arena, buffer_finish(&quiet, arena), escapes, COUNT(escapes));
}

const char *markup_workflow_property(struct arena *arena, const char *text)
{
    static const struct escape escapes[] = { { ":", "%3A" }, { ",", "%2C" } };
    return escaped(arena, markup_workflow_message(arena, text), escapes, COUNT(escapes));
}

const char *markup_teamcity(struct arena *arena, const char *text)
{
    static const struct escape escapes[] = {
        { "|", "||" }, { "'", "|'" }, { "[", "|[" }, { "]", "|]" }, { "\n", "|n" }, { "\r", "|r" },
    };
    return escaped(arena, text, escapes, COUNT(escapes));
}

void markup_log(struct buffer *out, const char *lines, bool is_json)
{
    bool in_margin = true; /* GitHub skips any Unicode space, so all but ASCII counts as margin */
    for (const char *at = lines; *at; at++) {
        bool colons = in_margin && text_starts_with(at, "::");
        bool hashes = text_starts_with(at, "##") && at[2 + strspn(at + 2, LETTERS)] == '[';
        if (colons || hashes)
            buffer_printf(out, is_json ? "\\u%04x" : "\\x%02x", (unsigned)*at);
        else
            buffer_putc(out, *at);

        if (*at == '\n' || *at == '\r')
            in_margin = true;
        else if (is_ascii(*at) && *at > ' ')
            in_margin = false;
    }
}
