#include "runner/forge/properties.h"

#include "core/base/buffer.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/os/files.h"

#include <string.h>

#define MAX_BYTES ((size_t)16 << 20)

/* The escapes are JSON's, and a backslash before punctuation such as a colon. */
static const char *unescape(struct arena *arena, const char *value)
{
    struct buffer quoted = { 0 };
    buffer_puts(&quoted, "[\"");
    for (; *value; value++) {
        if (*value == '\\' && value[1] && strchr("\\tnrfu", value[1]))
            buffer_putc(&quoted, *value++);
        else if (*value == '\\')
            continue;
        else if (*value == '"')
            buffer_putc(&quoted, '\\');
        buffer_putc(&quoted, *value);
    }
    buffer_puts(&quoted, "\"]");
    struct error ignored;
    json_t *list = json_parse(buffer_bytes(&quoted), 10, &ignored);
    const char *text = arena_text(arena, json_string_value(json_array_get(list, 0)));
    json_decref(list);
    buffer_free(&quoted);
    return text && *text ? text : NULL;
}

const char *properties_get(struct arena *arena, const char *path, const char *key)
{
    struct bytes contents;
    struct error ignored;
    if (!path || !file_read(arena, path, MAX_BYTES, &contents, &ignored))
        return NULL;
    struct words lines =
        text_split(arena, text_clean(arena, (const char *)contents.data, contents.size), "\r\n");
    for (size_t i = 0; i < lines.count; i++)
        if (text_starts_with(lines.items[i], key) && lines.items[i][strlen(key)] == '=')
            return unescape(arena, lines.items[i] + strlen(key) + 1);
    return NULL;
}
