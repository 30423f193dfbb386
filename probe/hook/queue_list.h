/* The queues that any thread may collect from, as those of Vulkan and Direct3D. A frame's end waits
 * for each of them. */
#ifndef PROBE_HOOK_QUEUE_LIST_H
#define PROBE_HOOK_QUEUE_LIST_H

#include "probe/hook/queue.h"

void queue_list_add(struct queue *queue);

/* Returns once no frame's end is using the queue. */
void queue_list_remove(struct queue *queue);

void queue_list_end_frame(enum queue_wait wait);

#endif
