/* A merge sort: each batch is sorted and written away, and a heap then picks among their heads. */
#include "runner/import/traces/events.h"

#include "runner/os/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define WINDOW_EVENTS 2048

struct batch {
    struct event *window;
    size_t next, size;
    uint64_t unread, end; /* counted in events, in the file */
};

struct events {
    struct arena arena;
    struct event *pending;
    size_t pending_count, capacity, in_memory;
    uint32_t total;
    FILE *file;
    struct batch *heap; /* the batch with the earliest head is first */
    size_t batch_count;
};

struct events *events_new(size_t in_memory)
{
    struct events *events = memory_resize(NULL, sizeof *events);
    *events = (struct events){ .in_memory = in_memory };
    return events;
}

void events_free(struct events *events)
{
    if (events->file)
        fclose(events->file);
    arena_free(&events->arena);
    free(events->pending);
    free(events);
}

static int earlier_first(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    bool a_is_span = a->kind == EVENT_SPAN, b_is_span = b->kind == EVENT_SPAN;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    if (a_is_span != b_is_span)
        return a_is_span ? -1 : 1;
    if (a_is_span && a->duration_ns != b->duration_ns)
        return a->duration_ns > b->duration_ns ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static bool temporary_file_failed(struct error *err)
{
    return fail(err, ERR_SYSTEM, "cannot sort the trace in a temporary file: %s", strerror(errno));
}

static bool write_batch(struct events *events, struct error *err)
{
    size_t count = events->pending_count;
    if (!events->file && !(events->file = file_open_temporary(err)))
        return false;
    qsort(events->pending, count, sizeof *events->pending, earlier_first);
    if (fwrite(events->pending, sizeof *events->pending, count, events->file) != count ||
        fflush(events->file) != 0)
        return temporary_file_failed(err);

    *arena_push(&events->arena, events->heap, events->batch_count) = (struct batch){
        .window = arena_array(&events->arena, struct event, MIN(count, WINDOW_EVENTS)),
        .unread = events->total - count,
        .end = events->total,
    };
    events->pending_count = 0;
    return true;
}

bool events_add(struct events *events, struct event event, struct error *err)
{
    if (events->total == UINT32_MAX)
        return fail(err, ERR_LIMIT, "more than the limit of four billion events");
    if (events->pending_count == events->in_memory && !write_batch(events, err))
        return false;
    if (events->pending_count == events->capacity) {
        events->capacity = MIN(MAX(2 * events->capacity, 256), events->in_memory);
        events->pending = memory_resize(events->pending, events->capacity * sizeof event);
    }
    events->total++;
    events->pending[events->pending_count++] = event;
    return true;
}

static bool refill(const struct events *events, struct batch *batch, struct error *err)
{
    batch->next = 0;
    batch->size = (size_t)MIN(batch->end - batch->unread, WINDOW_EVENTS);
    if (batch->size == 0)
        return true;
    if (fseeko(events->file, (off_t)(batch->unread * sizeof *batch->window), SEEK_SET) != 0 ||
        fread(batch->window, sizeof *batch->window, batch->size, events->file) != batch->size)
        return temporary_file_failed(err);
    batch->unread += batch->size;
    return true;
}

static bool comes_before(const struct batch *a, const struct batch *b)
{
    return earlier_first(&a->window[a->next], &b->window[b->next]) < 0;
}

static void sink(struct events *events, size_t at)
{
    struct batch *heap = events->heap;
    for (size_t child; (child = 2 * at + 1) < events->batch_count; at = child) {
        child += child + 1 < events->batch_count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &heap[at]))
            return;
        struct batch sinking = heap[at];
        heap[at] = heap[child];
        heap[child] = sinking;
    }
}

bool events_sort(struct events *events, struct error *err)
{
    for (size_t i = 0; i < events->batch_count; i++)
        if (!refill(events, &events->heap[i], err))
            return false;
    if (events->pending_count > 0) {
        qsort(events->pending, events->pending_count, sizeof *events->pending, earlier_first);
        *arena_push(&events->arena, events->heap, events->batch_count) =
            (struct batch){ .window = events->pending, .size = events->pending_count };
    }
    for (size_t i = events->batch_count / 2; i > 0; i--)
        sink(events, i - 1);
    return true;
}

bool events_next(struct events *events, struct event *event, bool *more, struct error *err)
{
    *more = events->batch_count > 0;
    if (!*more)
        return true;
    struct batch *first = events->heap;
    *event = first->window[first->next++];
    if (first->next == first->size && !refill(events, first, err))
        return false;
    if (first->size == 0)
        *first = events->heap[--events->batch_count];
    sink(events, 0);
    return true;
}
