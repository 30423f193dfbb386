#include "probe/hook/cuda/context.h"

#include "probe/hook/cuda/driver.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    POLL_US = 50,
    IDLE_EVENT_NS = 20000, /* an idle GPU has reached an event by then */
    LEAST_PAUSE_NS = 200000,
};

struct batch {
    struct work work;
    void **events;
    size_t event_count, events_made, event_capacity;
};

/* One context is observed: the first that is current where we look, until it is destroyed. */
static struct {
    pthread_mutex_t lock; /* held while we call the driver, so that no capture begins meanwhile */
    const struct cuda_driver *cuda;
    int captures;
    void *_Atomic handle, *programs_own;
    struct queue queue;
    struct batch *batch; /* that runs */
    atomic_bool needs_no_start;
    bool ends_with_label, has_seen_work;
} the = { .lock = PTHREAD_MUTEX_INITIALIZER };

/* The launches that a pause followed have a bit each, by their number in the frame. */
static struct {
    _Atomic uint64_t count, paused_in_this_frame, paused_in_last_frame;
    _Atomic int64_t last_ns; /* 0 once its pause has been looked at */
} launches;

static uint64_t launch_bit(uint64_t number)
{
    return UINT64_C(1) << number % 64;
}

/* Whether there was one since the last launch. */
static bool note_pause(void)
{
    int64_t last_ns = atomic_exchange(&launches.last_ns, 0);
    bool has_paused = last_ns && observer_clock_ns() - last_ns >= LEAST_PAUSE_NS;
    if (has_paused)
        launches.paused_in_this_frame |= launch_bit(launches.count);
    return has_paused;
}

/* The driver's own wait spins, and cannot be given up. */
static bool finish(struct queue *queue, struct work *work, int64_t patience_ns)
{
    const struct batch *batch = (const struct batch *)work;
    void *last = batch->event_count ? batch->events[batch->event_count - 1] : NULL;
    int64_t deadline_ns = observer_clock_ns() + patience_ns;
    (void)queue;
    while (last && the.cuda->EventQuery(last) == CUDA_NOT_READY) {
        if (observer_clock_ns() >= deadline_ns)
            return false;
        usleep(POLL_US);
    }
    for (size_t i = 0; work->timed && i < work->marks.count; i++) {
        struct gpu_mark *mark = &work->marks.items[i];
        float ms = 0;
        if (mark->stamp != NO_STAMP)
            work->timed =
                the.cuda->EventElapsedTime(&ms, batch->events[0], batch->events[mark->stamp]) == 0;
        mark->ns = (int64_t)(ms * 1e6);
    }
    return true;
}

/* Its events have gone with their context, or stay with it. */
static void release(struct queue *queue, struct work *work)
{
    (void)queue;
    free(((struct batch *)work)->events);
}

static void forget_context(void)
{
    if (the.batch)
        queue_put_back(&the.queue, &the.batch->work);
    queue_close(&the.queue, release);
    the.batch = NULL;
    the.handle = NULL;
}

static void adopt_context(void *handle)
{
    the.handle = handle;
    queue_open(&the.queue, observer_has_graphics() ? "gpu.cuda" : "gpu", finish);
    cuda_name_gpu(the.cuda);
}

/* Makes the observed context current, on a thread that may have another or none. If that is false,
 * nothing is to be done before `leave`. */
static bool enter(void)
{
    pthread_mutex_lock(&the.lock);
    observer_enter();
    the.cuda = observer_recorder() && the.captures == 0 ? cuda_driver() : NULL;
    the.programs_own = NULL;
    if (!the.cuda || the.cuda->CtxGetCurrent(&the.programs_own) != 0) {
        the.cuda = NULL;
        return false;
    }
    if (!the.handle && the.programs_own)
        adopt_context(the.programs_own);
    if (the.handle && the.handle != the.programs_own)
        the.cuda->CtxSetCurrent(the.handle);
    return the.handle;
}

static void leave(void)
{
    if (the.cuda && the.handle && the.handle != the.programs_own)
        the.cuda->CtxSetCurrent(the.programs_own);
    the.needs_no_start = the.batch && !the.ends_with_label;
    observer_leave();
    pthread_mutex_unlock(&the.lock);
}

/* An older driver's first stream stands in for the context, and covers all but the non-blocking. */
static void stamp(struct gpu_mark *mark, const void *stream)
{
    struct batch *batch = the.batch;
    if (batch->event_count == batch->events_made &&
        array_make_room(&batch->events, &batch->event_capacity, batch->events_made, sizeof(void *)))
        batch->events_made += the.cuda->EventCreate(&batch->events[batch->events_made], 0) == 0;
    void *event =
        batch->event_count < batch->events_made ? batch->events[batch->event_count] : NULL;
    bool is_label = mark && mark->kind >= GPU_LABEL_BEGINS;
    if (mark && event &&
        (is_label || !the.cuda->CtxRecordEvent ? the.cuda->EventRecord(event, stream)
                                               : the.cuda->CtxRecordEvent(the.handle, event)) == 0)
        mark->stamp = (uint32_t)batch->event_count++;
    else
        batch->work.timed = false;
}

static bool start_batch(void)
{
    the.ends_with_label = false;
    if (the.batch)
        return true;
    queue_collect(&the.queue, WAIT_FOR_NONE);
    the.batch = (struct batch *)queue_take(&the.queue, sizeof *the.batch);
    if (!the.batch)
        return false;
    the.batch->event_count = 0;
    the.batch->work.issued = observer_now();
    stamp(marks_add(&the.batch->work.marks, GPU_STARTS), NULL);
    return true;
}

static bool is_at_work(void *event)
{
    int64_t deadline_ns = observer_clock_ns() + IDLE_EVENT_NS;
    while (the.cuda->EventQuery(event) == CUDA_NOT_READY)
        if (observer_clock_ns() >= deadline_ns)
            return true;
    return false;
}

/* Where a label's end came after the last launch, that says when the GPU stopped. */
static void stop_batch(bool follows_launch)
{
    struct batch *batch = the.batch;
    if (!batch)
        return;
    struct gpu_mark *stop = marks_add(&batch->work.marks, GPU_STOPS);
    stamp(stop, NULL);
    if (batch->work.timed && the.ends_with_label)
        stop->stamp--;
    else if (batch->work.timed && !follows_launch)
        batch->work.timed = is_at_work(batch->events[stop->stamp]);
    the.batch = NULL;
    the.ends_with_label = false;
    queue_add(&the.queue, &batch->work);
}

void cuda_before_launch(void)
{
    bool has_paused = note_pause();
    if (the.needs_no_start && !has_paused)
        return;
    if (enter()) {
        if (has_paused)
            stop_batch(false);
        the.has_seen_work |= start_batch();
    }
    leave();
}

void cuda_after_launch(void)
{
    if (launches.paused_in_last_frame & launch_bit(++launches.count)) {
        if (enter())
            stop_batch(true);
        leave();
    }
    launches.last_ns = observer_clock_ns();
}

void cuda_stop_batch(void)
{
    note_pause();
    if (enter())
        stop_batch(false);
    leave();
}

void cuda_count_capture(int change)
{
    if (enter())
        stop_batch(false);
    the.captures += the.captures + change >= 0 ? change : 0;
    leave();
}

void cuda_before_context_ends(void)
{
    if (enter()) {
        stop_batch(false);
        queue_collect(&the.queue, WAIT_FOR_ALL);
    }
    leave();
    pthread_mutex_lock(&the.lock);
    if (the.handle)
        forget_context();
    the.needs_no_start = false;
    pthread_mutex_unlock(&the.lock);
}

void cuda_label(const void *stream, const char *name)
{
    if (enter() && start_batch()) {
        struct gpu_mark *mark = marks_add_label(&the.batch->work.marks, name, -1);
        if (mark)
            stamp(mark, stream);
        the.ends_with_label = mark && !name;
        the.has_seen_work = true;
    }
    leave();
}

/* A frame may have launched work by a way that we do not see, so each ends with a batch. One that
 * starts only now is empty. It leaves the frame's time alone, if launches are seen at all. */
static void stop_frame(void)
{
    note_pause();
    launches.count = 0;
    launches.paused_in_last_frame = atomic_exchange(&launches.paused_in_this_frame, 0);
    if (the.batch) {
        stop_batch(false);
    } else if (start_batch()) {
        the.batch->work.marks.count = 0;
        the.batch->work.timed &= the.has_seen_work;
        queue_add(&the.queue, &the.batch->work);
        the.batch = NULL;
    }
}

void cuda_end_frame(enum queue_wait wait)
{
    const struct cuda_driver *cuda = cuda_driver();
    void *current = NULL;
    if (!cuda || (!the.handle && (cuda->CtxGetCurrent(&current) != 0 || !current)))
        return;
    observer_begin(BLOCK_GPU_WAIT);
    if (enter()) {
        if (wait != WAIT_FOR_ALL || the.batch)
            stop_frame();
        queue_collect(&the.queue, wait);
    }
    leave();
    observer_end();
}
