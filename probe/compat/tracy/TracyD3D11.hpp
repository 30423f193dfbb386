/* Stands in for Tracy's header for Direct3D 11. On Windows, ../direct3d.c times its zones. */
#include "Tracy.hpp"

#ifndef __TRACYD3D11_HPP__
#define __TRACYD3D11_HPP__
#ifdef __GNUC__
#pragma GCC system_header
#endif

#include "../tracy_direct3d.hpp"

namespace tracy
{

class D3D11Ctx;

class D3D11ZoneScope : fg_direct3d_zone_
{
  public:
    template <class Name>
    D3D11ZoneScope(D3D11Ctx *context, const Name &name, bool active)
        : fg_direct3d_zone_(context, nullptr, name, active)
    {
    }
    D3D11ZoneScope(D3D11Ctx *context, const SourceLocationData *at, int /* depth */, bool active)
        : D3D11ZoneScope(context, at, active)
    {
    }
    D3D11ZoneScope(D3D11Ctx *context, uint32_t /* line */, const char * /* file */, size_t,
                   const char * /* function */, size_t, const char *name, size_t name_size,
                   bool active)
        : D3D11ZoneScope(context, fg_text_(name, name_size).room, active)
    {
    }
    D3D11ZoneScope(D3D11Ctx *context, uint32_t /* line */, const char * /* file */, size_t,
                   const char * /* function */, size_t, const char *name, size_t name_size,
                   int /* depth */, bool active)
        : D3D11ZoneScope(context, fg_text_(name, name_size).room, active)
    {
    }
};

} // namespace tracy

using TracyD3D11Ctx = tracy::D3D11Ctx *;

/* clang-format off */
#define TracyD3D11NamedZone(context, variable, name, active) \
    FG_TRACY_DIRECT3D_(tracy::D3D11ZoneScope variable(context, name, active);)
#define TracyD3D11NamedZoneC(context, variable, name, color, active) TracyD3D11NamedZone(context, variable, name, active)
#define TracyD3D11NamedZoneS(context, variable, name, depth, active) TracyD3D11NamedZone(context, variable, name, active)
#define TracyD3D11NamedZoneCS(context, variable, name, color, depth, active) TracyD3D11NamedZone(context, variable, name, active)
#define TracyD3D11ZoneTransient(context, variable, name, active) TracyD3D11NamedZone(context, variable, name, active)
#define TracyD3D11ZoneTransientS(context, variable, name, depth, active) TracyD3D11NamedZone(context, variable, name, active)
#define TracyD3D11Zone(context, name) TracyD3D11NamedZone(context, ___tracy_gpu_d3d11_zone, name, true)
#define TracyD3D11ZoneC(context, name, color) TracyD3D11Zone(context, name)
#define TracyD3D11ZoneS(context, name, depth) TracyD3D11Zone(context, name)
#define TracyD3D11ZoneCS(context, name, color, depth) TracyD3D11Zone(context, name)
/* clang-format on */

#define TracyD3D11Context(device, queue) FG_TRACY_DIRECT3D_OPEN_(TracyD3D11Ctx, 11, device, queue)
#define TracyD3D11Collect(context) FG_TRACY_DIRECT3D_(fg_direct3d_collect_(fg_zones_of_(context));)
#define TracyD3D11Destroy(context) FG_TRACY_DIRECT3D_(fg_direct3d_close_(fg_zones_of_(context));)
#define TracyD3D11ContextName(...) FG_TRACY_(FG_SKIP_(__VA_ARGS__);)
#define TracyD3D11NewFrame(...) FG_TRACY_(FG_SKIP_(__VA_ARGS__);)

#endif
