#include "runner/import/traces/trace.h"

#include "core/base/text.h"
#include "runner/import/choices.h"
#include "runner/import/traces/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define EVENTS_IN_MEMORY ((size_t)1 << 19)
#define MAX_NAMES (2 * RUN_MAX_BLOCKS)
#define MAX_NAME_BYTES ((size_t)16 << 20)
#define MAX_THREADS 16384
#define MAX_WAITING_BEGINS 256 /* on a thread */
#define MAX_TALLIES ((size_t)1 << 18)
#define MAX_TIME_NS 4e18 /* so that a difference, or a time and a duration, fits */

#define BEVY_MARKER "update: "

/* With fewer starts, a name is not offered as a marker. */
#define MIN_STARTS 4

struct trace trace_begin(void)
{
    return (struct trace){ .events = events_new(EVENTS_IN_MEMORY) };
}

void trace_free(struct trace *trace)
{
    events_free(trace->events);
    arena_free(&trace->arena);
}

/* The key of an async name has the text's final zero too. */
static bool add_name(struct trace *trace, const char *text, bool is_async, uint32_t *name,
                     struct error *err)
{
    size_t count = trace->name_numbers.count, size = MIN(strlen(text), RUN_MAX_NAME_BYTES / 2);
    *name = (uint32_t)table_intern(&trace->arena, &trace->name_numbers, text, size + is_async);
    if (*name < count)
        return true;
    *arena_push(&trace->arena, trace->names, count) = (struct trace_name){
        .text = size ? text_clean(&trace->arena, text, size) : "(unnamed)",
        .is_async = is_async,
    };
    trace->name_bytes += size;
    return (count <= MAX_NAMES && trace->name_bytes <= MAX_NAME_BYTES) ||
           fail(err, ERR_LIMIT,
                "more than the limit of %d names, or %zu MiB of them; keep numbers out of names",
                MAX_NAMES, MAX_NAME_BYTES >> 20);
}

bool trace_name(struct trace *trace, const char *text, uint32_t *name, struct error *err)
{
    return add_name(trace, text, false, name, err);
}

bool trace_async_name(struct trace *trace, const char *text, uint32_t *name, struct error *err)
{
    return add_name(trace, text, true, name, err);
}

bool trace_thread(struct trace *trace, const char *process, const char *id, uint32_t *thread,
                  struct error *err)
{
    char key[256];
    size_t process_size = MIN(strlen(process), sizeof key / 2 - 1);
    size_t id_size = MIN(strlen(id), sizeof key / 2);
    memcpy(key, process, process_size);
    key[process_size] = '\0';
    memcpy(key + process_size + 1, id, id_size);

    size_t count = trace->thread_numbers.count;
    *thread = (uint32_t)table_intern(&trace->arena, &trace->thread_numbers, key,
                                     process_size + 1 + id_size);
    if (*thread == count)
        *arena_push(&trace->arena, trace->threads, count) = (struct trace_thread){
            .process = text_clean(&trace->arena, process, process_size),
            .id = text_clean(&trace->arena, id, id_size),
        };
    return count <= MAX_THREADS ||
           fail(err, ERR_LIMIT, "more than the limit of %d threads", MAX_THREADS);
}

bool trace_time(double time, double unit_ns, int64_t *ns)
{
    if (!(fabs(time) * unit_ns <= MAX_TIME_NS))
        return false;
    /* In two parts, because microseconds since 1970 leave a double no room for the product. */
    double whole = trunc(time);
    *ns = (int64_t)whole * (int64_t)unit_ns + llround((time - whole) * unit_ns);
    return true;
}

static bool count_start(struct trace *trace, struct event event, struct error *err)
{
    const uint32_t key[] = { event.name, event.thread };
    size_t count = trace->tally_numbers.count;
    size_t number = table_intern(&trace->arena, &trace->tally_numbers, key, sizeof key);
    if (number == count)
        *arena_push(&trace->arena, trace->tallies, count) = (struct trace_tally){
            .name = event.name, .thread = event.thread, .first_ns = INT64_MAX
        };
    trace->tallies[number].first_ns = MIN(trace->tallies[number].first_ns, event.time_ns);
    trace->tallies[number].starts++;
    trace->names[event.name].starts++;
    return count <= MAX_TALLIES ||
           fail(err, ERR_LIMIT, "more than the limit of %zu names, counting each thread's apart",
                MAX_TALLIES);
}

static bool encloses(struct event outer, struct event inner)
{
    return outer.duration_ns > inner.duration_ns && outer.time_ns <= inner.time_ns &&
           outer.time_ns + outer.duration_ns >= inner.time_ns + inner.duration_ns;
}

/* Two spans may have the same start and duration. Most tools write a span when it ends, so that the
 * later is the outer one, but some sort them. The spans that differ show which this file does. */
static bool add_span(struct trace *trace, struct event span, struct error *err)
{
    struct event *last = &trace->threads[span.thread].last_span;
    trace->inner_first += last->kind == EVENT_SPAN && encloses(span, *last);
    trace->outer_first += last->kind == EVENT_SPAN && encloses(*last, span);
    *last = span;
    if (trace->inner_first > trace->outer_first)
        span.sequence = UINT32_MAX - span.sequence;
    return events_add(trace->events, span, err);
}

static bool release_begins(struct trace *trace, struct trace_thread *thread, size_t kept,
                           struct error *err)
{
    while (thread->begin_count > kept)
        if (!events_add(trace->events, thread->begins[--thread->begin_count], err))
            return false;
    return true;
}

/* A begin's duration tells how it nests with a span that starts or ends at the same moment. */
static bool add_begin(struct trace *trace, struct event begin, struct error *err)
{
    struct trace_thread *thread = &trace->threads[begin.thread];
    if (thread->begin_count == MAX_WAITING_BEGINS && !release_begins(trace, thread, 0, err))
        return false;
    if (thread->begin_count == thread->begin_capacity)
        (void)arena_push(&trace->arena, thread->begins, thread->begin_capacity);
    begin.duration_ns = -1;
    thread->begins[thread->begin_count++] = begin;
    return true;
}

static bool add_end(struct trace *trace, struct event end, struct error *err)
{
    struct trace_thread *thread = &trace->threads[end.thread];
    size_t count = thread->begin_count;
    while (count > 0 && end.name != TRACE_NO_NAME && thread->begins[count - 1].name != end.name)
        count--;
    if (count > 0)
        thread->begins[count - 1].duration_ns = end.time_ns - thread->begins[count - 1].time_ns;
    return (count == 0 || release_begins(trace, thread, count - 1, err)) &&
           events_add(trace->events, end, err);
}

bool trace_add(struct trace *trace, struct event event, struct error *err)
{
    event.sequence = (uint32_t)trace->event_count++;
    if (event.kind == EVENT_END)
        return add_end(trace, event, err);
    bool is_start = event.kind != EVENT_COUNTER && event.kind != EVENT_ASYNC_END;
    if (is_start && !count_start(trace, event, err))
        return false;
    if (event.kind == EVENT_BEGIN)
        return add_begin(trace, event, err);
    return event.kind == EVENT_SPAN ? add_span(trace, event, err)
                                    : events_add(trace->events, event, err);
}

static bool sort_events(struct trace *trace, struct error *err)
{
    for (size_t i = 0; i < trace->thread_numbers.count; i++)
        if (!release_begins(trace, &trace->threads[i], 0, err))
            return false;
    return events_sort(trace->events, err);
}

/* Choosing the marker */

static int rarest_first(const void *left, const void *right)
{
    const struct choice *a = left, *b = right;
    if (a->frames != b->frames)
        return a->frames < b->frames ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Names that sound like a frame come first, and of those the most frequent. */
static struct choice *likely_markers(struct arena *arena, const struct trace *trace, size_t *count)
{
    struct choice *found = arena_array(arena, struct choice, trace->name_numbers.count);
    *count = 0;
    for (size_t i = 0; i < trace->name_numbers.count; i++)
        if (trace->names[i].starts >= MIN_STARTS)
            found[(*count)++] = (struct choice){ trace->names[i].text, trace->names[i].starts - 1 };
    qsort(found, *count, sizeof *found, rarest_first);

    static const char *const hints[] = { "frame", "swap", "present", "loop", "tick" };
    struct choice *ranked = arena_array(arena, struct choice, *count);
    size_t placed = 0;
    for (size_t hint = 0; hint <= COUNT(hints); hint++) {
        for (struct choice *choice = found + *count; choice-- > found;) {
            if (choice->name && (hint == COUNT(hints) ||
                                 strstr(text_lowercase(arena, choice->name), hints[hint]))) {
                ranked[placed++] = *choice;
                choice->name = NULL;
            }
        }
    }
    return ranked;
}

static bool refuse_markers(struct trace *trace, const char *wanted, struct error *err)
{
    size_t count;
    const struct choice *markers = likely_markers(&trace->arena, trace, &count);
    const char *list = choices_list(&trace->arena, "frame-marker", markers, count);
    if (count == 0)
        return fail(err, ERR_INPUT,
                    "this trace has no frames: none of its %zu events repeats like a frame. Put a "
                    "span named \"frame\" around each",
                    trace->event_count);
    if (wanted)
        return fail(err, ERR_INPUT, "nothing named \"%.200s\" starts twice; these repeat:%s",
                    wanted, list);
    return fail(err, ERR_INPUT,
                "this trace has %zu events and no frames. If one of these runs once a frame, name "
                "it; otherwise put a span named \"frame\" around each:%s",
                trace->event_count, list);
}

/* Rust's tracing, which Bevy uses, follows a name with a colon and a space. */
static int compare_loosely(const char *name, const char *text)
{
    size_t size = strlen(text);
    return strncasecmp(name, text, size) != 0 || name[size + strspn(name + size, ": ")];
}

/* The exact spelling is best, and then a name that is not async. */
static bool find_name(const struct trace *trace, const char *text, uint32_t *name)
{
    int best = 0;
    for (uint32_t i = 0; i < trace->name_numbers.count; i++) {
        const struct trace_name *known = &trace->names[i];
        if (known->starts < 2 || compare_loosely(known->text, text) != 0)
            continue;
        int rank = 1 + 2 * text_equal(known->text, text) + !known->is_async;
        if (rank > best) {
            best = rank;
            *name = i;
        }
    }
    return best > 0;
}

/* Threads that each run the marker once a frame differ by a start or two, by chance. Of those the
 * first is taken, so that every run of a program gets the same. */
static bool is_better(struct trace_tally tally, struct trace_tally best)
{
    if (MAX(tally.starts, best.starts) - MIN(tally.starts, best.starts) > 2 ||
        MIN(tally.starts, best.starts) < 2)
        return tally.starts > best.starts;
    return tally.first_ns < best.first_ns;
}

/* The marker's thread is the one that starts it most, in the one process that is read. */
static bool find_thread(struct trace *trace, const char *stream, struct marker *marker,
                        struct error *err)
{
    struct table numbers = { 0 };
    struct choice *processes =
        arena_array(&trace->arena, struct choice, trace->thread_numbers.count);
    struct trace_tally *best =
        arena_array(&trace->arena, struct trace_tally, trace->thread_numbers.count);
    for (size_t i = 0; i < trace->tally_numbers.count; i++) {
        struct trace_tally tally = trace->tallies[i];
        if (tally.name != marker->name)
            continue;
        const char *process = trace->threads[tally.thread].process;
        size_t number = table_intern(&trace->arena, &numbers, process, strlen(process));
        if (is_better(tally, best[number]))
            best[number] = tally;
        processes[number] = (struct choice){ process, best[number].starts - 1 };
    }
    size_t picked;
    if (!choices_pick(processes, numbers.count, stream, &picked, err))
        return false;
    marker->thread = best[picked].thread;
    return processes[picked].frames > 0 || fail(err, ERR_INPUT,
                                                "no thread starts \"%.200s\" twice; name what one "
                                                "thread runs once a frame with --frame-marker",
                                                trace->names[marker->name].text);
}

bool trace_to_run(struct arena *arena, struct trace *trace, const struct import_options *options,
                  const char *format, const char *unit, struct run *run, struct error *err)
{
    struct marker marker;
    const char *wanted = options->frame_marker;
    bool found = wanted ? find_name(trace, wanted, &marker.name)
                        : find_name(trace, TRACE_OWN_MARKER, &marker.name) ||
                              find_name(trace, "frame", &marker.name) ||
                              find_name(trace, BEVY_MARKER, &marker.name);
    if (!found)
        return refuse_markers(trace, wanted, err);
    if (!find_thread(trace, options->stream, &marker, err) || !sort_events(trace, err) ||
        !sweep(arena, trace, marker, run, err))
        return false;

    const char *name = text_head(arena, trace->names[marker.name].text, 200);
    const char *process = trace->threads[marker.thread].process;
    run->source = (struct source){
        .format = format,
        .frame_time = arena_printf(arena, "between starts of %s", name),
        .detail = arena_printf(arena, "marker %s%s%s, times in %s", name,
                               *process ? " in process " : "", process, unit),
    };
    return true;
}
