/* What the hook's files for DXGI and Direct3D give each other. */
#ifndef PROBE_HOOK_D3D_D3D_H
#define PROBE_HOOK_D3D_D3D_H

#include "probe/hook/labels.h"
#include "probe/hook/windows/exports.h"
#include "probe/hook/windows/methods.h"

#include <d3d11_4.h>
#include <d3d12.h>
#include <dxgi1_5.h>

extern const struct exported dxgi_exports[], d3d11_exports[], d3d12_exports[];

/* NULL is allowed. */
static inline void d3d_release(void *object)
{
    if (object)
        IUnknown_Release((IUnknown *)object);
}

/* The object under another interface, to be released; or NULL. */
static inline void *d3d_as(void *object, const IID *interface_id)
{
    void *face = NULL;
    return object && SUCCEEDED(IUnknown_QueryInterface((IUnknown *)object, interface_id, &face))
               ? face
               : NULL;
}

/* From adapter.c. */
struct adapter {
    char name[200], driver[64];
    bool draws_in_software;
};
struct adapter adapter_describe(IDXGIAdapter *adapter); /* NULL is allowed */
struct adapter adapter_describe_by_id(LUID id);
bool adapter_allows_tearing(void);

/* From dxgi.c. Swap chains that the factory makes are followed. */
void dxgi_follow_factory(void *factory);

/* Around the making of a swap chain. The first gives the flags to make it with. The second takes
 * NULL if that failed. */
UINT dxgi_before_swap_chain(DXGI_SWAP_EFFECT effect, UINT flags);
void dxgi_after_swap_chain(void *swap_chain);

/* From context.c. A present sends all that the program has drawn. */
void d3d11_before_present(IDXGISwapChain3 *chain);
void d3d11_after_present(IDXGISwapChain3 *chain);

/* Lets go of devices that only we still hold, since a window takes one swap chain at a time. */
void d3d11_forget_abandoned(void);

void command_queues_note_swap_chain(IUnknown *queue_or_device);

/* From names.c. They add a label to `marks`, and give its mark or NULL. The second takes the
 * arguments of Direct3D 12's BeginEvent. */
struct gpu_mark *names_add_wide(struct marks *marks, const wchar_t *text);
struct gpu_mark *names_add_event(struct marks *marks, UINT format, const void *data, UINT size);

#endif
