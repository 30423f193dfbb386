#include "runner/config/document.h"

#include "core/base/buffer.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "runner/config/config.h"
#include "runner/import/text/decode.h"
#include "runner/os/files.h"

#include <string.h>
#include <yaml.h>

#define MAX_DEPTH 16
#define MAX_EXPANDED_BYTES (4 * CONFIG_MAX_BYTES)
#define BYTES_PER_NODE 8
#define MERGE_KEY "<<"
#define NO_BREAK_SPACE "\xc2\xa0"

struct reader {
    struct arena *arena;
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event;

    struct table anchor_names;
    struct entry *anchors;
    size_t anchor_count;
};

static const char *decode(struct arena *arena, struct bytes saved, struct error *err)
{
    if (saved.size == 0)
        return "";
    FILE *file = file_open_memory(saved, err);
    if (!file) {
        error_prefix(err, "1");
        return NULL;
    }
    const char *text = decode_text(arena, file, MAX_EXPANDED_BYTES, err);
    fclose(file);
    if (!text && text_starts_with(err->message, "line "))
        fail(err, err->kind, "%s", arena_text(arena, err->message + strlen("line ")));
    return text;
}

static size_t line_at(const char *text, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n';
    return line;
}

/* What follows a line's opening spaces. */
static const char *after_indentation(const char *text, size_t line)
{
    for (; *text && line > 1; text++)
        line -= *text == '\n';
    return text + strspn(text, " ");
}

/* Web pages and chats put these in. YAML takes them for part of a key, and fails somewhere else. */
static bool check_spaces(const char *text, struct error *err)
{
    for (size_t line = 1; *text; line++) {
        const char *start = text + strspn(text, " -");
        const char *after_key = start + strcspn(start, ":# \n");
        if (text_starts_with(start, NO_BREAK_SPACE) ||
            text_starts_with(after_key, ":" NO_BREAK_SPACE))
            return fail(err, ERR_INPUT,
                        "%zu: this line has a no-break space, as text copied from a web page "
                        "can; YAML needs plain spaces",
                        line);
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return true;
}

static bool explain_syntax(const struct reader *reader, struct error *err)
{
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    size_t line = parser->error == YAML_READER_ERROR ? line_at(reader->text, parser->problem_offset)
                                                     : parser->problem_mark.line + 1;
    if (*after_indentation(reader->text, line) == '\t')
        return fail(err, ERR_INPUT, "%zu: this line is indented with a tab; YAML needs spaces",
                    line);
    if (text_starts_with(after_indentation(reader->text, line), "```"))
        return fail(err, ERR_INPUT, "%zu: this is a Markdown fence, not YAML; remove it", line);

    const char *context = "";
    if (parser->context)
        context = arena_printf(reader->arena, " %s from line %zu", parser->context,
                               parser->context_mark.line + 1);
    return fail(err, ERR_INPUT,
                "%zu: not valid YAML: %s%s. Check the indentation, and put a value in single "
                "quotes if it holds \": \" or begins with punctuation",
                line, problem, context);
}

static bool advance(struct reader *reader, struct error *err)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || explain_syntax(reader, err);
}

static size_t current_line(const struct reader *reader)
{
    return reader->event.start_mark.line + 1;
}

static void remember(struct reader *reader, const char *anchor, const struct node *node)
{
    size_t number = table_intern(reader->arena, &reader->anchor_names, anchor, strlen(anchor));
    if (number == reader->anchor_count)
        (void)arena_push(reader->arena, reader->anchors, reader->anchor_count);
    reader->anchors[number].value = node;
}

/* A node is remembered only once it is whole, so it cannot hold itself. */
static const struct node *recall(const struct reader *reader, struct error *err)
{
    const char *anchor = (const char *)reader->event.data.alias.anchor;
    size_t number;
    if (table_find(&reader->anchor_names, anchor, strlen(anchor), &number))
        return reader->anchors[number].value;
    error_set(err, ERR_INPUT,
              "%zu: the alias *%.100s has no anchor above it; if it is a pattern, put it in quotes",
              current_line(reader), anchor);
    return NULL;
}

struct entry *node_find(const struct node *map, const char *key)
{
    for (size_t i = 0; i < map->count; i++)
        if (text_equal(map->entries[i].key->text, key))
            return &map->entries[i];
    return NULL;
}

static bool add_entry(struct arena *arena, struct node *node, struct entry entry, struct error *err)
{
    if (node->count == CONFIG_MAX_ENTRIES)
        return fail(err, ERR_LIMIT, "%zu: more than the limit of %d entries", node->line,
                    CONFIG_MAX_ENTRIES);
    *arena_push(arena, node->entries, node->count) = entry;
    return true;
}

static bool merge_map(struct arena *arena, struct node *map, const struct node *defaults,
                      struct error *err)
{
    if (defaults->kind != NODE_MAP)
        return fail_at(defaults, err, MERGE_KEY " takes the alias of a mapping, or a list of them");
    for (size_t i = 0; i < defaults->count; i++)
        if (!node_find(map, defaults->entries[i].key->text) &&
            !add_entry(arena, map, defaults->entries[i], err))
            return false;
    return true;
}

static bool resolve_merge(struct arena *arena, struct node *map, struct error *err)
{
    struct entry *merge = node_find(map, MERGE_KEY);
    if (!merge)
        return true;
    const struct node *defaults = merge->value;
    map->count--;
    for (struct entry *gap = merge; gap < map->entries + map->count; gap++)
        gap[0] = gap[1];

    if (defaults->kind != NODE_LIST)
        return merge_map(arena, map, defaults, err);
    for (size_t i = 0; i < defaults->count; i++)
        if (!merge_map(arena, map, defaults->entries[i].value, err))
            return false;
    return true;
}

static const struct node *read_node(struct reader *reader, size_t depth, struct error *err);

static bool read_key(struct reader *reader, const struct node *map, size_t depth,
                     const struct node **key, struct error *err)
{
    *key = read_node(reader, depth, err);
    if (!*key)
        return false;
    if ((*key)->kind != NODE_TEXT)
        return fail_at(*key, err, "a key must be plain text");
    const struct entry *earlier = node_find(map, (*key)->text);
    if (earlier)
        return fail_at(*key, err, "duplicate key \"%.100s\"; it is also on line %zu", (*key)->text,
                       earlier->key->line);
    return advance(reader, err);
}

static bool read_entries(struct reader *reader, struct node *node, size_t depth, struct error *err)
{
    if (depth > MAX_DEPTH)
        return fail(err, ERR_LIMIT, "%zu: nested deeper than the limit of %d levels", node->line,
                    MAX_DEPTH);
    bool is_map = node->kind == NODE_MAP;
    while (advance(reader, err)) {
        if (reader->event.type == (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
            return !is_map || resolve_merge(reader->arena, node, err);

        struct entry entry = { 0 };
        if (is_map && !read_key(reader, node, depth, &entry.key, err))
            return false;
        entry.value = read_node(reader, depth, err);
        if (!entry.value || !add_entry(reader->arena, node, entry, err))
            return false;

        node->expanded_bytes += entry.value->expanded_bytes;
        node->expanded_bytes += entry.key ? entry.key->expanded_bytes : 0;
        if (node->expanded_bytes > MAX_EXPANDED_BYTES)
            return fail(err, ERR_LIMIT, "%zu: aliases expand the file past the limit of %zu MiB",
                        current_line(reader), MAX_EXPANDED_BYTES >> 20);
    }
    return false;
}

static bool read_scalar(struct reader *reader, struct node *node, struct error *err)
{
    const yaml_event_t *event = &reader->event;
    node->text = arena_copy(reader->arena, event->data.scalar.value, event->data.scalar.length);
    node->expanded_bytes += event->data.scalar.length;
    if (strlen(node->text) != event->data.scalar.length)
        return fail_at(node, err, "text cannot hold a zero byte; for a \\, use single quotes");
    if (event->data.scalar.tag)
        return fail_at(node, err, "YAML tags have no meaning here; quote text that begins with !");

    bool is_null = !*node->text || text_equal(node->text, "~") || text_equal(node->text, "null");
    bool is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    node->kind = is_plain && is_null ? NODE_EMPTY : NODE_TEXT;
    return true;
}

/* Begins at the node's first event and stops at its last. */
static const struct node *read_node(struct reader *reader, size_t depth, struct error *err)
{
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return recall(reader, err);

    struct node *node = arena_new(reader->arena, struct node);
    *node = (struct node){ .line = current_line(reader), .expanded_bytes = BYTES_PER_NODE };
    const yaml_char_t *name = event->data.scalar.anchor;
    if (event->type == YAML_MAPPING_START_EVENT) {
        node->kind = NODE_MAP;
        name = event->data.mapping_start.anchor;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind = NODE_LIST;
        name = event->data.sequence_start.anchor;
    }
    const char *anchor = arena_text(reader->arena, (const char *)name);

    bool ok = event->type == YAML_SCALAR_EVENT ? read_scalar(reader, node, err)
                                               : read_entries(reader, node, depth + 1, err);
    if (ok && anchor)
        remember(reader, anchor, node);
    return ok ? node : NULL;
}

static const struct node *read_stream(struct reader *reader, struct error *err)
{
    static const struct node nothing = { .kind = NODE_EMPTY, .line = 1 };
    const struct node *root = &nothing;
    while (root && advance(reader, err)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (root != &nothing) {
            error_set(err, ERR_INPUT, "%zu: a second document begins here; remove the ---",
                      current_line(reader));
            break;
        }
        root = advance(reader, err) ? read_node(reader, 0, err) : NULL;
    }
    return NULL;
}

const struct node *document_parse(struct arena *arena, struct bytes text, struct error *err)
{
    struct reader reader = { .arena = arena, .text = decode(arena, text, err) };
    if (!reader.text || !check_spaces(reader.text, err))
        return NULL;
    if (!yaml_parser_initialize(&reader.parser)) {
        error_set(err, ERR_SYSTEM, "1: out of memory");
        return NULL;
    }
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.text,
                                 strlen(reader.text));
    const struct node *root = read_stream(&reader, err);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}
