#include "probe/hook/queue_list.h"

static struct queue *queues;
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

void queue_list_add(struct queue *queue)
{
    pthread_rwlock_wrlock(&lock);
    struct queue **link = &queues;
    while (*link)
        link = &(*link)->next_listed;
    *link = queue;
    pthread_rwlock_unlock(&lock);
}

void queue_list_remove(struct queue *queue)
{
    pthread_rwlock_wrlock(&lock);
    struct queue **link = &queues;
    while (*link && *link != queue)
        link = &(*link)->next_listed;
    if (*link)
        *link = queue->next_listed;
    pthread_rwlock_unlock(&lock);
}

void queue_list_end_frame(enum queue_wait wait)
{
    bool has_begun = false;
    pthread_rwlock_rdlock(&lock);
    for (struct queue *queue = queues; queue; queue = queue->next_listed) {
        if (!queue->end_frame && !queue_is_used(queue))
            continue;
        if (!has_begun)
            observer_begin(BLOCK_GPU_WAIT);
        has_begun = true;
        (queue->end_frame ? queue->end_frame : queue_collect)(queue, wait);
    }
    pthread_rwlock_unlock(&lock);
    if (has_begun)
        observer_end();
}
