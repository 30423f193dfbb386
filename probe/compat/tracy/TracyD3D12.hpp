/* Stands in for Tracy's header for Direct3D 12, and does nothing. */
#ifndef __TRACYD3D12_HPP__
#define __TRACYD3D12_HPP__

#include "Tracy.hpp"

using TracyD3D12Ctx = void *;

#define TracyD3D12Context(...) nullptr FG_TRACY_(;)
#define TracyD3D12Zone(...)
#define TracyD3D12ZoneC(...)
#define TracyD3D12ZoneS(...)
#define TracyD3D12ZoneCS(...)
#define TracyD3D12NamedZone(...)
#define TracyD3D12NamedZoneC(...)
#define TracyD3D12NamedZoneS(...)
#define TracyD3D12NamedZoneCS(...)
#define TracyD3D12ZoneTransient(...)
#define TracyD3D12ZoneTransientS(...)
#define TracyD3D12ContextName(...)
#define TracyD3D12Destroy(...)
#define TracyD3D12Collect(...)
#define TracyD3D12NewFrame(...)

#endif
