/* A trace's events, taken in any order and given back by time. What does not fit in a fixed amount
 * of memory waits in a temporary file. */
#ifndef RUNNER_IMPORT_TRACES_EVENTS_H
#define RUNNER_IMPORT_TRACES_EVENTS_H

#include "core/base/error.h"

enum event_kind {
    EVENT_BEGIN,
    EVENT_END,
    EVENT_SPAN, /* both in one */
    EVENT_INSTANT,
    EVENT_COUNTER,
    EVENT_ASYNC_BEGIN, /* these pair by their id, on any threads, and do not nest */
    EVENT_ASYNC_END,
};

struct event {
    int64_t time_ns;
    union {
        int64_t duration_ns; /* of a begin too, if its end is known; else negative */
        double value;
        uint64_t id;
    };
    uint32_t name, thread;
    enum event_kind kind;
    uint32_t sequence; /* orders events that are otherwise alike */
};

struct events;

/* Holds up to `in_memory` events at a time. */
struct events *events_new(size_t in_memory);
void events_free(struct events *events);

MUST_USE bool events_add(struct events *events, struct event event, struct error *err);

/* Ends the adding. */
MUST_USE bool events_sort(struct events *events, struct error *err);

/* Of the events of one moment, spans come first, the longest first. `more` is
 * false after the last. */
MUST_USE bool events_next(struct events *events, struct event *event, bool *more,
                          struct error *err);

#endif
