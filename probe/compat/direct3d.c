/* Gives Tracy's and Remotery's zones of Direct3D to the adapters. It is C, and goes beside
 * framegate.c on Windows. The stand-in headers cannot do this themselves: they may be forced in
 * before a file's first line, and Windows' headers would then miss the file's own settings. */
#include "framegate_direct3d.h"

#if FG_DIRECT3D_
#include "../framegate.h"

#include "../adapters/framegate_d3d11.h"
#include "../adapters/framegate_d3d12.h"

#ifdef __GNUC__
#define THREAD_LOCAL __thread
#else
#define THREAD_LOCAL __declspec(thread)
#endif

enum {
    MAX_NAMES = 4096,
    MAX_SAMPLE_DEPTH = 64
};

/* ---- Names ---------------------------------------------------------------------------------- */

static struct {
    SRWLOCK lock;
    const char *texts[2 * MAX_NAMES];
    size_t count;
} names;

/* Where the text is, or else belongs. */
static const char **name_place(const char *text)
{
    const size_t room = sizeof names.texts / sizeof *names.texts;
    size_t i = 0;
    for (const char *at = text; *at; at++)
        i = i * 31 + (unsigned char)*at;
    while (names.texts[i % room] && strcmp(names.texts[i % room], text) != 0)
        i++;
    return &names.texts[i % room];
}

/* A zone's name may be gone by the time that the GPU has run it. This copy lasts for ever. */
static const char *name_keep(const char *text)
{
    if (!text)
        return NULL;
    AcquireSRWLockExclusive(&names.lock);
    const char **place = name_place(text);
    if (!*place && names.count < MAX_NAMES) {
        *place = _strdup(text);
        names.count++;
    }
    const char *kept = *place ? *place : "(overflow)";
    ReleaseSRWLockExclusive(&names.lock);
    return kept;
}

/* ---- Zones ---------------------------------------------------------------------------------- */

struct fg_zones_ {
    void *device, *queue; /* first, as in rmtD3D12Bind */
    struct fg_zones_ *next_bound;
    bool is_d3d12;
    union {
        fg_d3d11 d3d11;
        fg_d3d12 d3d12;
    } adapter;
};

struct fg_zones_ *fg_direct3d_open_(int version, void *device, void *queue)
{
    struct fg_zones_ *zones = device && queue ? (struct fg_zones_ *)calloc(1, sizeof *zones) : NULL;
    if (!zones)
        return NULL;
    zones->device = device;
    zones->queue = queue;
    zones->is_d3d12 = version == 12;
    if (zones->is_d3d12)
        fg_d3d12_open(&zones->adapter.d3d12, (ID3D12Device *)device, (ID3D12CommandQueue *)queue);
    else
        fg_d3d11_open(&zones->adapter.d3d11, (ID3D11Device *)device, (ID3D11DeviceContext *)queue);
    return zones;
}

void fg_direct3d_begin_(struct fg_zones_ *zones, void *list, const char *name)
{
    if (zones && zones->is_d3d12)
        fg_d3d12_begin(&zones->adapter.d3d12, (ID3D12GraphicsCommandList *)list, name_keep(name));
    else if (zones)
        fg_d3d11_begin(&zones->adapter.d3d11, name_keep(name));
}

/* A program may collect inside a zone, which must not end that zone. */
void fg_direct3d_collect_(struct fg_zones_ *zones)
{
    if (zones && zones->is_d3d12)
        fg_d3d12_frame(&zones->adapter.d3d12);
    else if (zones && !fg_gpu_in_block_(&zones->adapter.d3d11.gpu))
        fg_d3d11_frame(&zones->adapter.d3d11);
}

/* With Direct3D 11, any outermost zone may be the last call that we get before a turn ends. */
void fg_direct3d_end_(struct fg_zones_ *zones, void *list)
{
    if (zones && zones->is_d3d12) {
        fg_d3d12_end(&zones->adapter.d3d12, (ID3D12GraphicsCommandList *)list);
    } else if (zones) {
        fg_d3d11_end(&zones->adapter.d3d11);
        if (fg_in_lockstep())
            fg_direct3d_collect_(zones);
    }
}

void fg_direct3d_close_(struct fg_zones_ *zones)
{
    if (zones && zones->is_d3d12)
        fg_d3d12_close(&zones->adapter.d3d12);
    else if (zones)
        fg_d3d11_close(&zones->adapter.d3d11);
    free(zones);
}

/* ---- Remotery, whose calls leave out what they refer to ------------------------------------- */

static THREAD_LOCAL struct {
    struct fg_zones_ *d3d11;
    struct {
        struct fg_zones_ *zones;
        void *list;
    } open[MAX_SAMPLE_DEPTH];
    size_t depth;
} thread;

static struct {
    SRWLOCK lock;
    struct fg_zones_ *first;
} bound;

struct fg_zones_ *fg_direct3d_bound_11_(void)
{
    return thread.d3d11;
}

void fg_direct3d_bind_11_(void *device, void *context)
{
    if (thread.d3d11 && thread.d3d11->queue == context)
        return;
    fg_direct3d_close_(thread.d3d11);
    thread.d3d11 = fg_direct3d_open_(11, device, context);
}

struct fg_zones_ *fg_direct3d_bind_12_(void *device, void *queue)
{
    struct fg_zones_ *zones = fg_direct3d_open_(12, device, queue);
    if (!zones)
        return NULL;
    AcquireSRWLockExclusive(&bound.lock);
    zones->next_bound = bound.first;
    bound.first = zones;
    ReleaseSRWLockExclusive(&bound.lock);
    return zones;
}

void fg_direct3d_unbind_12_(struct fg_zones_ *zones)
{
    AcquireSRWLockExclusive(&bound.lock);
    struct fg_zones_ **link = &bound.first;
    while (*link && *link != zones)
        link = &(*link)->next_bound;
    if (*link)
        *link = zones->next_bound;
    ReleaseSRWLockExclusive(&bound.lock);
    fg_direct3d_close_(zones);
}

void fg_direct3d_collect_bound_(void)
{
    fg_direct3d_collect_(thread.d3d11);
    AcquireSRWLockExclusive(&bound.lock);
    for (struct fg_zones_ *zones = bound.first; zones; zones = zones->next_bound)
        fg_direct3d_collect_(zones);
    ReleaseSRWLockExclusive(&bound.lock);
}

void fg_direct3d_push_12_(struct fg_zones_ *zones, void *list, const char *name)
{
    size_t depth = thread.depth++;
    if (depth >= MAX_SAMPLE_DEPTH) {
        fg_gpu_count_dropped_(1);
        return;
    }
    thread.open[depth].zones = zones;
    thread.open[depth].list = list;
    fg_direct3d_begin_(zones, list, name);
}

void fg_direct3d_pop_12_(void)
{
    if (thread.depth > 0 && --thread.depth < MAX_SAMPLE_DEPTH)
        fg_direct3d_end_(thread.open[thread.depth].zones, thread.open[thread.depth].list);
}

#endif
