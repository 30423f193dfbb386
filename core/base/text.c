#include "core/base/text.h"

#include "core/base/buffer.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

/* The size of the UTF-8 character at `text`, or 0 if it is malformed. */
static size_t read_character(const char *text, size_t size, uint32_t *character)
{
    static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
    const uint8_t *bytes = (const uint8_t *)text;

    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;

    size_t length = 0;
    while (length < 5 && bytes[0] & (0x80 >> length))
        length++;
    if (length < 2 || length > 4 || length > size)
        return 0;

    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = value >= 0xd800 && value <= 0xdfff;
    if (value < least[length] || value > 0x10ffff || surrogate)
        return 0;
    *character = value;
    return length;
}

bool text_is_utf8(const char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        uint32_t character;
        size_t length = read_character(text + at, size - at, &character);
        if (!length)
            return false;
        at += length;
    }
    return true;
}

char *text_clean(struct arena *arena, const char *text, size_t size)
{
    struct buffer out = { 0 };
    for (size_t at = 0; at < size;) {
        uint32_t character;
        size_t length = read_character(text + at, size - at, &character);
        if (character == 0) {
            buffer_puts(&out, "\xef\xbf\xbd");
        } else if (length) {
            buffer_append(&out, text + at, length);
        } else {
            buffer_putc(&out, (char)(0xc0 | character >> 6));
            buffer_putc(&out, (char)(0x80 | (character & 0x3f)));
        }
        at += MAX(length, 1);
    }
    return buffer_finish(&out, arena);
}

static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character <= 0x9f);
}

static bool changes_layout(uint32_t character)
{
    return (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *text_printable(struct arena *arena, const char *text)
{
    struct buffer out = { 0 };
    size_t size = text ? strlen(text) : 0;
    for (size_t at = 0; at < size;) {
        uint32_t character;
        size_t length = read_character(text + at, size - at, &character);
        if (!length || is_control(character))
            buffer_printf(&out, "\\x%02x", character);
        else if (changes_layout(character))
            buffer_printf(&out, "\\u%04x", character);
        else
            buffer_append(&out, text + at, length);
        at += MAX(length, 1);
    }
    return buffer_finish(&out, arena);
}

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

size_t text_length(const char *text)
{
    size_t length = 0;
    for (; *text; text++)
        length += starts_character(*text);
    return length;
}

const char *text_tail(struct arena *arena, const char *text, size_t length)
{
    if (text_length(text) <= length)
        return text;
    const char *tail = text + strlen(text);
    for (size_t kept = 1; kept < length;)
        kept += starts_character(*--tail);
    return arena_printf(arena, "…%s", tail);
}

const char *text_head(struct arena *arena, const char *text, size_t length)
{
    if (text_length(text) <= length)
        return text;
    const char *end = text;
    for (size_t kept = 1; kept < length;)
        kept += starts_character(*++end);
    return arena_printf(arena, "%.*s…", (int)(end - text), text);
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text);
    size_t suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

static bool consists_of(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

char *text_lowercase(struct arena *arena, const char *text)
{
    char *copy = arena_copy(arena, text, strlen(text));
    for (char *letter = copy; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return copy;
}

/* Compares the numbers that both texts begin with, and steps over them. */
static int number_order(const char **a, const char **b)
{
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    size_t digits_a = strspn(*a, "0123456789");
    size_t digits_b = strspn(*b, "0123456789");
    if (digits_a != digits_b)
        return digits_a < digits_b ? -1 : 1;
    int order = strncmp(*a, *b, digits_a);
    *a += digits_a;
    *b += digits_b;
    return order;
}

int text_natural_order(const char *a, const char *b)
{
    int order = 0;
    for (const char *x = a, *y = b; !order && (*x || *y);) {
        if (isdigit((unsigned char)*x) && isdigit((unsigned char)*y))
            order = number_order(&x, &y);
        else
            order = tolower((unsigned char)*x++) - tolower((unsigned char)*y++);
    }
    return order ? order : strcmp(a, b);
}

/* Whether `edits` insertions, deletions, replacements or swaps can make the texts equal. */
static bool within_edits(const char *a, const char *b, size_t edits)
{
    while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= edits;
    if (edits-- == 0)
        return false;
    bool swapped = a[0] == b[1] && a[1] == b[0];
    return within_edits(a + 1, b + 1, edits) || within_edits(a + 1, b, edits) ||
           within_edits(a, b + 1, edits) || (swapped && within_edits(a + 2, b + 2, edits));
}

const char *text_nearest(const char *typed, const char *const *candidates, size_t count)
{
    size_t max_edits = MIN(strlen(typed) / 3, 3);
    for (size_t edits = 0; edits <= max_edits; edits++)
        for (size_t i = 0; i < count; i++)
            if (within_edits(typed, candidates[i], edits))
                return candidates[i];
    for (size_t i = 0; i < count && *typed; i++)
        if (text_starts_with(candidates[i], typed))
            return candidates[i];
    return NULL;
}

const char *text_shell_word(struct arena *arena, const char *text)
{
    if (consists_of(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                          "0123456789_-+=./:,@%"))
        return text;
#ifdef _WIN32
    const char quote = '"', *escaped_quote = "\"\"";
#else
    const char quote = '\'', *escaped_quote = "'\\''";
#endif
    struct buffer out = { 0 };
    buffer_putc(&out, quote);
    for (; *text; text++) {
        if (*text == quote)
            buffer_puts(&out, escaped_quote);
        else
            buffer_putc(&out, *text);
    }
    buffer_putc(&out, quote);
    return buffer_finish(&out, arena);
}

bool text_to_number(const char *text, double *number)
{
    if (!consists_of(text, "0123456789+-.eE"))
        return false;
    char *end;
    *number = strtod(text, &end);
    return *end == '\0' && isfinite(*number);
}

bool text_to_integer(const char *text, int64_t *integer)
{
    if (!consists_of(text, "0123456789+-"))
        return false;
    char *end;
    errno = 0;
    *integer = strtoll(text, &end, 10);
    return *end == '\0' && errno == 0;
}

char *text_join(struct arena *arena, struct words words, const char *separator)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < words.count; i++)
        buffer_printf(&text, "%s%s", i ? separator : "", words.items[i]);
    return buffer_finish(&text, arena);
}

char *text_list(struct arena *arena, struct words words)
{
    if (words.count < 2)
        return text_join(arena, words, "");
    words.count--;
    return arena_printf(arena, "%s and %s", text_join(arena, words, ", "),
                        words.items[words.count]);
}

const char *text_quote_command(struct arena *arena, const char *command)
{
    enum {
        MAX_LENGTH = 300
    };
    struct words lines = text_split(arena, text_clean(arena, command, strlen(command)), "\r\n");
    const char *line = text_head(arena, text_join(arena, lines, " ↵ "), MAX_LENGTH);
    return arena_printf(arena, strchr(line, '`') ? "`` %s ``" : "`%s`", line);
}

struct bytes text_bytes(const char *text)
{
    return (struct bytes){ (const uint8_t *)text, strlen(text) };
}

struct words text_split(struct arena *arena, const char *text, const char *separators)
{
    struct words pieces = { 0 };
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t size = strcspn(text, separators);
        *arena_push(arena, pieces.items, pieces.count) = arena_copy(arena, text, size);
        text += size;
    }
    return pieces;
}

void words_add(struct arena *arena, struct words *words, const char *word)
{
    *arena_push(arena, words->items, words->count) = word;
}

bool words_have(struct words words, const char *word)
{
    for (size_t i = 0; i < words.count; i++)
        if (text_equal(words.items[i], word))
            return true;
    return false;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

char *text_hex(struct arena *arena, const uint8_t *bytes, size_t size)
{
    return sodium_bin2hex(arena_array(arena, char, size * 2 + 1), size * 2 + 1, bytes, size);
}

/* Each piece between stars may take its earliest place in the text, so nothing is tried twice. */
bool text_matches(const char *pattern, const char *text)
{
    size_t size = strcspn(pattern, "*");
    if (pattern[size] == '\0')
        return strcmp(pattern, text) == 0;
    if (strncmp(pattern, text, size) != 0)
        return false;

    for (;;) {
        text += size;
        pattern += size + 1;
        size = strcspn(pattern, "*");
        if (pattern[size] == '\0')
            return text_ends_with(text, pattern);
        while (*text && strncmp(pattern, text, size) != 0)
            text++;
        if (strncmp(pattern, text, size) != 0)
            return false;
    }
}
