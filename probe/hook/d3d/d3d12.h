/* What the files for Direct3D 12 give each other. */
#ifndef PROBE_HOOK_D3D_D3D12_H
#define PROBE_HOOK_D3D_D3D12_H

#include "probe/adapters/framegate_d3d12_hook.h"
#include "probe/hook/d3d/d3d.h"
#include "probe/hook/handles.h"
#include "probe/hook/queue.h"

/* From d3d12.c. Adds a zeroed entry for the object to the map. When the object is destroyed, the
 * entry is removed, given to `release` and freed. NULL if that cannot be arranged. */
void *d3d12_keep_with(void *object, struct handles *map, size_t size, void (*release)(void *entry));

/* Whether it is a list or fence that our adapter made for itself. */
static inline bool d3d12_is_adapters(void *object)
{
    char byte;
    return SUCCEEDED(ID3D12Object_GetPrivateData((ID3D12Object *)object, &fg_d3d12_notes_.own,
                                                 &(UINT){ sizeof byte }, &byte));
}

/* Only direct and compute lists can take a timestamp in every driver. With several GPUs in one
 * device, we cannot tell which a list is for. */
static inline bool d3d12_can_time(ID3D12Device *device, D3D12_COMMAND_LIST_TYPE type)
{
    return (type == D3D12_COMMAND_LIST_TYPE_DIRECT || type == D3D12_COMMAND_LIST_TYPE_COMPUTE) &&
           ID3D12Device_GetNodeCount(device) == 1;
}

/* From lists.c: what a command list holds of ours. The program lets one thread at a time use it. */
struct list {
    struct entry entry;
    struct marks marks;
    ID3D12QueryHeap *stamps; /* made at its first label */
    uint32_t stamp_count;
    unsigned work_commands;

    /* No timestamp may be written while a render pass is suspended, and an earlier list may have
     * left one so. Labels then wait for the list's first command, and the first gets a timestamp
     * there. */
    bool has_commands, is_waiting;
    bool will_suspend, is_suspended; /* by this list */
    uint32_t suspending_stamp;       /* from just before that */
};

/* Direct3D may give a list another table of methods in any call, so this is repeated. */
void lists_follow(void *handle);
const struct list *list_of(const void *handle); /* NULL if there is nothing */

/* From command_queues.c. */
void command_queues_follow(void *made);

/* From execution.c: one call that executes lists, which runs between two lists of ours. */
struct command_queue {
    struct queue queue;
    ID3D12CommandQueue *handle; /* we hold no reference to these two */
    ID3D12Device *device;
    D3D12_COMMAND_LIST_TYPE type;

    pthread_mutex_t executing; /* for the rest */
    struct marks labels;       /* the queue's own, since its last execution */
    ID3D12Fence *fence;        /* made when it is first given work, as are the next three */
    uint64_t fence_value;
    HANDLE event;
    double ns_per_tick; /* each queue has its own; 0 if it is not timed */
};

typedef void list_executor(ID3D12CommandQueue *handle, UINT count, ID3D12CommandList *const *lists);

/* Executes the lists in any case. The caller collects. */
void execution_run(struct command_queue *queue, list_executor *execute, UINT count,
                   ID3D12CommandList *const *lists);

/* For queue_open and queue_close. */
bool execution_finish(struct queue *queue, struct work *work, int64_t patience_ns);
void execution_release(struct queue *queue, struct work *work);

#endif
