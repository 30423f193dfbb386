/* Async spans overlap freely and may end on another thread, so they stay out of the threads' trees.
 * Each name is a block of its own role, and a span counts whole in the frame in which it began. */
#ifndef RUNNER_IMPORT_TRACES_ASYNC_H
#define RUNNER_IMPORT_TRACES_ASYNC_H

#include "core/run/builder.h"
#include "runner/import/traces/trace.h"

#define ASYNC_MAX_OPEN 4096

struct async_spans {
    struct trace *trace;
    struct builder *builder;
    size_t *blocks; /* by name: one more than the builder's number, or 0 */
    struct open_span *open;
    size_t open_count;
    size_t dropped; /* begins that made room for later ones */
};

struct async_spans async_spans_new(struct trace *trace, struct builder *builder);

/* Events come in the order of time. One without its other half is left out. */
void async_begin(struct async_spans *spans, struct event begin, uint32_t frame);
MUST_USE bool async_end(struct async_spans *spans, struct event end, struct error *err);

#endif
