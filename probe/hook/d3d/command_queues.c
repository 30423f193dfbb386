/* The program's queues in Direct3D 12, and its calls to them. */
#include "probe/hook/d3d/d3d12.h"
#include "probe/hook/queue_list.h"

#include <stdlib.h>
#include <string.h>

struct known_queue {
    struct entry entry;
    struct command_queue queue;
    struct adapter adapter;
    atomic_bool has_role, presents;
    unsigned executions_without_role;
    struct known_queue *next_made;
};

enum {
    KIND_COUNT = 4,
    MAX_EXECUTIONS_WITHOUT_ROLE = 64,
};

static struct handles queues = HANDLES_EMPTY;
static struct kind command_queues;

static pthread_mutex_t naming = PTHREAD_MUTEX_INITIALIZER; /* for the roles, and this list */
static struct known_queue *first_made;

static const ID3D12CommandQueueVtbl *next(const ID3D12CommandQueue *handle)
{
    return methods_next(&command_queues, handle);
}

static unsigned kind_of(D3D12_COMMAND_LIST_TYPE type)
{
    return type == D3D12_COMMAND_LIST_TYPE_DIRECT    ? 0
           : type == D3D12_COMMAND_LIST_TYPE_COMPUTE ? 1
           : type == D3D12_COMMAND_LIST_TYPE_COPY    ? 2
                                                     : 3;
}

/* ---- Roles ---------------------------------------------------------------------------------- */

static bool is_taken(const char *role)
{
    for (const struct known_queue *it = first_made; it; it = it->next_made)
        if (it->has_role && strcmp(it->queue.queue.role, role) == 0)
            return true;
    return false;
}

static void tell_adapter(const struct command_queue *it)
{
    ID3D12CommandQueue_SetPrivateData(it->handle, &fg_d3d12_notes_.role,
                                      (UINT)strlen(it->queue.role) + 1, it->queue.role);
}

/* The main queue is one that has a swap chain. Without any, it is a direct one, or one for compute
 * if there is none. */
static void give_role(struct known_queue *known)
{
    static const char *const kinds[KIND_COUNT] = { "graphics", "compute", "copy", "video" };
    struct command_queue *it = &known->queue;
    unsigned kind = kind_of(it->type), main_kind = 1, index = 0;
    for (const struct known_queue *other = first_made; other; other = other->next_made) {
        main_kind &= kind_of(other->queue.type) != 0;
        index |= other->presents && !known->presents && kind == kind_of(other->queue.type);
    }
    do
        queue_name(&it->queue, kinds[kind], index++, kind == main_kind);
    while (is_taken(it->queue.role));
    known->has_role = true;
    if (it->handle)
        tell_adapter(it);
}

/* Only queues that have had work get roles, in the order that they were made. It is done as late as
 * can be, so that the order of their work within a frame does not matter. A queue that is released
 * leaves its role to the next. */
static void give_roles(void)
{
    pthread_mutex_lock(&naming);
    for (struct known_queue *it = first_made; it; it = it->next_made)
        if (!it->has_role && queue_is_used(&it->queue.queue))
            give_role(it);
    pthread_mutex_unlock(&naming);
}

/* The link that leads to the queue, or to the end for NULL. It needs `naming`. */
static struct known_queue **link_to(const struct known_queue *known)
{
    struct known_queue **link = &first_made;
    while (*link != known)
        link = &(*link)->next_made;
    return link;
}

static bool finish(struct queue *queue, struct work *work, int64_t patience_ns)
{
    if (!CONTAINING_RECORD(queue, struct known_queue, queue.queue)->has_role)
        give_roles();
    return execution_finish(queue, work, patience_ns);
}

/* ---- Queues and their work ------------------------------------------------------------------ */

/* The program has waited for a queue before it releases it, so its work has finished. */
static void release(void *entry)
{
    struct known_queue *known = entry;
    struct command_queue *it = &known->queue;
    queue_list_remove(&it->queue);
    pthread_mutex_lock(&naming);
    it->handle = NULL; /* which is being destroyed */
    pthread_mutex_unlock(&naming);
    queue_collect(&it->queue, WAIT_FOR_NONE);
    pthread_mutex_lock(&naming);
    *link_to(known) = known->next_made;
    pthread_mutex_unlock(&naming);
    queue_close(&it->queue, execution_release);
    d3d_release(it->fence);
    if (it->event)
        CloseHandle(it->event);
    free(it->labels.items);
}

void command_queues_follow(void *made)
{
    ID3D12CommandQueue *handle = d3d_as(made, &IID_ID3D12CommandQueue);
    ID3D12Device *device = NULL;
    struct known_queue *known =
        handle &&
                SUCCEEDED(ID3D12CommandQueue_GetDevice(handle, &IID_ID3D12Device, (void **)&device))
            ? d3d12_keep_with(handle, &queues, sizeof *known, release)
            : NULL;
    if (known) {
        D3D12_COMMAND_QUEUE_DESC description;
        LUID id;
        handle->lpVtbl->GetDesc(handle, &description);
        device->lpVtbl->GetAdapterLuid(device, &id);
        known->queue = (struct command_queue){ .handle = handle,
                                               .device = device,
                                               .type = description.Type,
                                               .executing = PTHREAD_MUTEX_INITIALIZER };
        known->adapter = adapter_describe_by_id(id);
        queue_open(&known->queue.queue, "", finish);
        tell_adapter(&known->queue);
        pthread_mutex_lock(&naming);
        *link_to(NULL) = known;
        pthread_mutex_unlock(&naming);
        queue_list_add(&known->queue.queue);
        methods_replace(&command_queues, handle);
    }
    d3d_release(device);
    d3d_release(handle);
}

void command_queues_note_swap_chain(IUnknown *queue_or_device)
{
    ID3D12CommandQueue *handle = d3d_as(queue_or_device, &IID_ID3D12CommandQueue);
    struct known_queue *known = handle ? handles_find(&queues, handle) : NULL;
    if (known)
        known->presents = true;
    d3d_release(handle);
}

static void prepare(struct known_queue *known)
{
    struct command_queue *it = &known->queue;
    observer_name_gpu(known->adapter.name, known->adapter.driver);

    UINT64 per_second = 0;
    if (d3d12_can_time(it->device, it->type) &&
        SUCCEEDED(ID3D12CommandQueue_GetTimestampFrequency(it->handle, &per_second)) && per_second)
        it->ns_per_tick = 1e9 / (double)per_second;
    it->event = it->event ? it->event : CreateEventA(NULL, FALSE, FALSE, NULL);
    if (it->event)
        ID3D12Device_CreateFence(it->device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence,
                                 (void **)&it->fence);
}

/* There may be no frames to collect at, for a long time. */
static void execute_known(struct known_queue *known, UINT count, ID3D12CommandList *const *lists)
{
    struct command_queue *it = &known->queue;
    pthread_mutex_lock(&it->executing);
    if (!it->fence)
        prepare(known);
    if (known->has_role || ++known->executions_without_role > MAX_EXECUTIONS_WITHOUT_ROLE)
        queue_collect(&it->queue, WAIT_FOR_NONE);
    execution_run(it, next(it->handle)->ExecuteCommandLists, count, lists);
    pthread_mutex_unlock(&it->executing);
    for (UINT i = 0; i < count; i++)
        lists_follow(lists[i]);
}

/* The adapter copies its timestamps in every frame, which gives the queue no work. */
static void execute(ID3D12CommandQueue *handle, UINT count, ID3D12CommandList *const *lists)
{
    struct known_queue *known =
        count && lists && !observer_is_inside() ? handles_find(&queues, handle) : NULL;
    bool is_adapters = known && count == 1 && d3d12_is_adapters(*lists);
    observer_begin(BLOCK_SUBMIT);
    if (is_adapters && !known->has_role && queue_is_used(&known->queue.queue))
        give_roles();
    if (known && !is_adapters)
        execute_known(known, count, lists);
    else
        next(handle)->ExecuteCommandLists(handle, count, lists);
    observer_end();
}

/* ---- A queue's own labels ------------------------------------------------------------------- */

static void begin_event(ID3D12CommandQueue *handle, UINT format, const void *data, UINT size)
{
    struct known_queue *known = handles_find(&queues, handle);
    if (known) {
        pthread_mutex_lock(&known->queue.executing);
        names_add_event(&known->queue.labels, format, data, size);
        pthread_mutex_unlock(&known->queue.executing);
    }
    next(handle)->BeginEvent(handle, format, data, size);
}

static void end_event(ID3D12CommandQueue *handle)
{
    struct known_queue *known = handles_find(&queues, handle);
    if (known) {
        pthread_mutex_lock(&known->queue.executing);
        marks_add_label(&known->queue.labels, NULL, 0);
        pthread_mutex_unlock(&known->queue.executing);
    }
    next(handle)->EndEvent(handle);
}

static const struct method methods_of_command_queues[] = {
    METHOD(ID3D12CommandQueue, ExecuteCommandLists, execute),
    METHOD(ID3D12CommandQueue, BeginEvent, begin_event),
    METHOD(ID3D12CommandQueue, EndEvent, end_event),
    { 0 },
};
static struct kind command_queues = { .methods = methods_of_command_queues };
