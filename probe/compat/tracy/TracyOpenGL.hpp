/* Stands in for Tracy's header for OpenGL. The hook times its zones. */
#include "Tracy.hpp"

#ifndef __TRACYOPENGL_HPP__
#define __TRACYOPENGL_HPP__
#ifdef __GNUC__
#pragma GCC system_header
#endif

namespace tracy
{

class GpuCtxScope : fg_gpu_zone_
{
  public:
    GpuCtxScope(const char *name, bool active) : fg_gpu_zone_(FG_GL_, nullptr, name, active)
    {
    }
    GpuCtxScope(const SourceLocationData *at, bool active)
        : GpuCtxScope(at->name ? at->name : at->function, active)
    {
    }
    GpuCtxScope(const SourceLocationData *at, int /* depth */, bool active)
        : GpuCtxScope(at, active)
    {
    }
    GpuCtxScope(uint32_t /* line */, const char * /* file */, size_t, const char * /* function */,
                size_t, const char *name, size_t name_size, bool active)
        : GpuCtxScope(fg_text_(name, name_size).room, active)
    {
    }
    GpuCtxScope(uint32_t /* line */, const char * /* file */, size_t, const char * /* function */,
                size_t, const char *name, size_t name_size, int /* depth */, bool active)
        : GpuCtxScope(fg_text_(name, name_size).room, active)
    {
    }
};

} // namespace tracy

#define TracyGpuNamedZone(variable, name, active)                                                  \
    FG_TRACY_(tracy::GpuCtxScope variable(name, active);)
#define TracyGpuNamedZoneC(variable, name, color, active) TracyGpuNamedZone(variable, name, active)
#define TracyGpuNamedZoneS(variable, name, depth, active) TracyGpuNamedZone(variable, name, active)
#define TracyGpuNamedZoneCS(variable, name, color, depth, active)                                  \
    TracyGpuNamedZone(variable, name, active)
#define TracyGpuZoneTransient(variable, name, active) TracyGpuNamedZone(variable, name, active)
#define TracyGpuZoneTransientS(variable, name, depth, active)                                      \
    TracyGpuNamedZone(variable, name, active)
#define TracyGpuZone(name) TracyGpuNamedZone(___tracy_gpu_zone, name, true)
#define TracyGpuZoneC(name, color) TracyGpuZone(name)
#define TracyGpuZoneS(name, depth) TracyGpuZone(name)
#define TracyGpuZoneCS(name, color, depth) TracyGpuZone(name)

#define TracyGpuContext
#define TracyGpuCollect
#define TracyGpuContextName(...)

#endif
