#include "runner/import/traces/async.h"

#include "core/run/path.h"

#include <string.h>

#define ASYNC_ROLE "async"

struct open_span {
    uint64_t id;
    int64_t start_ns;
    uint32_t name, frame;
};

struct async_spans async_spans_new(struct trace *trace, struct builder *builder)
{
    return (struct async_spans){
        .trace = trace,
        .builder = builder,
        .blocks = arena_array(&trace->arena, size_t, trace->name_numbers.count),
        .open = arena_array(&trace->arena, struct open_span, ASYNC_MAX_OPEN),
    };
}

static void remove_open(struct async_spans *spans, size_t first, size_t count)
{
    spans->open_count -= count;
    memmove(spans->open + first, spans->open + first + count,
            (spans->open_count - first) * sizeof *spans->open);
}

/* Some begins never end, and the oldest are the likeliest. */
void async_begin(struct async_spans *spans, struct event begin, uint32_t frame)
{
    if (spans->open_count == ASYNC_MAX_OPEN) {
        remove_open(spans, 0, ASYNC_MAX_OPEN / 2);
        spans->dropped += ASYNC_MAX_OPEN / 2;
    }
    spans->open[spans->open_count++] =
        (struct open_span){ begin.id, begin.time_ns, begin.name, frame };
}

/* The blocks are waits, because the time from a request to its answer is no thread's work. */
static bool add_span(struct async_spans *spans, struct open_span span, int64_t end_ns,
                     struct error *err)
{
    size_t *block = &spans->blocks[span.name];
    if (*block == 0) {
        struct trace *trace = spans->trace;
        const char *path = path_join(&trace->arena, NULL, trace->names[span.name].text);
        if (!builder_block(spans->builder, ASYNC_ROLE, path, true, block, err))
            return false;
        ++*block;
    }
    int64_t ns = MIN(end_ns - span.start_ns, RUN_MAX_TIME_NS + 1);
    return builder_cell(spans->builder, *block - 1, cell_of_call(span.frame, ns), err);
}

bool async_end(struct async_spans *spans, struct event end, struct error *err)
{
    for (size_t i = spans->open_count; i-- > 0;) {
        struct open_span span = spans->open[i];
        if (span.id == end.id && (end.name == TRACE_NO_NAME || end.name == span.name)) {
            remove_open(spans, i, 1);
            return add_span(spans, span, end.time_ns, err);
        }
    }
    return true;
}
