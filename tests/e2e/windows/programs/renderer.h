/* Just enough of Direct3D 11 and 12 to give a GPU work, in C or C++. The work is copying. */
#ifndef TESTS_E2E_WINDOWS_PROGRAMS_RENDERER_H
#define TESTS_E2E_WINDOWS_PROGRAMS_RENDERER_H

#include <windows.h>

#include <initguid.h>

#include "adapters/framegate_com.h"

#include <d3d11.h>
#include <d3d12.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAMES = 24,
    IN_FLIGHT = 3,
    HEAVY = 40,
    BUFFER_BYTES = 1 << 20
};

#define MUST(call) must(call, #call)

static inline void must(HRESULT result, const char *call)
{
    if (FAILED(result)) {
        (void)fprintf(stderr, "%s gave %lx\n", call, (unsigned long)result);
        exit(1);
    }
}

struct renderer11 {
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    ID3D11Buffer *buffers[2];
    ID3D11Query *done;
};

static inline void renderer11_open(struct renderer11 *it)
{
    const D3D11_BUFFER_DESC buffer = {
        BUFFER_BYTES, D3D11_USAGE_DEFAULT, D3D11_BIND_VERTEX_BUFFER, 0, 0, 0
    };
    const D3D11_QUERY_DESC query = { D3D11_QUERY_EVENT, 0 };
    static const char zeros[BUFFER_BYTES] = { 0 };
    const D3D11_SUBRESOURCE_DATA data = { zeros, 0, 0 };
    MUST(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION,
                           &it->device, NULL, &it->context));
    for (int i = 0; i < 2; i++)
        MUST(FG_COM_(it->device, CreateBuffer, &buffer, &data, &it->buffers[i]));
    MUST(FG_COM_(it->device, CreateQuery, &query, &it->done));
}

static inline void renderer11_copy(struct renderer11 *it, int times)
{
    for (int i = 0; i < times; i++)
        FG_COM_(it->context, CopyResource, (ID3D11Resource *)it->buffers[i % 2],
                (ID3D11Resource *)it->buffers[1 - i % 2]);
}

/* In place of Present, which would let the GPU fall only a few frames behind. */
static inline void renderer11_present(struct renderer11 *it, int frame)
{
    if (frame % IN_FLIGHT != 0)
        return;
    FG_COM_(it->context, End, (ID3D11Asynchronous *)it->done);
    while (FG_COM_(it->context, GetData, (ID3D11Asynchronous *)it->done, NULL, 0, 0) == S_FALSE)
        Sleep(1);
}

struct queue {
    ID3D12Device *device;
    D3D12_COMMAND_LIST_TYPE type;
    ID3D12CommandQueue *queue;
    ID3D12Resource *buffers[2];
    ID3D12Fence *fence;
    HANDLE event;
    UINT64 presented;
};

/* One command list, which is recorded again in each frame. */
struct list {
    ID3D12GraphicsCommandList *list;
    ID3D12CommandAllocator *allocators[IN_FLIGHT];
};

static inline ID3D12Device *device12_new(void)
{
    ID3D12Device *device;
    MUST(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, FG_COM_OUT_(IID_ID3D12Device, device)));
    return device;
}

static inline void queue_open(struct queue *it, ID3D12Device *device, D3D12_COMMAND_LIST_TYPE type)
{
    const D3D12_COMMAND_QUEUE_DESC queue = { type, 0, D3D12_COMMAND_QUEUE_FLAG_NONE, 0 };
    const D3D12_HEAP_PROPERTIES memory = { D3D12_HEAP_TYPE_DEFAULT, D3D12_CPU_PAGE_PROPERTY_UNKNOWN,
                                           D3D12_MEMORY_POOL_UNKNOWN, 0, 0 };
    const D3D12_RESOURCE_DESC buffer = { D3D12_RESOURCE_DIMENSION_BUFFER,
                                         0,
                                         BUFFER_BYTES,
                                         1,
                                         1,
                                         1,
                                         DXGI_FORMAT_UNKNOWN,
                                         { 1, 0 },
                                         D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
                                         D3D12_RESOURCE_FLAG_NONE };
    it->device = device;
    it->type = type;
    it->presented = 0;
    it->event = CreateEventW(NULL, FALSE, FALSE, NULL);
    MUST(FG_COM_(device, CreateCommandQueue, &queue,
                 FG_COM_OUT_(IID_ID3D12CommandQueue, it->queue)));
    MUST(FG_COM_(device, CreateFence, 0, D3D12_FENCE_FLAG_NONE,
                 FG_COM_OUT_(IID_ID3D12Fence, it->fence)));
    for (int i = 0; i < 2; i++)
        MUST(FG_COM_(device, CreateCommittedResource, &memory, D3D12_HEAP_FLAG_NONE, &buffer,
                     D3D12_RESOURCE_STATE_COMMON, NULL,
                     FG_COM_OUT_(IID_ID3D12Resource, it->buffers[i])));
}

static inline ID3D12GraphicsCommandList *list_reset(struct list *it, const struct queue *queue)
{
    ID3D12CommandAllocator **allocator = &it->allocators[queue->presented % IN_FLIGHT];
    if (*allocator)
        MUST(FG_COM_BARE_(*allocator, Reset));
    else
        MUST(FG_COM_(queue->device, CreateCommandAllocator, queue->type,
                     FG_COM_OUT_(IID_ID3D12CommandAllocator, *allocator)));
    if (it->list)
        MUST(FG_COM_(it->list, Reset, *allocator, NULL));
    else
        MUST(FG_COM_(queue->device, CreateCommandList, 0, queue->type, *allocator, NULL,
                     FG_COM_OUT_(IID_ID3D12GraphicsCommandList, it->list)));
    return it->list;
}

static inline void list_copy(struct list *it, const struct queue *queue, int times)
{
    for (int i = 0; i < times; i++)
        FG_COM_(it->list, CopyBufferRegion, queue->buffers[0], 0, queue->buffers[1], 0,
                BUFFER_BYTES);
}

static inline void list_close(struct list *it)
{
    MUST(FG_COM_BARE_(it->list, Close));
}

static inline void queue_execute(struct queue *it, const struct list *list)
{
    ID3D12CommandList *one = (ID3D12CommandList *)list->list;
    FG_COM_(it->queue, ExecuteCommandLists, 1, &one);
}

/* Waits until the allocators of the next frame are free. */
static inline void queue_present(struct queue *it)
{
    MUST(FG_COM_(it->queue, Signal, it->fence, ++it->presented));
    if (it->presented < IN_FLIGHT)
        return;
    MUST(FG_COM_(it->fence, SetEventOnCompletion, it->presented - IN_FLIGHT + 1, it->event));
    WaitForSingleObject(it->event, INFINITE);
}

#endif
