/* A trace has spans on threads, and no frames. A reader adds its events in any order; a marker is
 * then chosen among their names, and each frame runs from one start of it to the next. */
#ifndef RUNNER_IMPORT_TRACES_TRACE_H
#define RUNNER_IMPORT_TRACES_TRACE_H

#include "core/base/table.h"
#include "runner/import/load.h"
#include "runner/import/traces/events.h"

/* What `framegate export` marks frames with. */
#define TRACE_OWN_MARKER "framegate frame"

#define TRACE_NO_NAME UINT32_MAX

struct trace_name {
    const char *text;
    size_t starts;
    bool is_async;
};

struct trace_thread {
    const char *process, *id;
    const char *title; /* NULL if it has none */

    struct event *begins; /* that wait to learn their duration */
    size_t begin_count, begin_capacity;
    struct event last_span;
};

/* How often a name starts on a thread. */
struct trace_tally {
    uint32_t name, thread;
    size_t starts;
    int64_t first_ns;
};

struct trace {
    struct arena arena;
    struct events *events;
    size_t event_count, name_bytes;
    size_t inner_first,
        outer_first; /* how often the file had a span before, or after, the one around it */
    struct table name_numbers, thread_numbers, tally_numbers;
    struct trace_name *names;
    struct trace_thread *threads;
    struct trace_tally *tallies;
};

struct trace trace_begin(void);
void trace_free(struct trace *trace);

/* These find or add. An async event's name is kept apart from a span's of the same text, so that a
 * program which writes both does not mark each frame twice. */
MUST_USE bool trace_async_name(struct trace *trace, const char *text, uint32_t *name,
                               struct error *err);
MUST_USE bool trace_name(struct trace *trace, const char *text, uint32_t *name, struct error *err);
MUST_USE bool trace_thread(struct trace *trace, const char *process, const char *id,
                           uint32_t *thread, struct error *err);

/* False, without an error, for a time or duration that no clock gives. */
MUST_USE bool trace_time(double time, double unit_ns, int64_t *ns);

/* Only an end may lack a name. */
MUST_USE bool trace_add(struct trace *trace, struct event event, struct error *err);

/* Fills the run's frames, blocks, counters and source. `unit` is that of the file's times. */
MUST_USE bool trace_to_run(struct arena *arena, struct trace *trace,
                           const struct import_options *options, const char *format,
                           const char *unit, struct run *run, struct error *err);

#endif
