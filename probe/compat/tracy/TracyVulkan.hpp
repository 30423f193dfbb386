/* Stands in for Tracy's header for Vulkan. The hook times its zones, so a context holds nothing. */
#include "Tracy.hpp"

#ifndef __TRACYVULKAN_HPP__
#define __TRACYVULKAN_HPP__
#ifdef __GNUC__
#pragma GCC system_header
#endif

namespace tracy
{

class VkCtx
{
};

/* A program may check that it has one. */
inline VkCtx *fg_vk_context_(bool enabled)
{
    static VkCtx context;
    return enabled ? &context : nullptr;
}

class VkCtxScope : fg_gpu_zone_
{
  public:
    VkCtxScope(VkCtx *, const char *name, const void *commands, bool active)
        : fg_gpu_zone_(FG_VULKAN_, commands, name, active)
    {
    }
    VkCtxScope(VkCtx *context, const SourceLocationData *at, const void *commands, bool active)
        : VkCtxScope(context, at->name ? at->name : at->function, commands, active)
    {
    }
    VkCtxScope(VkCtx *context, const SourceLocationData *at, const void *commands, int /* depth */,
               bool active)
        : VkCtxScope(context, at, commands, active)
    {
    }
    VkCtxScope(VkCtx *context, uint32_t /* line */, const char * /* file */, size_t,
               const char * /* function */, size_t, const char *name, size_t name_size,
               const void *commands, bool active)
        : VkCtxScope(context, fg_text_(name, name_size).room, commands, active)
    {
    }
    VkCtxScope(VkCtx *context, uint32_t /* line */, const char * /* file */, size_t,
               const char * /* function */, size_t, const char *name, size_t name_size,
               const void *commands, int /* depth */, bool active)
        : VkCtxScope(context, fg_text_(name, name_size).room, commands, active)
    {
    }
};

} // namespace tracy

using TracyVkCtx = tracy::VkCtx *;

/* clang-format off */
#define TracyVkNamedZone(context, variable, commands, name, active) \
    FG_TRACY_(tracy::VkCtxScope variable(context, name, commands, active);)
#define TracyVkNamedZoneC(context, variable, commands, name, color, active) TracyVkNamedZone(context, variable, commands, name, active)
#define TracyVkNamedZoneS(context, variable, commands, name, depth, active) TracyVkNamedZone(context, variable, commands, name, active)
#define TracyVkNamedZoneCS(context, variable, commands, name, color, depth, active) TracyVkNamedZone(context, variable, commands, name, active)
#define TracyVkZoneTransient(context, variable, commands, name, active) TracyVkNamedZone(context, variable, commands, name, active)
#define TracyVkZoneTransientS(context, variable, commands, name, depth, active) TracyVkNamedZone(context, variable, commands, name, active)
#define TracyVkZone(context, commands, name) TracyVkNamedZone(context, ___tracy_gpu_zone, commands, name, true)
#define TracyVkZoneC(context, commands, name, color) TracyVkZone(context, commands, name)
#define TracyVkZoneS(context, commands, name, depth) TracyVkZone(context, commands, name)
#define TracyVkZoneCS(context, commands, name, color, depth) TracyVkZone(context, commands, name)
/* clang-format on */

#define TracyVkContext(...) tracy::fg_vk_context_(FG_TRACY_ON_) FG_TRACY_(;)
#define TracyVkContextCalibrated(...) TracyVkContext(__VA_ARGS__)
#define TracyVkContextHostCalibrated(...) TracyVkContext(__VA_ARGS__)
#define TracyVkContextName(...)
#define TracyVkDestroy(...)
#define TracyVkCollect(...)
#define TracyVkCollectHost(...)

#endif
