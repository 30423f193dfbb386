#include "runner/import/text/json_stream.h"

#include "core/base/text.h"
#include "core/run/run.h"

#include <assert.h>
#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

/* Escaping a name for a path can double it. */
#define KEPT_BYTES (RUN_MAX_NAME_BYTES / 2)
#define MAX_WORD_BYTES 400

static enum token stop(struct json_stream *json, const char *expected)
{
    if (source_peek(&json->source) == EOF)
        json->cut = true;
    else
        json->damage = expected;
    return json->token = TOKEN_STOPPED;
}

static int peek_past_space(struct json_stream *json)
{
    int byte;
    while ((byte = source_peek(&json->source)) == ' ' || byte == '\n' || byte == '\t')
        source_take(&json->source);
    return byte;
}

/* Text that is not valid JSON, such as a Windows path with single backslashes, stays as written. */
static void keep_unescaped(struct buffer *text, const char *quoted, size_t size)
{
    json_t *parsed =
        memchr(quoted, '\\', size) ? json_loadb(quoted, size, JSON_DECODE_ANY, NULL) : NULL;
    buffer_truncate(text, 0);
    if (parsed)
        buffer_puts(text, json_string_value(parsed));
    else
        buffer_append(text, quoted + 1, size - 2);
    buffer_truncate(text, MIN(text->size, KEPT_BYTES));
    json_decref(parsed);
}

static enum token read_text(struct json_stream *json)
{
    char quoted[KEPT_BYTES * sizeof "\\u0000"];
    size_t size = 1;
    bool escaped = false;
    for (int byte; (byte = source_peek(&json->source)) != '"' || escaped;) {
        if (byte == EOF || byte == '\n')
            return stop(json, "a closing quote");
        source_take(&json->source);
        if (size < sizeof quoted - 1)
            quoted[size++] = (char)byte;
        escaped = !escaped && byte == '\\';
    }
    quoted[0] = quoted[size++] = (char)source_take(&json->source);
    keep_unescaped(&json->text, quoted, size);
    return json->token = TOKEN_TEXT;
}

/* One that ends with the file may be only the start of a number. */
static enum token read_word(struct json_stream *json)
{
    char word[MAX_WORD_BYTES];
    size_t size = 0;
    int byte = source_peek(&json->source);
    for (; size < sizeof word && (isalnum(byte) || byte == '.' || byte == '-' || byte == '+');
         byte = source_peek(&json->source))
        word[size++] = (char)source_take(&json->source);
    if (size == 0 || size == sizeof word || byte == EOF)
        return stop(json, "a value");
    buffer_truncate(&json->text, 0);
    buffer_append(&json->text, word, size);
    return json->token = TOKEN_WORD;
}

static enum token read_token(struct json_stream *json)
{
    if (json->cut || json->damage)
        return TOKEN_STOPPED;
    int byte = peek_past_space(json);
    if (byte == EOF || !strchr("{[]}\"", byte))
        return read_word(json);
    source_take(&json->source);
    if (byte == '"')
        return read_text(json);
    return json->token = byte == '{' ? TOKEN_OBJECT : byte == '[' ? TOKEN_ARRAY : TOKEN_CLOSE;
}

static bool take_mark(struct json_stream *json, char mark)
{
    bool found = !json->damage && peek_past_space(json) == mark;
    if (found)
        source_take(&json->source);
    return found;
}

void json_stream_start(struct json_stream *json, FILE *file, size_t max_bytes)
{
    source_start(&json->source, file);
    json->source.max_bytes = max_bytes;
    json->cut = false;
    json->damage = NULL;
    read_token(json);
}

void json_stream_free(struct json_stream *json)
{
    buffer_free(&json->key);
    buffer_free(&json->text);
}

bool json_stream_item(struct json_stream *json)
{
    take_mark(json, ',');
    enum token token = read_token(json);
    return token != TOKEN_STOPPED && token != TOKEN_CLOSE;
}

bool json_stream_member(struct json_stream *json)
{
    if (!json_stream_item(json))
        return false;
    if (json->token != TOKEN_TEXT || !take_mark(json, ':')) {
        stop(json, "a name in quotes and a colon");
        return false;
    }
    struct buffer key = json->text;
    json->text = json->key;
    json->key = key;
    if (read_token(json) == TOKEN_CLOSE)
        stop(json, "a value");
    return json->token != TOKEN_STOPPED;
}

static bool pass_text(struct text_source *source, const char *text)
{
    char recent[MAX_WORD_BYTES] = { 0 };
    size_t size = strlen(text);
    assert(size > 0 && size <= sizeof recent);
    for (int byte; (byte = source_take(source)) != EOF;) {
        memmove(recent, recent + 1, size - 1);
        recent[size - 1] = (char)byte;
        if (byte == text[size - 1] && memcmp(recent, text, size) == 0)
            return true;
    }
    return false;
}

bool json_stream_find(struct json_stream *json, const char *prefix)
{
    json->cut = false;
    json->damage = NULL;
    while (pass_text(&json->source, prefix)) {
        buffer_truncate(&json->key, 0);
        while (isalnum(source_peek(&json->source)) && json->key.size < MAX_WORD_BYTES)
            buffer_putc(&json->key, (char)source_take(&json->source));
        if (take_mark(json, ':')) {
            read_token(json);
            return true;
        }
    }
    return false;
}

void json_stream_skip(struct json_stream *json)
{
    size_t depth = json->token == TOKEN_OBJECT || json->token == TOKEN_ARRAY;
    while (depth > 0 && json->token != TOKEN_STOPPED) {
        if (!take_mark(json, ','))
            take_mark(json, ':');
        enum token token = read_token(json);
        depth += token == TOKEN_OBJECT || token == TOKEN_ARRAY;
        depth -= token == TOKEN_CLOSE;
    }
}

bool json_stream_enter(struct json_stream *json, enum token kind)
{
    if (json->token == kind)
        return true;
    json_stream_skip(json);
    return false;
}

bool json_stream_at(const struct json_stream *json, const char *key)
{
    return strcmp(buffer_text(&json->key), key) == 0;
}

double json_stream_number(struct json_stream *json)
{
    double number;
    json_stream_skip(json);
    bool scalar = json->token == TOKEN_WORD || json->token == TOKEN_TEXT;
    return scalar && text_to_number(buffer_text(&json->text), &number) ? number : NAN;
}

const char *json_stream_text(struct arena *arena, struct json_stream *json)
{
    if (!json_stream_enter(json, TOKEN_TEXT) || json->text.size == 0)
        return NULL;
    return text_clean(arena, json->text.data, json->text.size);
}

bool json_stream_finish(const struct json_stream *json, bool may_be_cut, struct error *err)
{
    size_t line = json->source.line;
    if (ferror(json->source.file))
        return fail(err, ERR_SYSTEM, "reading failed at line %zu", line);
    if (json->damage)
        return fail(err, ERR_INPUT, "line %zu: the JSON is damaged: expected %s", line,
                    json->damage);
    if (json->cut && !may_be_cut)
        return fail(err, ERR_INPUT, "the file ends in the middle of its JSON, on line %zu", line);
    return true;
}
