#include "collector/findings/message.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/sections.h"

#include <math.h>
#include <string.h>

#define MAX_LISTED 5
#define MAX_NAME_LENGTH 80
#define HASH_LENGTH 40
#define SHORT_HASH_LENGTH 10

struct message {
    struct arena *arena;
    struct buffer text;
    const char *project, *dashboard_url;
};

/* Slack reads <...> as a link or a mention, and knows no entities but these three. */
static void write_escaped(struct buffer *out, const char *text)
{
    for (const char *c = text; *c; c++) {
        const char *entity = *c == '&' ? "&amp;" : *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : NULL;
        buffer_append(out, entity ? entity : c, entity ? strlen(entity) : 1);
    }
}

/* As code, where nothing is formatting or an emoji. A backtick cannot be escaped. */
static void write_name(struct message *message, const char *before, const char *name)
{
    char *plain = text_printable(message->arena, text_tail(message->arena, name, MAX_NAME_LENGTH));
    for (char *tick = plain; (tick = strchr(tick, '`'));)
        *tick = '\'';
    buffer_printf(&message->text, "%s`", before);
    write_escaped(&message->text, plain);
    buffer_putc(&message->text, '`');
}

static void write_commit(struct message *message, const char *before, const char *commit)
{
    bool is_hash = strlen(commit) >= HASH_LENGTH && !commit[strspn(commit, "0123456789abcdef")];
    write_name(message, before,
               is_hash ? arena_copy(message->arena, commit, SHORT_HASH_LENGTH) : commit);
}

static void write_change(struct message *message, const json_t *change)
{
    const char *name = json_get_text(json_object_get(change, "counter"), "name");
    name = name ? name : json_get_text(json_object_get(change, "block"), "path");
    write_name(message, "; ", name ? name : json_get_text(change, "metric"));
    buffer_printf(&message->text, " %.4g → %.4g", json_get_figure(change, "before"),
                  json_get_figure(change, "after"));
}

/* The one that changed most, if any did. */
static const json_t *find_section(const json_t *changes)
{
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        if (text_equal(json_get_text(json_object_get(change, "block"), "thread"), SECTION_ROLE))
            return change;
    }
    return NULL;
}

static void write_figures(struct message *message, const json_t *finding)
{
    const json_t *frame = json_object_get(finding, "frame");
    buffer_printf(&message->text, "\nFrame time %.2f → %.2f ms",
                  json_get_figure(frame, "before_ms"), json_get_figure(frame, "after_ms"));
    if (isfinite(json_get_figure(frame, "change_pct")))
        buffer_printf(&message->text, " (%+.1f%%)", json_get_figure(frame, "change_pct"));

    const json_t *culprit = json_object_get(finding, "culprit");
    const json_t *first = json_array_get(json_object_get(finding, "changes"), 0);
    const json_t *section = find_section(json_object_get(finding, "changes"));
    if (section) {
        write_name(message, "; in the section ",
                   json_get_text(json_object_get(section, "block"), "path"));
        buffer_printf(&message->text, " %+.1f%%", json_get_figure(section, "change_pct"));
    }
    if (json_is_object(culprit)) {
        write_name(message, "; ", json_get_text(culprit, "path"));
        buffer_printf(&message->text, " %+.3g ms", json_get_figure(culprit, "change_ms"));
    } else if (!section && !text_ends_with(json_get_text(first, "metric"), "mean_ms")) {
        write_change(message, first);
    }

    const json_t *changed = json_object_get(finding, "changed");
    bool is_elsewhere = false;
    for (size_t i = 0; i < json_array_size(changed); i++) {
        const char *what = json_string_value(json_array_get(changed, i));
        buffer_printf(&message->text, "%s%s", i ? ", " : "; also changed: ", what);
        is_elsewhere |= text_equal(what, "driver") || text_equal(what, "machine");
    }
    buffer_puts(&message->text, is_elsewhere ? ", so the commits need not be the cause" : "");
}

static void write_link(struct message *message, const char *id)
{
    buffer_puts(&message->text, " <");
    write_escaped(&message->text, message->dashboard_url);
    buffer_printf(&message->text, "%s#/p/%s/findings/%s|Open the finding>",
                  text_ends_with(message->dashboard_url, "/") ? "" : "/", message->project, id);
}

static void write_finding(struct message *message, const json_t *finding)
{
    const char *direction = json_get_text(finding, "direction");
    bool drift = text_equal(json_get_text(finding, "kind"), "drift");
    const char *verb = drift ? "drifted " : text_equal(direction, "changed") ? "" : "got ";

    write_name(message, "\n\n", json_get_text(finding, "benchmark"));
    write_name(message, " · ", json_get_text(finding, "variant"));
    write_name(message, " · ", json_get_text(finding, "machine"));
    buffer_printf(&message->text, " *%s%s*", verb,
                  drift && text_equal(direction, "changed") ? "in its counters" : direction);
    write_commit(message, " between ", json_get_text(finding, "base_commit"));
    write_commit(message, " and ", json_get_text(finding, "commit"));
    if (message->dashboard_url)
        write_link(message, json_get_text(finding, "id"));
    write_figures(message, finding);
    struct words owners = words_from_json(message->arena, json_object_get(finding, "owners"));
    for (size_t i = 0; i < MIN(owners.count, MAX_LISTED); i++)
        write_name(message, i ? ", " : "\nOwners: ", owners.items[i]);
    if (owners.count > MAX_LISTED)
        buffer_printf(&message->text, " and %zu more", owners.count - MAX_LISTED);
}

static const char *finish(struct message *message)
{
    const char *text = buffer_finish(&message->text, message->arena);
    json_t *body = json_pack("{s:o}", "text", json_text(text));
    struct buffer out = { 0 };
    json_write(&out, body, false);
    json_decref(body);
    return buffer_finish(&out, message->arena);
}

const char *message_json(struct arena *arena, const char *project, const char *dashboard_url,
                         const json_t *findings)
{
    struct message message = { .arena = arena, .project = project, .dashboard_url = dashboard_url };
    size_t count = json_array_size(findings), listed = 0;
    buffer_printf(&message.text, "%zu new finding%s", count, text_plural(count));
    write_name(&message, " in ", project);

    static const char *const worst_first[] = { "slower", "faster", "changed" };
    for (size_t rank = 0; rank < COUNT(worst_first); rank++) {
        for (size_t i = 0; i < count && listed < MAX_LISTED; i++) {
            const json_t *finding = json_array_get(findings, i);
            if (text_equal(json_get_text(finding, "direction"), worst_first[rank])) {
                write_finding(&message, finding);
                listed++;
            }
        }
    }
    if (count > listed)
        buffer_printf(&message.text, "\n\n…and %zu more", count - listed);

    return finish(&message);
}

const char *message_test_json(struct arena *arena, const char *project)
{
    struct message message = { .arena = arena };
    write_name(&message, "This is a test. framegate will announce here the findings of ", project);
    return finish(&message);
}
