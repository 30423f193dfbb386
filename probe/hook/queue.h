/* The work that one of the GPU's queues has been given and has not finished. It is the same for
 * every API: this is where frames in flight are limited, and where times go to the probe. */
#ifndef PROBE_HOOK_QUEUE_H
#define PROBE_HOOK_QUEUE_H

#include "probe/hook/labels.h"

#include <pthread.h>

enum {
    MAX_PENDING_WORK = 1024,
    MAX_LABEL_DEPTH = 32,
};

/* An API's own structure begins with this, and is used again and again. */
struct work {
    struct moment issued;
    struct marks marks;
    bool timed;
    struct work *next;
};

struct queue;

/* Whether the GPU has finished the work, or does so within that time. It then sets the marks'
 * times, or clears `timed`. */
typedef bool work_finisher(struct queue *queue, struct work *work, int64_t patience_ns);

/* An API's own structure begins with this too. */
struct queue {
    char role[32];
    work_finisher *finish;
    void (*end_frame)(struct queue *queue, enum queue_wait wait); /* NULL for queue_collect */
    struct queue *next_listed;

    pthread_mutex_t lock; /* for the next group; it is never held while waiting */
    struct work *oldest, *newest, *spare;
    size_t work_count, frame_count;
    uint64_t last_frames[2]; /* that gave it work, the latest first */

    pthread_mutex_t collecting; /* for the rest */
    struct gpu_lane *lane;
    int64_t patience_ns;
    const struct work *given_up_on;
    struct open_label {
        const struct gpu_name *name;
        uint64_t frame;
        bool is_block;
    } labels[MAX_LABEL_DEPTH];
    size_t label_depth; /* may be more than fit */
};

void queue_open(struct queue *queue, const char *role, work_finisher *finish);

/* Changes its role to such as "gpu.compute" or "gpu.graphics2". `index` counts the queues of its
 * kind from 0, and the first of the main kind is "gpu". */
void queue_name(struct queue *queue, const char *kind, unsigned index, bool is_main_kind);

/* Gives the work, finished or not, to `release`. */
void queue_close(struct queue *queue, void (*release)(struct queue *queue, struct work *work));

/* Empty work of `size` bytes: spare work as it was left, or else new and zeroed. NULL if too much
 * is pending. It goes back by one of the next two. */
struct work *queue_take(struct queue *queue, size_t size);
void queue_add(struct queue *queue, struct work *work);
void queue_put_back(struct queue *queue, struct work *work);

/* Reports the work that has finished. */
void queue_collect(struct queue *queue, enum queue_wait wait);

/* Whether it has ever been given work. */
bool queue_is_used(struct queue *queue);

#endif
