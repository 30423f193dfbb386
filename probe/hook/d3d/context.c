#include "probe/hook/d3d/context.h"

#include "probe/hook/queue_list.h"

#include <stdlib.h>

/* A timestamp is taken when the GPU gets to it, so a batch would include any time for which the
 * program gave no work, as when it sleeps before it presents. So a long pause between two calls
 * stops the batch, and a pause before it stops is taken out. For that, a batch's first calls and
 * every so many later ones are followed by a timestamp. */
enum {
    FIRST_CALLS = 16,
    CALLS_PER_STAMP = 64,
    LEAST_PAUSE_NS = 200000,
    LONG_PAUSE_NS = 1000000,
    MAX_CONTEXTS = 16,
};

struct batch {
    struct work work;
    ID3D11Query *clock; /* gives the timestamps' rate, and says whether that changed */
    ID3D11Query *done;
    ID3D11Query **stamps;
    size_t stamp_count, stamps_made, stamp_capacity;
    int64_t idle_ns; /* between its last two timestamps */
};

struct context {
    struct queue queue;
    ID3D11Device *device; /* we hold no reference to these three */
    ID3D11DeviceContext *handle;
    ID3D11Multithread *lock;
    struct adapter adapter;
    atomic_ulong query_count;
    _Atomic DWORD drawing_thread; /* which last gave it work */
    atomic_bool has_missed_mark;  /* one that another thread made */

    struct batch *batch; /* labels wait in it for it to start */
    ID3D11Query *latest_done;
    bool runs, has_unstamped_work;
    unsigned calls, skipped_labels;
    int64_t last_call_ns;
};

/* A place is free while its handle is NULL. */
static struct context contexts[MAX_CONTEXTS];
static const void *_Atomic handles[MAX_CONTEXTS];
static pthread_mutex_t places_lock = PTHREAD_MUTEX_INITIALIZER;

/* ---- Queries -------------------------------------------------------------------------------- */

static bool has_query(struct context *context, D3D11_QUERY kind, ID3D11Query **query)
{
    const D3D11_QUERY_DESC wanted = { .Query = kind };
    if (!*query && SUCCEEDED(ID3D11Device_CreateQuery(context->device, &wanted, query)))
        context->query_count++;
    return *query;
}

static void end_query(const struct context *context, ID3D11Query *query)
{
    ID3D11DeviceContext_End(context->handle, (ID3D11Asynchronous *)query);
}

/* S_FALSE while the GPU has not come to it. */
static HRESULT read_query(const struct context *context, ID3D11Query *query, void *result,
                          UINT size, bool may_send)
{
    return ID3D11DeviceContext_GetData(context->handle, (ID3D11Asynchronous *)query, result, size,
                                       may_send ? 0 : D3D11_ASYNC_GETDATA_DONOTFLUSH);
}

/* Direct3D 11.0 cannot wait for a query except by asking again. */
static HRESULT await_query(const struct context *context, ID3D11Query *query, void *result,
                           UINT size, int64_t deadline_ns)
{
    HRESULT answer = read_query(context, query, result, size, false);
    while (answer == S_FALSE && observer_clock_ns() < deadline_ns) {
        SwitchToThread();
        answer = read_query(context, query, result, size, true);
    }
    return answer;
}

/* Mesa's software renderer draws a whole batch tile by tile, and a timestamp inside one tells only
 * of the last tile. So there each ends a batch of the driver's. */
static uint32_t stamp(struct context *context)
{
    struct batch *batch = context->batch;
    size_t number = batch->stamp_count;
    if (number == batch->stamps_made &&
        array_make_room(&batch->stamps, &batch->stamp_capacity, number, sizeof *batch->stamps))
        batch->stamps[batch->stamps_made++] = NULL;
    batch->work.timed &= number < batch->stamps_made &&
                         has_query(context, D3D11_QUERY_TIMESTAMP, &batch->stamps[number]);
    if (!batch->work.timed)
        return NO_STAMP;
    end_query(context, batch->stamps[batch->stamp_count++]);
    if (context->adapter.draws_in_software)
        ID3D11DeviceContext_Flush(context->handle);
    context->has_unstamped_work = false;
    return (uint32_t)number;
}

static void stamp_mark(struct context *context, struct gpu_mark *mark)
{
    context->batch->work.timed &= mark != NULL;
    if (mark)
        mark->stamp = stamp(context);
}

/* ---- Finishing ------------------------------------------------------------------------------ */

static HRESULT read_times(const struct context *context, struct batch *batch, int64_t deadline_ns)
{
    D3D11_QUERY_DATA_TIMESTAMP_DISJOINT clock = { 0 };
    uint64_t first = 0, ticks = 0;
    HRESULT answer = await_query(context, batch->clock, &clock, sizeof clock, deadline_ns);
    if (answer == S_OK && (clock.Disjoint || !clock.Frequency))
        return E_FAIL;
    if (answer == S_OK)
        answer = await_query(context, batch->stamps[0], &first, sizeof first, deadline_ns);

    const double ns_per_tick = 1e9 / (double)clock.Frequency;
    struct gpu_mark *mark = batch->work.marks.items, *end = mark + batch->work.marks.count;
    for (; answer == S_OK && mark < end; mark++) {
        if (mark->stamp == NO_STAMP)
            continue;
        answer =
            await_query(context, batch->stamps[mark->stamp], &ticks, sizeof ticks, deadline_ns);
        mark->ns = (int64_t)((double)(int64_t)(ticks - first) * ns_per_tick);
    }
    if (answer != S_OK || !batch->idle_ns)
        return answer;

    struct gpu_mark *stop = end - 1;
    answer =
        await_query(context, batch->stamps[stop->stamp - 1], &ticks, sizeof ticks, deadline_ns);
    int64_t earliest_ns = (int64_t)((double)(int64_t)(ticks - first) * ns_per_tick);
    stop->ns = stop->ns - batch->idle_ns > earliest_ns ? stop->ns - batch->idle_ns : earliest_ns;
    return answer;
}

static bool finish(struct queue *queue, struct work *work, int64_t patience_ns)
{
    const struct context *context = (struct context *)queue;
    struct batch *batch = (struct batch *)work;
    int64_t deadline_ns = patience_ns ? observer_clock_ns() + patience_ns : 0;
    HRESULT answer = await_query(context, batch->done, NULL, 0, deadline_ns);
    if (answer == S_OK && work->timed)
        answer = read_times(context, batch, deadline_ns);
    if (answer == S_FALSE)
        return false;
    if (FAILED(ID3D11Device_GetDeviceRemovedReason(context->device)))
        observer_note_device_lost();
    work->timed &= answer == S_OK;
    return true;
}

static void release(struct queue *queue, struct work *work)
{
    struct batch *batch = (struct batch *)work;
    (void)queue;
    d3d_release(batch->clock);
    d3d_release(batch->done);
    for (size_t i = 0; i < batch->stamps_made; i++)
        d3d_release(batch->stamps[i]);
    free(batch->stamps);
}

/* ---- Batches -------------------------------------------------------------------------------- */

static bool has_batch(struct context *context)
{
    if (context->batch)
        return true;
    context->batch = (struct batch *)queue_take(&context->queue, sizeof *context->batch);
    if (!context->batch)
        return false;
    context->batch->stamp_count = 0;
    context->batch->work.marks.skipped = context->skipped_labels;
    return true;
}

/* The GPU is taken to have been idle during the pause if it has reached the latest timestamp. If it
 * is still behind, nothing is taken out. */
static int64_t idle_ns(const struct context *context)
{
    const struct batch *batch = context->batch;
    int64_t pause_ns = observer_clock_ns() - context->last_call_ns;
    bool is_idle =
        pause_ns >= LEAST_PAUSE_NS && batch->work.timed &&
        read_query(context, batch->stamps[batch->stamp_count - 1], NULL, 0, false) == S_OK;
    return is_idle ? pause_ns : 0;
}

void context_stop_batch(struct context *context)
{
    if (!context || !context->runs)
        return;
    struct batch *batch = context->batch;
    struct gpu_mark *stop = marks_add(&batch->work.marks, GPU_STOPS);
    batch->idle_ns = context->has_unstamped_work ? idle_ns(context) : 0;
    if (stop && batch->work.timed && !context->has_unstamped_work)
        stop->stamp = (uint32_t)batch->stamp_count - 1;
    else
        stamp_mark(context, stop);
    end_query(context, batch->clock);
    end_query(context, batch->done);
    context->latest_done = batch->done;

    context->skipped_labels = batch->work.marks.skipped;
    context->batch = NULL;
    context->runs = false;
    queue_add(&context->queue, &batch->work);
}

static void stop_after_pause(struct context *context)
{
    if (context->runs && observer_clock_ns() - context->last_call_ns >= LONG_PAUSE_NS)
        context_stop_batch(context);
}

void context_before_work(struct context *context)
{
    if (!context)
        return;
    atomic_store_explicit(&context->drawing_thread, GetCurrentThreadId(), memory_order_relaxed);
    if (context->has_missed_mark) {
        context->has_missed_mark = false;
        context_stop_batch(context);
        queue_collect(&context->queue, WAIT_FOR_ROOM);
    }
    stop_after_pause(context);
    if (context->runs)
        return;

    if (!context->queue.spare) /* there may be no frames to collect at, for a long time */
        queue_collect(&context->queue, WAIT_FOR_NONE);
    if (!has_batch(context) ||
        !has_query(context, D3D11_QUERY_TIMESTAMP_DISJOINT, &context->batch->clock) ||
        !has_query(context, D3D11_QUERY_EVENT, &context->batch->done))
        return;
    observer_name_gpu(context->adapter.name, context->adapter.driver);
    context->runs = true;
    context->calls = 0;
    context->batch->work.issued = observer_now();
    ID3D11DeviceContext_Begin(context->handle, (ID3D11Asynchronous *)context->batch->clock);
    stamp_mark(context, marks_add(&context->batch->work.marks, GPU_STARTS));
}

void context_after_work(struct context *context)
{
    if (!context || !context->runs)
        return;
    context->has_unstamped_work = true;
    if ((++context->calls <= FIRST_CALLS || context->calls % CALLS_PER_STAMP == 0) &&
        !context->adapter.draws_in_software)
        stamp(context);
    context->last_call_ns = observer_clock_ns();
}

static bool may_add_label(struct context *context)
{
    if (context)
        stop_after_pause(context);
    return context && has_batch(context);
}

static void stamp_label(struct context *context, struct gpu_mark *mark)
{
    if (mark && context->runs)
        stamp_mark(context, mark);
}

void context_begin_label(struct context *context, const wchar_t *name)
{
    if (may_add_label(context))
        stamp_label(context, names_add_wide(&context->batch->work.marks, name));
}

void context_end_label(struct context *context)
{
    if (may_add_label(context))
        stamp_label(context, marks_add_label(&context->batch->work.marks, NULL, 0));
}

/* ---- Contexts ------------------------------------------------------------------------------- */

struct context *context_enter(const void *handle)
{
    for (size_t place = 0; place < MAX_CONTEXTS; place++) {
        if (handles[place] == handle) {
            ID3D11Multithread_Enter(contexts[place].lock);
            return &contexts[place];
        }
    }
    return NULL;
}

void context_leave(struct context *context)
{
    if (context)
        ID3D11Multithread_Leave(context->lock);
}

/* Work that nothing has sent yet is sent, as a present would. A device for which we hold no query
 * has had no work, and may have gone without our knowing.
 *
 * A render thread holds the lock for as long as its present or read-back takes. So another thread
 * that marks a frame leaves the waiting to that one, except where a turn ends. */
static void end_frame(struct queue *queue, enum queue_wait wait)
{
    struct context *context = (struct context *)queue;
    if (!context->query_count)
        return;
    bool leaves_it = wait == WAIT_FOR_ROOM && context->drawing_thread != GetCurrentThreadId();
    context->has_missed_mark = leaves_it;
    if (leaves_it)
        return;
    ID3D11Multithread_Enter(context->lock);
    if (context->runs) {
        context_stop_batch(context);
        ID3D11DeviceContext_Flush(context->handle);
    }
    queue_collect(queue, wait);
    context_leave(context);
}

static void close_place(size_t place)
{
    struct context *context = &contexts[place];
    handles[place] = NULL;
    queue_list_remove(&context->queue);
    queue_collect(&context->queue, WAIT_FOR_NONE);
    if (context->batch)
        queue_put_back(&context->queue, &context->batch->work);
    queue_close(&context->queue, release);
}

/* NULL for a swap chain of Direct3D 12's. */
static struct context *enter_context_of(IDXGISwapChain3 *chain)
{
    ID3D11Device *device = NULL;
    ID3D11DeviceContext *handle = NULL;
    if (FAILED(IDXGISwapChain3_GetDevice(chain, &IID_ID3D11Device, (void **)&device)))
        return NULL;
    ID3D11Device_GetImmediateContext(device, &handle);
    struct context *context = context_enter(handle);
    d3d_release(handle);
    d3d_release(device);
    return context;
}

void d3d11_before_present(IDXGISwapChain3 *chain)
{
    struct context *context = enter_context_of(chain);
    context_stop_batch(context);
    context_leave(context);
}

/* A present gives the GPU work too, which must be over before the other side's turn. So the latest
 * batch is done only after it. */
void d3d11_after_present(IDXGISwapChain3 *chain)
{
    struct context *context = enter_context_of(chain);
    if (context && context->latest_done)
        end_query(context, context->latest_done);
    context_leave(context);
}

/* Each query holds one reference to its device. */
ULONG context_note_release(ID3D11Device *device, ULONG references)
{
    pthread_mutex_lock(&places_lock);
    for (size_t place = 0; place < MAX_CONTEXTS; place++) {
        if (!handles[place] || contexts[place].device != device ||
            references < contexts[place].query_count)
            continue;
        references -= contexts[place].query_count;
        if (references == 0)
            close_place(place);
    }
    pthread_mutex_unlock(&places_lock);
    return references;
}

/* The program's last reference may have been that of a texture or a swap chain. */
void d3d11_forget_abandoned(void)
{
    pthread_mutex_lock(&places_lock);
    for (size_t place = 0; place < MAX_CONTEXTS; place++) {
        const struct context *context = &contexts[place];
        if (!handles[place] || !context->query_count)
            continue;
        ID3D11Device_AddRef(context->device);
        if (ID3D11Device_Release(context->device) == context->query_count)
            close_place(place);
    }
    pthread_mutex_unlock(&places_lock);
}

void context_open(ID3D11Device *device, ID3D11DeviceContext *handle, const struct adapter *adapter)
{
    ID3D11Multithread *lock = d3d_as(handle, &IID_ID3D11Multithread);
    if (!lock)
        return;
    ID3D11Multithread_SetMultithreadProtected(lock, TRUE);
    d3d_release(lock);

    pthread_mutex_lock(&places_lock);
    size_t free_place = MAX_CONTEXTS;
    for (size_t place = MAX_CONTEXTS; place-- > 0;) {
        if (handles[place] && (handles[place] == handle || contexts[place].device == device))
            close_place(place); /* of a device that has gone */
        free_place = handles[place] ? free_place : place;
    }
    if (free_place < MAX_CONTEXTS) {
        struct context *context = &contexts[free_place];
        *context = (struct context){
            .device = device, .handle = handle, .lock = lock, .adapter = *adapter
        };
        queue_open(&context->queue, "gpu", finish);
        context->queue.end_frame = end_frame;
        queue_list_add(&context->queue);
        handles[free_place] = handle;
    }
    pthread_mutex_unlock(&places_lock);
}
