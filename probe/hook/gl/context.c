#include "probe/hook/gl/context.h"

#include <stdlib.h>
#include <string.h>

/* A timestamp is taken when the GPU gets to it, so a batch would include any time for which the
 * program gave no work, as when it sleeps before it swaps. So a pause before a batch stops is taken
 * out, and a long one between two calls stops it. For that we need to know when the last call was.
 * The clock is read at each of a batch's first calls, and then now and then. */
enum {
    FIRST_CALLS = 16,
    CALLS_SKIPPED = 63,
    LEAST_PAUSE_NS = 200000,
    LONG_PAUSE_NS = 1000000,
};

/* Old programs number their queries themselves, from 1, so ours stay above this many. */
#define QUERIES_LEFT_FREE 1024

struct batch {
    struct work work;
    void *fence;
    unsigned *queries;
    size_t query_count, query_capacity;

    /* Before it stopped, the program paused for this long, up to this time on the GPU's clock. */
    int64_t pause_ns, pause_end_ns;
};

struct context {
    struct queue queue;
    struct gl_functions gl;
    const void *_Atomic handle; /* NULL once it is destroyed */
    bool is_current;            /* on some thread; under contexts_lock */
    struct context *next;

    struct batch *batch; /* labels wait in it for it to start */
    bool runs;
    unsigned calls, skipped_labels, marks_seen;
    int64_t last_call_ns;
};

FAST_THREAD_LOCAL struct gl_shortcut gl_shortcut;
atomic_uint gl_marks_made;

static FAST_THREAD_LOCAL struct {
    struct context *context;
    bool knows_context, marks_frames;
    unsigned forbidden;
} thread;

static struct context *contexts;
static pthread_mutex_t contexts_lock = PTHREAD_MUTEX_INITIALIZER;

/* ---- Times ---------------------------------------------------------------------------------- */

/* With a buffer bound for them, results would be written into that. */
static void read_times(const struct gl_functions *gl, struct batch *batch)
{
    int bound = 0;
    if (gl->has_query_buffers)
        gl->GetIntegerv(GL_QUERY_BUFFER_BINDING, &bound);
    if (bound)
        gl->BindBuffer(GL_QUERY_BUFFER, 0);
    struct marks *marks = &batch->work.marks;
    for (struct gpu_mark *mark = marks->items; mark < marks->items + marks->count; mark++)
        if (mark->stamp != NO_STAMP)
            gl->GetQueryObjectui64v(batch->queries[mark->stamp], GL_QUERY_RESULT,
                                    (uint64_t *)&mark->ns);
    if (bound)
        gl->BindBuffer(GL_QUERY_BUFFER, (unsigned)bound);
}

/* The GPU is taken to have been idle for the part of the pause that followed the last mark but one.
 * If it was behind, it reached that mark only later, and nothing is taken out. */
static void discount_pause(struct batch *batch)
{
    struct gpu_mark *stop = &batch->work.marks.items[batch->work.marks.count - 1];
    int64_t since_mark_ns = batch->pause_end_ns - stop[-1].ns;
    if (since_mark_ns > 0)
        stop->ns -= since_mark_ns < batch->pause_ns ? since_mark_ns : batch->pause_ns;
}

static bool finish(struct queue *queue, struct work *work, int64_t patience_ns)
{
    const struct gl_functions *gl = &((struct context *)queue)->gl;
    struct batch *batch = (struct batch *)work;
    if (batch->fence) {
        if (gl->ClientWaitSync(batch->fence, patience_ns ? GL_SYNC_FLUSH_COMMANDS_BIT : 0,
                               (uint64_t)patience_ns) == GL_TIMEOUT_EXPIRED)
            return false;
        gl->DeleteSync(batch->fence);
    } else if (patience_ns) {
        gl->Finish();
    } else {
        return false;
    }
    if (work->timed)
        read_times(gl, batch);
    if (work->timed && batch->pause_ns)
        discount_pause(batch);
    return true;
}

static void make_queries(const struct gl_functions *gl, size_t count, unsigned *queries)
{
    unsigned lowest[QUERIES_LEFT_FREE];
    gl->GenQueries(QUERIES_LEFT_FREE, lowest);
    gl->GenQueries((int)count, queries);
    gl->DeleteQueries(QUERIES_LEFT_FREE, lowest);
}

/* Mesa's software renderer draws a whole batch tile by tile, and a timestamp inside one tells only
 * of the last tile. So there each ends a batch of the driver's. */
static void stamp(struct context *context, struct gpu_mark *mark)
{
    const struct gl_functions *gl = &context->gl;
    struct batch *batch = context->batch;
    size_t had = batch->query_capacity;
    batch->work.timed &= mark && gl->has_timestamps &&
                         array_make_room(&batch->queries, &batch->query_capacity,
                                         batch->query_count, sizeof *batch->queries);
    if (!batch->work.timed)
        return;
    if (batch->query_capacity > had)
        make_queries(gl, batch->query_capacity - had, batch->queries + had);
    mark->stamp = (uint32_t)batch->query_count++;
    gl->QueryCounter(batch->queries[mark->stamp], GL_TIMESTAMP);
    if (gl->is_software)
        gl->Flush();
}

/* ---- Contexts ------------------------------------------------------------------------------- */

/* Our queries and fences have gone with their context. */
static void release(struct queue *queue, struct work *work)
{
    (void)queue;
    free(((struct batch *)work)->queries);
}

static struct context *context_for(const void *handle)
{
    pthread_mutex_lock(&contexts_lock);
    struct context *context = contexts;
    while (context && context->handle != handle)
        context = context->next;
    if (!context && (context = calloc(1, sizeof *context)) != NULL) {
        queue_open(&context->queue, "gpu", finish);
        observer_enter();
        gl_functions_load(&context->gl);
        observer_leave();
        context->handle = handle;
        context->marks_seen = gl_marks_made;
        context->next = contexts;
        contexts = context;
    }
    if (context)
        context->is_current = true;
    pthread_mutex_unlock(&contexts_lock);
    return context;
}

/* NULL if there is none, or it may not be called now. */
static struct context *current(void)
{
    if (thread.forbidden)
        return NULL;
    if (!thread.knows_context) {
        const void *handle = gl_current_handle();
        thread.context = handle ? context_for(handle) : NULL;
        thread.knows_context = true;
    }
    return thread.context && thread.context->handle ? thread.context : NULL;
}

/* The same, unless it has never been given work. */
static struct context *current_in_use(void)
{
    return thread.knows_context ? current() : NULL;
}

const struct gl_functions *gl_current_functions(void)
{
    struct context *context = current();
    return context ? &context->gl : NULL;
}

static void collect(struct context *context, enum queue_wait wait)
{
    observer_begin(BLOCK_GPU_WAIT);
    queue_collect(&context->queue, wait);
    observer_end();
}

static void free_if_unused(struct context *context)
{
    if (context->handle || context->is_current)
        return;
    if (context->batch)
        queue_put_back(&context->queue, &context->batch->work);
    queue_close(&context->queue, release);
    free(context);
}

void gl_leave_context(void)
{
    struct context *context = current_in_use();
    gl_stop_batch();
    if (context && observer_turn_ends())
        collect(context, WAIT_FOR_ALL);
    else if (context)
        queue_collect(&context->queue, WAIT_FOR_NONE);

    pthread_mutex_lock(&contexts_lock);
    if (thread.context) {
        thread.context->is_current = false;
        free_if_unused(thread.context);
    }
    pthread_mutex_unlock(&contexts_lock);
    thread.context = NULL;
    thread.knows_context = false;
    thread.forbidden = 0;
}

static bool is_meant(const struct context *context, const void *handle)
{
    return handle ? context->handle == handle : context->gl.is_egl;
}

void gl_forget_context(const void *handle)
{
    struct context *own = current_in_use();
    if (own && is_meant(own, handle)) {
        gl_stop_batch();
        collect(own, WAIT_FOR_ALL);
    }
    pthread_mutex_lock(&contexts_lock);
    for (struct context **link = &contexts, *context; (context = *link) != NULL;) {
        if (is_meant(context, handle)) {
            *link = context->next;
            context->handle = NULL;
            free_if_unused(context);
        } else {
            link = &context->next;
        }
    }
    pthread_mutex_unlock(&contexts_lock);
}

void gl_forbid_calls(bool forbids)
{
    if (forbids)
        thread.forbidden++;
    else if (thread.forbidden)
        thread.forbidden--;
}

/* ---- Batches -------------------------------------------------------------------------------- */

static bool has_batch(struct context *context)
{
    if (context->batch)
        return true;
    context->batch = (struct batch *)queue_take(&context->queue, sizeof *context->batch);
    if (!context->batch)
        return false;
    context->batch->query_count = 0;
    context->batch->work.marks.skipped = context->skipped_labels;
    return true;
}

void gl_stop_batch(void)
{
    struct context *context = current_in_use();
    gl_shortcut.calls_left = 0;
    if (!context || !context->runs)
        return;

    const struct gl_functions *gl = &context->gl;
    struct batch *batch = context->batch;
    int64_t pause_ns = observer_clock_ns() - context->last_call_ns;
    batch->pause_ns = pause_ns >= LEAST_PAUSE_NS && gl->has_timestamps ? pause_ns : 0;
    if (batch->pause_ns)
        gl->GetInteger64v(GL_TIMESTAMP, &batch->pause_end_ns);
    stamp(context, marks_add(&batch->work.marks, GPU_STOPS));
    batch->fence = gl->has_fences ? gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0) : NULL;

    context->skipped_labels = batch->work.marks.skipped;
    context->batch = NULL;
    context->runs = false;
    queue_add(&context->queue, &batch->work);
}

static void stop_after_pause(const struct context *context)
{
    if (context->runs && observer_clock_ns() - context->last_call_ns >= LONG_PAUSE_NS)
        gl_stop_batch();
}

/* If another thread has marked a frame, this is where the context waits for the GPU. */
void gl_before_work(void)
{
    struct context *context = current();
    if (!context)
        return;
    unsigned marks_made = gl_marks_made;
    if (context->marks_seen != marks_made) {
        gl_stop_batch();
        collect(context, WAIT_FOR_ROOM);
    }
    context->marks_seen = gl_shortcut.marks_seen = marks_made;
    stop_after_pause(context);
    if (context->runs)
        return;

    if (!context->queue.spare) /* there may be no frames to collect at, for a long time */
        queue_collect(&context->queue, WAIT_FOR_NONE);
    if (!has_batch(context))
        return;
    observer_name_gpu(context->gl.renderer, context->gl.version);
    context->runs = true;
    context->calls = 0;
    context->batch->work.issued = observer_now();
    stamp(context, marks_add(&context->batch->work.marks, GPU_STARTS));
}

void gl_after_work(void)
{
    struct context *context = thread.context;
    if (!context || !context->runs)
        return;
    context->last_call_ns = observer_clock_ns();
    gl_shortcut.needs_no_block = !observer_leads();
    if (++context->calls >= FIRST_CALLS)
        gl_shortcut.calls_left = CALLS_SKIPPED;
}

void gl_label(const char *text, ptrdiff_t size)
{
    struct context *context = current();
    if (context)
        stop_after_pause(context);
    if (!context || !has_batch(context))
        return;
    struct gpu_mark *mark = marks_add_label(&context->batch->work.marks, text, size);
    if (mark && context->runs)
        stamp(context, mark);
}

void gl_drain_if_turn_ends(void)
{
    struct context *context = current_in_use();
    if (context && !thread.marks_frames && !observer_leads() && observer_turn_ends())
        collect(context, WAIT_FOR_ALL);
}

/* Work that nothing has sent yet is sent, as a swap would. */
void gl_end_frame(enum queue_wait wait)
{
    struct context *context = current_in_use();
    unsigned marks_made = ++gl_marks_made;
    thread.marks_frames = true;
    if (!context)
        return;
    if (context->runs) {
        gl_stop_batch();
        observer_begin(BLOCK_GPU_WAIT);
        context->gl.Flush();
        observer_end();
    }
    context->marks_seen = marks_made;
    if (queue_is_used(&context->queue))
        collect(context, wait);
}
