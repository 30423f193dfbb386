#include "probe/hook/queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With the frame that then begins, as many as a swap chain of three images allows. Only frames that
 * gave a queue work count for it, so a job that takes many frames on a queue of its own is not
 * waited for. */
#define FRAMES_LEFT_IN_FLIGHT 2

/* Work may be waiting for the program, as a semaphore or a kernel that never ends can. So we give
 * up after this long, and sooner each time. */
#define FIRST_PATIENCE_NS INT64_C(5000000000)
#define LEAST_PATIENCE_NS INT64_C(5000000)

void queue_open(struct queue *queue, const char *role, work_finisher *finish)
{
    *queue = (struct queue){
        .finish = finish,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .collecting = PTHREAD_MUTEX_INITIALIZER,
        .patience_ns = FIRST_PATIENCE_NS,
    };
    snprintf(queue->role, sizeof queue->role, "%s", role);
}

void queue_name(struct queue *queue, const char *kind, unsigned index, bool is_main_kind)
{
    if (index > 0)
        snprintf(queue->role, sizeof queue->role, "gpu.%s%u", kind, index + 1);
    else
        snprintf(queue->role, sizeof queue->role, is_main_kind ? "gpu" : "gpu.%s", kind);
}

void queue_close(struct queue *queue, void (*release)(struct queue *queue, struct work *work))
{
    struct work *lists[] = { queue->oldest, queue->spare };
    for (size_t i = 0; i < COUNT(lists); i++) {
        for (struct work *work = lists[i]; work; work = lists[i]) {
            lists[i] = work->next;
            release(queue, work);
            free(work->marks.items);
            free(work);
        }
    }
    if (queue->lane)
        observer_recorder()->lane_free(queue->lane);
}

struct work *queue_take(struct queue *queue, size_t size)
{
    pthread_mutex_lock(&queue->lock);
    struct work *work = queue->spare;
    bool has_room = queue->work_count < MAX_PENDING_WORK;
    if (work)
        queue->spare = work->next;
    pthread_mutex_unlock(&queue->lock);

    if (!work && has_room)
        work = calloc(1, size);
    if (work)
        *work = (struct work){ .marks = { work->marks.items, .capacity = work->marks.capacity },
                               .timed = true };
    return work;
}

void queue_put_back(struct queue *queue, struct work *work)
{
    pthread_mutex_lock(&queue->lock);
    work->next = queue->spare;
    queue->spare = work;
    pthread_mutex_unlock(&queue->lock);
}

void queue_add(struct queue *queue, struct work *work)
{
    pthread_mutex_lock(&queue->lock);
    queue->work_count++;
    if (work->issued.frame != queue->last_frames[0]) {
        queue->last_frames[1] = queue->last_frames[0];
        queue->last_frames[0] = work->issued.frame;
    }
    queue->frame_count += !queue->oldest || queue->newest->issued.frame != work->issued.frame;
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = work;
    queue->newest = work;
    pthread_mutex_unlock(&queue->lock);
}

bool queue_is_used(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    bool is_used = queue->newest;
    pthread_mutex_unlock(&queue->lock);
    return is_used;
}

/* Where the stack holds this name from an earlier frame, which then lost its end; or its depth. */
static size_t depth_of_stale(const struct queue *queue, const struct gpu_name *name, uint64_t frame)
{
    for (size_t depth = 0; depth < queue->label_depth && depth < MAX_LABEL_DEPTH; depth++) {
        if (queue->labels[depth].frame == frame)
            break;
        if (name && queue->labels[depth].name == name)
            return depth;
    }
    return queue->label_depth;
}

/* True if the label was a block. */
static bool pop_label(struct queue *queue)
{
    return queue->label_depth > 0 && --queue->label_depth < MAX_LABEL_DEPTH &&
           queue->labels[queue->label_depth].is_block;
}

/* True if it is to be a block. An engine's macro often gives one name to a label and to a
 * profiler's zone, and that is one block. */
static bool push_label(struct queue *queue, const struct gpu_name *name, uint64_t frame)
{
    size_t depth = queue->label_depth++;
    if (depth >= MAX_LABEL_DEPTH)
        return false;
    bool is_block = name && (depth == 0 || queue->labels[depth - 1].name != name);
    queue->labels[depth] = (struct open_label){ name, frame, is_block };
    return is_block;
}

/* A program that times a queue itself has named its blocks already. Once the probe knows which
 * queues those are, it leaves out their labels. */
static void report(struct queue *queue, const struct recorder *recorder, struct work *work)
{
    bool wants_labels = !recorder->program_times_gpu();
    struct gpu_mark *marks = work->marks.items;
    size_t kept = 0;
    for (size_t i = 0; i < work->marks.count; i++) {
        bool keeps = true;
        if (marks[i].kind == GPU_LABEL_BEGINS) {
            size_t depth = depth_of_stale(queue, marks[i].name, work->issued.frame);
            while (queue->label_depth > depth)
                if (pop_label(queue))
                    recorder->lane_add(queue->lane, work->issued,
                                       &(struct gpu_mark){ .kind = GPU_LABEL_ENDS }, 1, true);
            keeps = push_label(queue, wants_labels ? marks[i].name : NULL, work->issued.frame);
        } else if (marks[i].kind == GPU_LABEL_ENDS) {
            keeps = pop_label(queue);
        }
        if (keeps)
            marks[kept++] = marks[i];
    }
    recorder->lane_add(queue->lane, work->issued, marks, kept, work->timed);
}

static void retire_oldest(struct queue *queue, const struct recorder *recorder)
{
    pthread_mutex_lock(&queue->lock);
    struct work *work = queue->oldest;
    queue->oldest = work->next;
    queue->work_count--;
    queue->frame_count -= !work->next || work->next->issued.frame != work->issued.frame;
    pthread_mutex_unlock(&queue->lock);

    if (work->issued.frame != UINT64_MAX && !queue->lane)
        queue->lane = recorder->lane_new(queue->role);
    if (work->issued.frame != UINT64_MAX && queue->lane)
        report(queue, recorder, work);
    queue->given_up_on = NULL;
    queue_put_back(queue, work);
}

/* A queue other than the main one, unless two of the last three frames gave it work. */
static bool has_long_job(const struct queue *queue, uint64_t frame)
{
    return strcmp(queue->role, "gpu") != 0 && queue->last_frames[1] + 2 < frame;
}

/* Gives the oldest work that is still pending, or NULL. */
static const struct work *retire_finished(struct queue *queue, enum queue_wait wait, uint64_t frame)
{
    for (;;) {
        pthread_mutex_lock(&queue->lock);
        struct work *work = queue->oldest;
        bool waits = wait == WAIT_FOR_ALL ||
                     (wait == WAIT_FOR_FRAMES && !has_long_job(queue, frame)) ||
                     (wait != WAIT_FOR_NONE && queue->frame_count > FRAMES_LEFT_IN_FLIGHT);
        pthread_mutex_unlock(&queue->lock);

        waits &= work != queue->given_up_on;
        if (work && queue->finish(queue, work, waits ? queue->patience_ns : 0)) {
            retire_oldest(queue, observer_recorder());
            continue;
        }
        if (work && waits) {
            queue->given_up_on = work;
            queue->patience_ns /= queue->patience_ns > LEAST_PATIENCE_NS ? 10 : 1;
        }
        return work;
    }
}

void queue_collect(struct queue *queue, enum queue_wait wait)
{
    if ((wait ? pthread_mutex_lock : pthread_mutex_trylock)(&queue->collecting) != 0)
        return;
    uint64_t frame = observer_now().frame;
    const struct work *pending = retire_finished(queue, wait, frame);
    if (pending && pending->issued.frame < frame)
        frame = pending->issued.frame;
    if (queue->lane && frame != UINT64_MAX)
        observer_recorder()->lane_advance(queue->lane, frame);
    pthread_mutex_unlock(&queue->collecting);
}
