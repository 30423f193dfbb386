/* Stands in for Tracy's header for Direct3D 11, and does nothing. */
#ifndef __TRACYD3D11_HPP__
#define __TRACYD3D11_HPP__

#include "Tracy.hpp"

using TracyD3D11Ctx = void *;

#define TracyD3D11Context(...) nullptr FG_TRACY_(;)
#define TracyD3D11Zone(...)
#define TracyD3D11ZoneC(...)
#define TracyD3D11ZoneS(...)
#define TracyD3D11ZoneCS(...)
#define TracyD3D11NamedZone(...)
#define TracyD3D11NamedZoneC(...)
#define TracyD3D11NamedZoneS(...)
#define TracyD3D11NamedZoneCS(...)
#define TracyD3D11ZoneTransient(...)
#define TracyD3D11ZoneTransientS(...)
#define TracyD3D11ContextName(...)
#define TracyD3D11Destroy(...)
#define TracyD3D11Collect(...)
#define TracyD3D11NewFrame(...)

#endif
