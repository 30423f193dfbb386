/* Times are collated as the probe does it: threads of one role are summed, a span that crosses a
 * frame's end is divided there, and recursion leads back to the outer block. */
#include "runner/import/traces/sweep.h"

#include "core/base/text.h"
#include "core/run/builder.h"
#include "core/run/path.h"
#include "runner/import/traces/async.h"

#include <stdlib.h>
#include <string.h>

#define MAX_OPEN_CALLS 4096
#define MAX_EDGES ((size_t)1 << 19)
#define SPAN_LEVELS 3
#define OUTERMOST_SPANS 64 /* a thread and frame, and half as many at each level below */
#define MAX_SPANS 2000000
#define NEVER INT64_MAX
#define ROUNDING_NS 2000 /* a start and a duration, each in whole microseconds */

struct node {
    struct node *parent, *next_touched;
    uint32_t name;
    const char *role, *path; /* a role's root has no path */
    size_t block, depth;
    uint32_t lanes; /* of a root */
    bool touched;
    struct cell cell;
};

struct call {
    struct node *node;
    uint32_t name;
    bool awaits_end, outermost;
    int64_t start_ns, entered_ns;
    int64_t own_end_ns; /* NEVER if it is not known */
    int64_t ends_by_ns; /* which a span sets, for itself and all inside it */
};

struct thread {
    struct node *root; /* NULL if the thread is left out */
    uint32_t lane;
    struct call *calls;
    size_t depth, capacity;
    int64_t now_ns;
    unsigned span_counts[SPAN_LEVELS];
    bool active;
    struct thread *next_active;
    size_t early_ends; /* begins that were closed before their ends came */

    /* The spans of the current moment, longest first, wait for the begins that enclose them. */
    struct event *waiting;
    size_t waiting_count, waiting_capacity, released;
    struct thread *next_waiting;
};

/* A counter holds the last value that it was given in a frame. */
struct gauge {
    bool registered, touched;
    size_t counter;
    double value;
    struct gauge *next_touched;
};

struct sweeper {
    struct arena *arena;
    const struct trace *trace;
    struct builder *builder;
    struct marker marker;
    struct thread *threads, *active, *waiting;
    int64_t moment_ns;
    struct gauge *gauges, *touched_gauges;
    struct async_spans async;
    struct table edge_numbers;
    struct node **edges, *touched;
    bool started;
    int64_t origin_ns, frame_start_ns;
    uint32_t frame;
    size_t span_count, unmatched, overlapping, foreign, other_markers;
};

/* "Worker 3" and "Pool (3)" are of the roles "Worker" and "Pool". */
static const char *role_of(struct arena *arena, const char *title)
{
    size_t size = title ? strlen(title) : 0;
    while (size > 0 && strchr("0123456789 ()[]#_-/", title[size - 1]))
        size--;
    return size ? arena_copy(arena, title, size) : "other";
}

static void assign_roles(struct sweeper *sweeper, uint32_t main_thread)
{
    const struct trace *trace = sweeper->trace;
    size_t count = trace->thread_numbers.count;
    struct node *roots = arena_array(sweeper->arena, struct node, count);
    struct table roles = { 0 };
    for (size_t i = 0; i < count; i++) {
        if (!text_equal(trace->threads[i].process, trace->threads[main_thread].process))
            continue;
        const char *role = role_of(sweeper->arena, trace->threads[i].title);
        if (i == main_thread)
            role = MAIN_THREAD;
        else if (text_equal(role, MAIN_THREAD))
            role = "main thread";
        struct node *root = &roots[table_intern(sweeper->arena, &roles, role, strlen(role))];
        root->role = role;
        sweeper->threads[i].root = root;
        sweeper->threads[i].lane = root->lanes++;
    }
}

/* Past the limit of depth, time stays with the innermost block. */
static struct node *resolve(struct sweeper *sweeper, struct node *parent, uint32_t name,
                            struct error *err)
{
    for (struct node *node = parent; node->path; node = node->parent)
        if (node->name == name)
            return node;
    if (parent->depth == RUN_MAX_DEPTH)
        return parent;

    struct node *node = arena_new(sweeper->arena, struct node);
    *node = (struct node){
        .parent = parent,
        .name = name,
        .role = parent->role,
        .path = path_join(sweeper->arena, parent->path, sweeper->trace->names[name].text),
        .depth = parent->depth + 1,
    };
    bool ok = builder_block(sweeper->builder, node->role, node->path, false, &node->block, err);
    return ok ? node : NULL;
}

static struct node *follow_edge(struct sweeper *sweeper, struct node *parent, uint32_t name,
                                struct error *err)
{
    const uintptr_t key[] = { (uintptr_t)parent, name };
    size_t count = sweeper->edge_numbers.count;
    size_t number = table_intern(sweeper->arena, &sweeper->edge_numbers, key, sizeof key);
    if (number == MAX_EDGES) {
        fail(err, ERR_LIMIT, "more than the limit of %zu ways for spans to nest", MAX_EDGES);
        return NULL;
    }
    if (number == count)
        *arena_push(sweeper->arena, sweeper->edges, count) = resolve(sweeper, parent, name, err);
    return sweeper->edges[number];
}

static struct cell *cell_of(struct sweeper *sweeper, struct node *node)
{
    if (!node->touched) {
        node->touched = true;
        node->next_touched = sweeper->touched;
        sweeper->touched = node;
    }
    return &node->cell;
}

/* Sums stop just past the limit, which the builder then names. */
static void add_time(int64_t *sum_ns, int64_t ns)
{
    *sum_ns = MIN(*sum_ns + ns, RUN_MAX_TIME_NS + 1);
}

static void charge(struct sweeper *sweeper, struct thread *thread, int64_t until_ns)
{
    if (thread->depth > 0)
        add_time(&cell_of(sweeper, thread->calls[thread->depth - 1].node)->self_ns,
                 until_ns - thread->now_ns);
    thread->now_ns = until_ns;
}

static void add_total(struct sweeper *sweeper, struct call *call, int64_t until_ns)
{
    if (call->outermost)
        add_time(&cell_of(sweeper, call->node)->total_ns, until_ns - call->entered_ns);
    call->entered_ns = until_ns;
}

static bool pop(struct sweeper *sweeper, struct thread *thread, struct error *err)
{
    size_t level = --thread->depth;
    struct call *call = &thread->calls[level];
    add_total(sweeper, call, thread->now_ns);

    int64_t start_ns = MAX(call->start_ns, sweeper->origin_ns);
    if (!sweeper->started || !call->outermost || level >= SPAN_LEVELS ||
        thread->span_counts[level] == (unsigned)OUTERMOST_SPANS >> level ||
        sweeper->span_count == MAX_SPANS || thread->now_ns - sweeper->origin_ns > RUN_MAX_TIME_NS)
        return true;
    thread->span_counts[level]++;
    sweeper->span_count++;
    struct span span = { thread->lane, start_ns - sweeper->origin_ns, thread->now_ns - start_ns };
    return builder_span(sweeper->builder, call->node->block, span, err);
}

static bool pop_before_end(struct sweeper *sweeper, struct thread *thread, struct error *err)
{
    const struct call *call = &thread->calls[thread->depth - 1];
    thread->early_ends += call->awaits_end && call->own_end_ns != NEVER;
    return pop(sweeper, thread, err);
}

/* Ends the spans that are over by `over_by_ns`, and charges the time up to `now_ns`. */
static bool advance(struct sweeper *sweeper, struct thread *thread, int64_t now_ns,
                    int64_t over_by_ns, struct error *err)
{
    while (thread->depth > 0 && thread->calls[thread->depth - 1].ends_by_ns <= over_by_ns) {
        charge(sweeper, thread, thread->calls[thread->depth - 1].ends_by_ns);
        if (!pop_before_end(sweeper, thread, err))
            return false;
    }
    charge(sweeper, thread, now_ns);
    return true;
}

static bool is_open(const struct thread *thread, const struct node *node)
{
    for (size_t level = thread->depth; level > 0; level--)
        if (thread->calls[level - 1].node == node)
            return true;
    return false;
}

static int64_t end_of(struct event event)
{
    return event.duration_ns >= 0 ? event.time_ns + event.duration_ns : NEVER;
}

/* Times are rounded, so what starts inside a call may end after it. If most of it lies outside, it
 * follows that call, which is ended here. Otherwise it is inside, and will be cut short. Begins
 * and ends nest by their order, whatever their times. */
static bool settle_overlap(struct sweeper *sweeper, struct thread *thread, struct event event,
                           struct error *err)
{
    while (thread->depth > 0 && end_of(event) != NEVER) {
        const struct call *call = &thread->calls[thread->depth - 1];
        int64_t call_end_ns = MIN(call->own_end_ns, call->ends_by_ns);
        if (call_end_ns >= end_of(event) || call_end_ns < event.time_ns ||
            (call->awaits_end && event.kind == EVENT_BEGIN))
            break;
        int64_t inside_ns = call_end_ns - event.time_ns, outside_ns = end_of(event) - call_end_ns;
        sweeper->overlapping += MIN(inside_ns, outside_ns) > ROUNDING_NS;
        if (inside_ns >= outside_ns)
            break;
        if (!pop_before_end(sweeper, thread, err))
            return false;
    }
    return true;
}

static bool begin(struct sweeper *sweeper, struct thread *thread, struct event event,
                  struct error *err)
{
    if (thread->depth == MAX_OPEN_CALLS)
        return fail(err, ERR_LIMIT, "spans nest more than %d deep; does \"%.200s\" lack its end?",
                    MAX_OPEN_CALLS, sweeper->trace->names[event.name].text);
    struct call outer = { .node = thread->root, .own_end_ns = NEVER, .ends_by_ns = NEVER };
    if (thread->depth > 0)
        outer = thread->calls[thread->depth - 1];
    struct node *node = follow_edge(sweeper, outer.node, event.name, err);
    if (!node)
        return false;

    struct call call = {
        .node = node,
        .name = event.name,
        .awaits_end = event.kind == EVENT_BEGIN,
        .outermost = !is_open(thread, node),
        .start_ns = event.time_ns,
        .entered_ns = event.time_ns,
        .own_end_ns = end_of(event),
        .ends_by_ns = outer.ends_by_ns,
    };
    if (event.kind == EVENT_SPAN)
        call.ends_by_ns = MIN(call.ends_by_ns, call.own_end_ns);
    if (thread->depth == thread->capacity)
        (void)arena_push(sweeper->arena, thread->calls, thread->capacity);
    thread->calls[thread->depth++] = call;
    cell_of(sweeper, node)->calls++;

    if (!thread->active) {
        thread->active = true;
        thread->next_active = sweeper->active;
        sweeper->active = thread;
    }
    return true;
}

/* An end closes the innermost begin of its name, and whatever was left open inside that. One whose
 * name never begins anything counts as having none. */
static bool end(struct sweeper *sweeper, struct thread *thread, uint32_t name, struct error *err)
{
    if (thread->early_ends > 0) {
        thread->early_ends--;
        return true;
    }
    bool named = name != TRACE_NO_NAME && sweeper->trace->names[name].starts > 0;
    size_t depth = thread->depth;
    while (depth > 0 && !(thread->calls[depth - 1].awaits_end &&
                          (!named || thread->calls[depth - 1].name == name)))
        depth--;
    bool left_open = depth == 0;
    for (size_t level = depth; depth > 0 && level < thread->depth; level++)
        left_open |= thread->calls[level].awaits_end;
    sweeper->unmatched += left_open;
    while (depth > 0 && thread->depth >= depth)
        if (!pop(sweeper, thread, err))
            return false;
    return true;
}

static bool set_gauge(struct sweeper *sweeper, struct event event, struct error *err)
{
    struct gauge *gauge = &sweeper->gauges[event.name];
    const char *name = sweeper->trace->names[event.name].text;
    if (!gauge->registered && !builder_counter(sweeper->builder, name, &gauge->counter, err))
        return false;
    gauge->registered = true;
    gauge->value = event.value;
    if (!gauge->touched) {
        gauge->touched = true;
        gauge->next_touched = sweeper->touched_gauges;
        sweeper->touched_gauges = gauge;
    }
    return true;
}

static bool settle_threads(struct sweeper *sweeper, int64_t now_ns, struct error *err)
{
    for (struct thread **link = &sweeper->active; *link;) {
        struct thread *thread = *link;
        if (!advance(sweeper, thread, now_ns, now_ns, err))
            return false;
        for (size_t level = 0; level < thread->depth; level++)
            add_total(sweeper, &thread->calls[level], now_ns);
        memset(thread->span_counts, 0, sizeof thread->span_counts);
        thread->active = thread->depth > 0;
        if (thread->active)
            link = &thread->next_active;
        else
            *link = thread->next_active;
    }
    return true;
}

/* What came before the first mark is dropped. */
static bool mark_frame(struct sweeper *sweeper, int64_t now_ns, struct error *err)
{
    struct builder *builder = sweeper->builder;
    bool keep = sweeper->started;
    bool ok = settle_threads(sweeper, now_ns, err) &&
              (!keep || builder_frame(builder, now_ns - sweeper->frame_start_ns, -1, err));
    for (struct node *node = sweeper->touched; ok && node; node = node->next_touched) {
        node->cell.frame = sweeper->frame;
        bool ran = node->cell.calls > 0 || node->cell.total_ns > 0;
        ok = !keep || !ran || builder_cell(builder, node->block, node->cell, err);
        node->cell = (struct cell){ 0 };
        node->touched = false;
    }
    for (struct gauge *gauge = sweeper->touched_gauges; ok && gauge; gauge = gauge->next_touched) {
        struct reading reading = { sweeper->frame, gauge->value };
        ok = !keep || builder_reading(builder, gauge->counter, reading, err);
        gauge->touched = false;
    }
    sweeper->touched = NULL;
    sweeper->touched_gauges = NULL;
    sweeper->frame += keep;
    sweeper->frame_start_ns = now_ns;
    if (!keep)
        sweeper->origin_ns = now_ns;
    sweeper->started = true;
    return ok;
}

/* The marker ends a frame only on its own thread, and not inside itself. */
static bool ends_frame(struct sweeper *sweeper, const struct thread *thread, struct event event)
{
    if (event.name != sweeper->marker.name)
        return false;
    sweeper->other_markers += event.thread != sweeper->marker.thread;
    for (size_t level = 0; level < thread->depth; level++)
        if (thread->calls[level].name == event.name && thread->calls[level].own_end_ns != NEVER)
            return false;
    return event.thread == sweeper->marker.thread;
}

static bool start(struct sweeper *sweeper, struct thread *thread, struct event event,
                  struct error *err)
{
    bool instant = event.kind == EVENT_INSTANT;
    return advance(sweeper, thread, event.time_ns, event.time_ns, err) &&
           (instant || settle_overlap(sweeper, thread, event, err)) &&
           (!ends_frame(sweeper, thread, event) || mark_frame(sweeper, event.time_ns, err)) &&
           (instant || begin(sweeper, thread, event, err));
}

static bool release_longer(struct sweeper *sweeper, struct thread *thread, int64_t than_ns,
                           struct error *err)
{
    while (thread->released < thread->waiting_count &&
           thread->waiting[thread->released].duration_ns > than_ns)
        if (!start(sweeper, thread, thread->waiting[thread->released++], err))
            return false;
    return true;
}

/* The marker's thread goes first, so that what starts with a frame is counted in it. */
static bool release_all(struct sweeper *sweeper, struct error *err)
{
    bool ok = release_longer(sweeper, &sweeper->threads[sweeper->marker.thread], -1, err);
    for (; ok && sweeper->waiting; sweeper->waiting = sweeper->waiting->next_waiting) {
        ok = release_longer(sweeper, sweeper->waiting, -1, err);
        sweeper->waiting->waiting_count = sweeper->waiting->released = 0;
    }
    return ok;
}

static void keep_waiting(struct sweeper *sweeper, struct thread *thread, struct event span)
{
    if (thread->waiting_count == 0) {
        thread->next_waiting = sweeper->waiting;
        sweeper->waiting = thread;
    }
    if (thread->waiting_count == thread->waiting_capacity)
        (void)arena_push(sweeper->arena, thread->waiting, thread->waiting_capacity);
    thread->waiting[thread->waiting_count++] = span;
}

static bool take(struct sweeper *sweeper, struct event event, struct error *err)
{
    if (event.time_ns != sweeper->moment_ns && !release_all(sweeper, err))
        return false;
    sweeper->moment_ns = event.time_ns;

    struct thread *thread = &sweeper->threads[event.thread];
    if (!thread->root) {
        sweeper->foreign++;
        return true;
    }
    switch (event.kind) {
    case EVENT_COUNTER:
        return set_gauge(sweeper, event, err);
    case EVENT_SPAN:
        keep_waiting(sweeper, thread, event);
        return true;
    case EVENT_ASYNC_BEGIN: /* its start can mark a frame, as an instant does */
        if (!start(sweeper, thread,
                   (struct event){ event.time_ns, .name = event.name, .thread = event.thread,
                                   .kind = EVENT_INSTANT },
                   err))
            return false;
        if (sweeper->started)
            async_begin(&sweeper->async, event, sweeper->frame);
        return true;
    case EVENT_ASYNC_END:
        return async_end(&sweeper->async, event, err);
    case EVENT_END: /* it belongs inside a span that is over at the same moment */
        return advance(sweeper, thread, event.time_ns, event.time_ns - 1, err) &&
               end(sweeper, thread, event.name, err);
    case EVENT_BEGIN:
        return (event.duration_ns <= 0 ||
                release_longer(sweeper, thread, event.duration_ns, err)) &&
               start(sweeper, thread, event, err);
    default:
        return start(sweeper, thread, event, err);
    }
}

bool sweep(struct arena *arena, struct trace *trace, struct marker marker, struct run *run,
           struct error *err)
{
    struct sweeper sweeper = {
        .arena = &trace->arena,
        .trace = trace,
        .marker = marker,
        .builder = builder_new(),
        .threads = arena_array(&trace->arena, struct thread, trace->thread_numbers.count),
        .gauges = arena_array(&trace->arena, struct gauge, trace->name_numbers.count),
    };
    sweeper.async = async_spans_new(trace, sweeper.builder);
    assign_roles(&sweeper, marker.thread);

    bool ok = true;
    for (bool more = true; ok && more;) {
        struct event event;
        ok = events_next(trace->events, &event, &more, err) &&
             (more ? take(&sweeper, event, err) : release_all(&sweeper, err));
    }
    ok = ok && builder_finish(sweeper.builder, arena, run, err);
    builder_free(sweeper.builder);

    if (sweeper.unmatched)
        run_note(arena, run, "unbalanced",
                 "%zu end%s did not match the innermost open span, so some blocks may be too long.",
                 sweeper.unmatched, text_plural(sweeper.unmatched));
    if (sweeper.async.dropped)
        run_note(arena, run, "unbalanced",
                 "Left out %zu async spans, since more than %d were open at once.",
                 sweeper.async.dropped, ASYNC_MAX_OPEN);
    if (sweeper.overlapping)
        run_note(arena, run, "overlapping",
                 "%zu span%s overlapped another on one thread without lying inside it, so one of "
                 "each two was cut short.",
                 sweeper.overlapping, text_plural(sweeper.overlapping));
    if (sweeper.other_markers)
        run_note(arena, run, "marker_on_threads",
                 "Other threads start the marker too. The frames are those of thread %.200s.",
                 trace->threads[marker.thread].id);
    if (sweeper.foreign)
        run_note(arena, run, "other_processes", "Left out %zu event%s of other processes.",
                 sweeper.foreign, text_plural(sweeper.foreign));
    return ok;
}
