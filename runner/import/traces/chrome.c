/* Chrome's trace events, which Perfetto, Flutter, Bevy, daslang and many engines write. */
#include "runner/import/readers.h"

#include "core/base/text.h"
#include "runner/import/traces/trace.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

#define MAX_ARGUMENTS 16

/* One event's members. The buffers are kept for the next. */
struct members {
    char phase;
    double time, duration;
    struct buffer name, process, thread, title;
    struct buffer category, id; /* of an async event */
    struct {
        struct buffer key;
        double value;
    } arguments[MAX_ARGUMENTS];
    size_t argument_count;
};

struct reader {
    struct json_stream *json;
    struct trace trace;
    struct members event;
    bool from_daslang, cut_in_event;
    size_t untimed;
};

static void keep_text(struct json_stream *json, struct buffer *kept)
{
    buffer_truncate(kept, 0);
    if (json->token == TOKEN_TEXT || json->token == TOKEN_WORD)
        buffer_puts(kept, buffer_text(&json->text));
    json_stream_skip(json);
}

static void read_arguments(struct json_stream *json, struct members *event)
{
    while (json_stream_member(json)) {
        if (json_stream_at(json, "name")) {
            keep_text(json, &event->title);
            continue;
        }
        double value = json_stream_number(json);
        if (isnan(value) || event->argument_count == MAX_ARGUMENTS)
            continue;
        struct buffer *key = &event->arguments[event->argument_count].key;
        buffer_truncate(key, 0);
        buffer_puts(key, buffer_text(&json->key));
        event->arguments[event->argument_count++].value = value;
    }
}

/* "id2" has one member, which says whether the id is of the process or of the whole trace. */
static void read_id(struct json_stream *json, struct members *event)
{
    if (json->token != TOKEN_OBJECT)
        keep_text(json, &event->id);
    else
        while (json_stream_member(json))
            keep_text(json, &event->id);
}

static void read_members(struct json_stream *json, struct members *event)
{
    event->phase = '\0';
    event->time = event->duration = NAN;
    event->argument_count = 0;
    struct buffer *texts[] = { &event->name,  &event->process,  &event->thread,
                               &event->title, &event->category, &event->id };
    for (size_t i = 0; i < COUNT(texts); i++)
        buffer_truncate(texts[i], 0);

    while (json_stream_member(json)) {
        if (json_stream_at(json, "ph") && json->token == TOKEN_TEXT)
            event->phase = buffer_text(&json->text)[0];
        else if (json_stream_at(json, "ts"))
            event->time = json_stream_number(json);
        else if (json_stream_at(json, "dur"))
            event->duration = json_stream_number(json);
        else if (json_stream_at(json, "name"))
            keep_text(json, &event->name);
        else if (json_stream_at(json, "pid"))
            keep_text(json, &event->process);
        else if (json_stream_at(json, "tid"))
            keep_text(json, &event->thread);
        else if (json_stream_at(json, "cat"))
            keep_text(json, &event->category);
        else if (json_stream_at(json, "id") || json_stream_at(json, "id2"))
            read_id(json, event);
        else if (json_stream_at(json, "args") && json->token == TOKEN_OBJECT)
            read_arguments(json, event);
        else
            json_stream_skip(json);
    }
}

/* daslang names a context by its address, which changes with every run. */
static void name_thread(struct reader *reader, uint32_t thread)
{
    const char *title = buffer_text(&reader->event.title);
    struct trace_thread *named = &reader->trace.threads[thread];
    bool is_context = text_starts_with(title, "0x") && strstr(title, " cat:(");
    reader->from_daslang |= is_context;
    if (!named->title)
        named->title =
            is_context ? "context" : text_clean(&reader->trace.arena, title, strlen(title));
}

/* And it follows a function's name with its signature: "@module::update Cf". */
static const char *plain_name(struct reader *reader)
{
    struct buffer *name = &reader->event.name;
    if (!reader->from_daslang)
        return buffer_text(name);
    buffer_truncate(name, strcspn(buffer_text(name), " "));
    return buffer_text(name) + (buffer_text(name)[0] == '@');
}

static bool add_counters(struct reader *reader, struct event event, struct error *err)
{
    struct members *members = &reader->event;
    size_t name_size = members->name.size;
    for (size_t i = 0; i < members->argument_count; i++) {
        buffer_truncate(&members->name, name_size);
        if (members->argument_count > 1)
            buffer_printf(&members->name, "/%s", buffer_text(&members->arguments[i].key));
        event.value = members->arguments[i].value;
        if (!trace_name(&reader->trace, buffer_text(&members->name), &event.name, err) ||
            !trace_add(&reader->trace, event, err))
            return false;
    }
    return true;
}

/* An id is any text, and counts only within its category. */
static bool add_async(struct reader *reader, struct event event, struct error *err)
{
    static const uint8_t key[crypto_shorthash_KEYBYTES];
    struct members *members = &reader->event;
    buffer_printf(&members->id, " %s", buffer_text(&members->category));
    struct bytes id = buffer_bytes(&members->id);
    crypto_shorthash((uint8_t *)&event.id, id.data, id.size, key);

    bool nameless = event.kind == EVENT_ASYNC_END && members->name.size == 0;
    return (nameless ||
            trace_async_name(&reader->trace, buffer_text(&members->name), &event.name, err)) &&
           trace_add(&reader->trace, event, err);
}

static bool find_kind(char phase, enum event_kind *kind)
{
    static const char *const phases[] = {
        [EVENT_BEGIN] = "B",      [EVENT_END] = "E",     [EVENT_SPAN] = "X",
        [EVENT_INSTANT] = "iIRn", [EVENT_COUNTER] = "C", [EVENT_ASYNC_BEGIN] = "bS",
        [EVENT_ASYNC_END] = "eF",
    };
    for (size_t i = 0; phase && i < COUNT(phases); i++) {
        *kind = (enum event_kind)i;
        if (strchr(phases[i], phase))
            return true;
    }
    return false;
}

static bool add_event(struct reader *reader, struct error *err)
{
    struct members *members = &reader->event;
    struct event event = { .name = TRACE_NO_NAME };
    bool is_known = find_kind(members->phase, &event.kind);
    bool names_thread =
        members->phase == 'M' && text_equal(buffer_text(&members->name), "thread_name");
    if (!is_known && !names_thread)
        return true;

    if (!trace_thread(&reader->trace, buffer_text(&members->process), buffer_text(&members->thread),
                      &event.thread, err))
        return false;
    if (names_thread) {
        name_thread(reader, event.thread);
        return true;
    }

    bool timed =
        trace_time(members->time, NS_PER_US, &event.time_ns) &&
        (event.kind != EVENT_SPAN ||
         (members->duration >= 0 && trace_time(members->duration, NS_PER_US, &event.duration_ns)));
    reader->untimed += !timed;
    if (!timed)
        return true;
    if (event.kind == EVENT_COUNTER)
        return add_counters(reader, event, err);
    if (event.kind == EVENT_ASYNC_BEGIN || event.kind == EVENT_ASYNC_END)
        return add_async(reader, event, err);
    bool nameless = event.kind == EVENT_END && members->name.size == 0;
    return (nameless || trace_name(&reader->trace, plain_name(reader), &event.name, err)) &&
           trace_add(&reader->trace, event, err);
}

/* The format lets the array end with the file, so only half an event is worth a note. */
static bool read_events(struct reader *reader, struct error *err)
{
    struct json_stream *json = reader->json;
    while (json_stream_item(json)) {
        if (!json_stream_enter(json, TOKEN_OBJECT))
            continue;
        read_members(json, &reader->event);
        reader->cut_in_event = json->token == TOKEN_STOPPED;
        if (!reader->cut_in_event && !add_event(reader, err))
            return fail_within(err, "line %zu", json->source.line);
    }
    return true;
}

static bool read_document(struct reader *reader, struct error *err)
{
    struct json_stream *json = reader->json;
    if (json->token == TOKEN_ARRAY)
        return read_events(reader, err);
    while (json_stream_member(json)) {
        if (!json_stream_at(json, "traceEvents") || json->token != TOKEN_ARRAY)
            json_stream_skip(json);
        else if (!read_events(reader, err))
            return false;
    }
    return true;
}

static void free_members(struct members *event)
{
    buffer_free(&event->name);
    buffer_free(&event->process);
    buffer_free(&event->thread);
    buffer_free(&event->title);
    buffer_free(&event->category);
    buffer_free(&event->id);
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        buffer_free(&event->arguments[i].key);
}

bool chrome_read(struct arena *arena, struct json_stream *json,
                 const struct import_options *options, struct imported *imported, struct error *err)
{
    struct reader reader = { .json = json, .trace = trace_begin() };
    struct run *run = arena_push(arena, imported->runs, imported->count);
    bool ok = read_document(&reader, err) && json_stream_finish(json, true, err) &&
              trace_to_run(arena, &reader.trace, options, "chrome-trace", "us", run, err);
    free_members(&reader.event);
    trace_free(&reader.trace);

    if (reader.cut_in_event)
        run_note(arena, run, "cut_line",
                 "The file ends in the middle of an event on line %zu, which was left out.",
                 json->source.line);
    if (reader.untimed)
        run_note(arena, run, "rows_skipped", "Left out %zu event%s without a time or duration.",
                 reader.untimed, text_plural(reader.untimed));
    return ok;
}
