/* The part of tracy/Tracy.hpp that its headers for Direct3D 11 and 12 share. */
#ifndef FRAMEGATE_TRACY_DIRECT3D_HPP
#define FRAMEGATE_TRACY_DIRECT3D_HPP
#ifdef __GNUC__
#pragma GCC system_header
#endif

#include "framegate_direct3d.h"

#define FG_TRACY_DIRECT3D_(...) FG_TRACY_(FG_IF_DIRECT3D_(__VA_ARGS__))

/* Tracy's macro for a context ends in a semicolon, but only while it is enabled. */
#define FG_TRACY_DIRECT3D_OPEN_(type, version, device, queue)                                      \
    (FG_TRACY_DIRECT3D_(true ? (type)(void *)fg_direct3d_open_(version, device, queue) :) nullptr) \
        FG_TRACY_(;)

/* A context is never looked into: its address is that of its zones. */
inline fg_zones_ *fg_zones_of_(void *context)
{
    return static_cast<fg_zones_ *>(context);
}

class fg_direct3d_zone_
{
  public:
    fg_direct3d_zone_(void *context, void *commands, const char *name, bool active)
        : zones(active ? fg_zones_of_(context) : nullptr), list(commands)
    {
        FG_IF_DIRECT3D_(fg_direct3d_begin_(zones, list, name);)
    }
    fg_direct3d_zone_(void *context, void *commands, const tracy::SourceLocationData *at,
                      bool active)
        : fg_direct3d_zone_(context, commands, at->name ? at->name : at->function, active)
    {
    }
    fg_direct3d_zone_(const fg_direct3d_zone_ &) = delete;
    fg_direct3d_zone_ &operator=(const fg_direct3d_zone_ &) = delete;
    ~fg_direct3d_zone_()
    {
        FG_IF_DIRECT3D_(fg_direct3d_end_(zones, list);)
    }

  private:
    fg_zones_ *zones;
    void *list;
};

#endif
