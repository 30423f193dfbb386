/* Stands in for Tracy's header for Direct3D 12. On Windows, ../direct3d.c times its zones. */
#include "Tracy.hpp"

#ifndef __TRACYD3D12_HPP__
#define __TRACYD3D12_HPP__
#ifdef __GNUC__
#pragma GCC system_header
#endif

#include "../tracy_direct3d.hpp"

namespace tracy
{

class D3D12QueueCtx;

class D3D12ZoneScope : fg_direct3d_zone_
{
  public:
    template <class Name>
    D3D12ZoneScope(D3D12QueueCtx *context, void *list, const Name &name, bool active)
        : fg_direct3d_zone_(context, list, name, active)
    {
    }
    D3D12ZoneScope(D3D12QueueCtx *context, void *list, const SourceLocationData *at,
                   int /* depth */, bool active)
        : D3D12ZoneScope(context, list, at, active)
    {
    }
    D3D12ZoneScope(D3D12QueueCtx *context, uint32_t /* line */, const char * /* file */, size_t,
                   const char * /* function */, size_t, const char *name, size_t name_size,
                   void *list, bool active)
        : D3D12ZoneScope(context, list, fg_text_(name, name_size).room, active)
    {
    }
    D3D12ZoneScope(D3D12QueueCtx *context, uint32_t /* line */, const char * /* file */, size_t,
                   const char * /* function */, size_t, const char *name, size_t name_size,
                   void *list, int /* depth */, bool active)
        : D3D12ZoneScope(context, list, fg_text_(name, name_size).room, active)
    {
    }
};

} // namespace tracy

using TracyD3D12Ctx = tracy::D3D12QueueCtx *;

/* clang-format off */
#define TracyD3D12NamedZone(context, variable, list, name, active) \
    FG_TRACY_DIRECT3D_(tracy::D3D12ZoneScope variable(context, list, name, active);)
#define TracyD3D12NamedZoneC(context, variable, list, name, color, active) TracyD3D12NamedZone(context, variable, list, name, active)
#define TracyD3D12NamedZoneS(context, variable, list, name, depth, active) TracyD3D12NamedZone(context, variable, list, name, active)
#define TracyD3D12NamedZoneCS(context, variable, list, name, color, depth, active) TracyD3D12NamedZone(context, variable, list, name, active)
#define TracyD3D12ZoneTransient(context, variable, list, name, active) TracyD3D12NamedZone(context, variable, list, name, active)
#define TracyD3D12ZoneTransientS(context, variable, list, name, depth, active) TracyD3D12NamedZone(context, variable, list, name, active)
#define TracyD3D12Zone(context, list, name) TracyD3D12NamedZone(context, ___tracy_gpu_d3d12_zone, list, name, true)
#define TracyD3D12ZoneC(context, list, name, color) TracyD3D12Zone(context, list, name)
#define TracyD3D12ZoneS(context, list, name, depth) TracyD3D12Zone(context, list, name)
#define TracyD3D12ZoneCS(context, list, name, color, depth) TracyD3D12Zone(context, list, name)
/* clang-format on */

#define TracyD3D12Context(device, queue) FG_TRACY_DIRECT3D_OPEN_(TracyD3D12Ctx, 12, device, queue)
#define TracyD3D12Collect(context) FG_TRACY_DIRECT3D_(fg_direct3d_collect_(fg_zones_of_(context));)
#define TracyD3D12Destroy(context) FG_TRACY_DIRECT3D_(fg_direct3d_close_(fg_zones_of_(context));)
#define TracyD3D12ContextName(...) FG_TRACY_(FG_SKIP_(__VA_ARGS__);)
#define TracyD3D12NewFrame(...) FG_TRACY_(FG_SKIP_(__VA_ARGS__);)

#endif
