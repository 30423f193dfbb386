/* Stands in for Tracy's header for Vulkan, and does nothing. */
#ifndef __TRACYVULKAN_HPP__
#define __TRACYVULKAN_HPP__

#include "Tracy.hpp"

namespace tracy
{
class VkCtx;
}
using TracyVkCtx = tracy::VkCtx *;

#define TracyVkContext(...) nullptr
#define TracyVkContextCalibrated(...) nullptr
#define TracyVkContextHostCalibrated(...) nullptr
#define TracyVkZone(...)
#define TracyVkZoneC(...)
#define TracyVkZoneS(...)
#define TracyVkZoneCS(...)
#define TracyVkNamedZone(...)
#define TracyVkNamedZoneC(...)
#define TracyVkNamedZoneS(...)
#define TracyVkNamedZoneCS(...)
#define TracyVkZoneTransient(...)
#define TracyVkZoneTransientS(...)
#define TracyVkContextName(...)
#define TracyVkDestroy(...)
#define TracyVkCollect(...)
#define TracyVkCollectHost(...)

#endif
