/* GPU blocks for Direct3D 11, from C or C++.
 *
 *     static fg_d3d11 gpu;
 *     fg_d3d11_open(&gpu, device, immediate_context);
 *
 *     fg_d3d11_begin(&gpu, "shadows");
 *     draw_shadows();
 *     fg_d3d11_end(&gpu);
 *     fg_d3d11_frame(&gpu);
 *     present();
 *     FG_FRAME();
 *
 *     fg_d3d11_close(&gpu);
 *
 * Use it on the immediate context's thread. A name must last for eight frames. A frame in which the
 * GPU's clock changed speed goes untimed, as do all once the device is removed. The device is held
 * until fg_d3d11_close.
 */
#ifndef FRAMEGATE_D3D11_H
#define FRAMEGATE_D3D11_H

#include "framegate_com.h"
#include "framegate_gpu.h"

#include <d3d11.h>
#include <string.h>

/* Its members may change. Queries are made when they are first needed. */
typedef struct fg_d3d11 {
    struct fg_gpu_ gpu;
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    ID3D11Query *stamps[FG_GPU_QUERIES_], *clocks[FG_GPU_FRAMES_], *idle;
    bool clock_running;
    uint64_t frame; /* the probe's, when an outermost block last began */
} fg_d3d11;

static inline void fg_d3d11_open(fg_d3d11 *d3d, ID3D11Device *device, ID3D11DeviceContext *context)
{
    memset(d3d, 0, sizeof *d3d);
    d3d->device = device;
    d3d->context = context;
    FG_COM_BARE_(device, AddRef);
    FG_COM_BARE_(context, AddRef);
}

/* NULL if it cannot be made. */
static inline ID3D11Asynchronous *fg_d3d11_query_(fg_d3d11 *d3d, ID3D11Query **query,
                                                  D3D11_QUERY kind)
{
    D3D11_QUERY_DESC description = { kind, 0 };
    if (!*query)
        FG_COM_(d3d->device, CreateQuery, &description, query);
    return (ID3D11Asynchronous *)*query;
}

static inline void fg_d3d11_issue_(fg_d3d11 *d3d, ID3D11Query **query, D3D11_QUERY kind)
{
    if (fg_d3d11_query_(d3d, query, kind))
        FG_COM_(d3d->context, End, (ID3D11Asynchronous *)*query);
}

/* S_OK, S_FALSE while it is on its way, or an error. */
static inline HRESULT fg_d3d11_result_(fg_d3d11 *d3d, ID3D11Query *query, void *result, UINT size,
                                       UINT flags)
{
    return query ? FG_COM_(d3d->context, GetData, (ID3D11Asynchronous *)query, result, size, flags)
                 : E_FAIL;
}

static inline bool fg_d3d11_removed_(fg_d3d11 *d3d)
{
    return FAILED(FG_COM_BARE_(d3d->device, GetDeviceRemovedReason));
}

static inline void fg_d3d11_end(fg_d3d11 *d3d)
{
    int query = fg_gpu_end_(&d3d->gpu);
    if (query != FG_GPU_UNTIMED_)
        fg_d3d11_issue_(d3d, &d3d->stamps[query], D3D11_QUERY_TIMESTAMP);
}

static inline void fg_d3d11_collect_(fg_d3d11 *d3d)
{
    const UINT flags = D3D11_ASYNC_GETDATA_DONOTFLUSH;
    for (const struct fg_gpu_frame_ *frame; (frame = fg_gpu_awaited_(&d3d->gpu)) != NULL;) {
        ID3D11Query **stamps = d3d->stamps + fg_gpu_first_query_(d3d->gpu.oldest);
        ID3D11Query *clock_query = d3d->clocks[d3d->gpu.oldest % FG_GPU_FRAMES_];
        D3D11_QUERY_DATA_TIMESTAMP_DISJOINT clock = { 0, TRUE };
        uint64_t ticks[FG_GPU_FRAME_QUERIES_] = { 0 };
        HRESULT state = fg_d3d11_result_(d3d, clock_query, &clock, sizeof clock, flags);
        for (int i = 0; state == S_OK && i < 2 * frame->count; i++)
            state = fg_d3d11_result_(d3d, stamps[i], &ticks[i], sizeof *ticks, flags);
        if (fg_d3d11_removed_(d3d))
            state = E_FAIL;
        if (state == S_FALSE)
            return;
        bool usable = state == S_OK && !clock.Disjoint && clock.Frequency > 0;
        fg_gpu_retire_(&d3d->gpu, usable ? ticks : NULL,
                       usable ? 1e9 / (double)clock.Frequency : 0);
    }
}

static inline void fg_d3d11_close_frame_(fg_d3d11 *d3d, bool wait)
{
    while (d3d->gpu.depth > 0)
        fg_d3d11_end(d3d);
    if (d3d->clock_running)
        fg_d3d11_issue_(d3d, &d3d->clocks[d3d->gpu.filling % FG_GPU_FRAMES_],
                        D3D11_QUERY_TIMESTAMP_DISJOINT);
    d3d->clock_running = false;
    fg_gpu_close_frame_(&d3d->gpu);
    if (wait && FG_GPU_ENABLED_) {
        BOOL done;
        FG_BEGIN_WAIT("gpu wait");
        fg_d3d11_issue_(d3d, &d3d->idle, D3D11_QUERY_EVENT);
        while (fg_d3d11_result_(d3d, d3d->idle, &done, sizeof done, 0) == S_FALSE &&
               !fg_d3d11_removed_(d3d))
            SwitchToThread();
        FG_END();
    }
    fg_d3d11_collect_(d3d);
}

static inline void fg_d3d11_begin(fg_d3d11 *d3d, const char *name)
{
    /* Without a call to fg_d3d11_frame, several frames' blocks would be taken for one frame's. */
    uint64_t frame = fg_gpu_in_block_(&d3d->gpu) ? d3d->frame : fg_now().frame_;
    if (frame != d3d->frame)
        fg_d3d11_close_frame_(d3d, false);
    d3d->frame = frame;

    int query = fg_gpu_begin_(&d3d->gpu, name);
    if (query == FG_GPU_UNTIMED_)
        return;
    ID3D11Query **clock = &d3d->clocks[query / FG_GPU_FRAME_QUERIES_];
    if (!d3d->clock_running && fg_d3d11_query_(d3d, clock, D3D11_QUERY_TIMESTAMP_DISJOINT)) {
        FG_COM_(d3d->context, Begin, (ID3D11Asynchronous *)*clock);
        d3d->clock_running = true;
    }
    fg_d3d11_issue_(d3d, &d3d->stamps[query], D3D11_QUERY_TIMESTAMP);
}

/* Once a frame, after the last block. It waits for the GPU only if a turn ends. */
static inline void fg_d3d11_frame(fg_d3d11 *d3d)
{
    fg_d3d11_close_frame_(d3d, fg_in_lockstep());
}

/* Waits for the last frames' times. */
static inline void fg_d3d11_close(fg_d3d11 *d3d)
{
    fg_d3d11_close_frame_(d3d, true);
    for (int i = 0; i < FG_GPU_QUERIES_; i++)
        fg_com_release_(d3d->stamps[i]);
    for (int i = 0; i < FG_GPU_FRAMES_; i++)
        fg_com_release_(d3d->clocks[i]);
    fg_com_release_(d3d->idle);
    fg_com_release_(d3d->context);
    fg_com_release_(d3d->device);
    memset(d3d, 0, sizeof *d3d);
}

#endif
