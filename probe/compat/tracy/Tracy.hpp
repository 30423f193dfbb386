/* Stands in for Tracy's C++ header, on top of the stand-in for its C one. */
#ifndef __TRACY_HPP__
#define __TRACY_HPP__
#ifdef __GNUC__
#pragma GCC system_header
#endif

#include "../common/TracyColor.hpp"
#include "../common/TracySystem.hpp"
#include "TracyC.h"

#include <string.h>

namespace tracy
{

using SourceLocationData = ___tracy_source_location_data;

enum class PlotFormatType : uint8_t {
    Number,
    Memory,
    Percentage
};

enum class MessageSeverity : uint8_t {
    Trace,
    Debug,
    Info,
    Warning,
    Error,
    Fatal
};

inline void StartupProfiler()
{
}

inline void ShutdownProfiler()
{
}

inline bool IsProfilerStarted()
{
    return true;
}

/* An engine's own macros often make one directly. */
class ScopedZone
{
  public:
    explicit ScopedZone(TracyCZoneCtx begun) : zone(begun)
    {
    }
    ScopedZone(const SourceLocationData *at, bool active = true)
        : zone(___tracy_emit_zone_begin(at, active))
    {
    }
    template <class Depth>
    ScopedZone(const SourceLocationData *at, Depth, bool active = true) : ScopedZone(at, active)
    {
    }
    /* By version, a colour or a depth or both may come before `active`, which may be absent. */
    template <class... Rest>
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function,
               size_t function_size, const char *name, size_t name_size, Rest... rest)
        : zone(___tracy_emit_zone_begin_alloc(___tracy_alloc_srcloc_name(line, file, file_size,
                                                                         function, function_size,
                                                                         name, name_size),
                                              is_active(rest...)))
    {
    }
    ScopedZone(const ScopedZone &) = delete;
    ScopedZone &operator=(const ScopedZone &) = delete;
    ~ScopedZone()
    {
        ___tracy_emit_zone_end(zone);
    }

    bool IsActive() const
    {
        return zone.active != 0;
    }
    void Name(const char *text, size_t size)
    {
        ___tracy_emit_zone_name(zone, text, size);
    }
    template <class... Values> void NameFmt(const char *format, Values... values)
    {
        ___tracy_emit_zone_name_fmt(zone, format, values...);
    }
    void Text(const char *, size_t)
    {
    }
    void TextFmt(const char *, ...)
    {
    }
    void Color(uint32_t)
    {
    }
    void Value(uint64_t)
    {
    }

  private:
    static bool is_active(bool active = true)
    {
        return active;
    }
    template <class Number> static bool is_active(Number)
    {
        return true;
    }
    template <class Number, class Last> static bool is_active(Number, Last last)
    {
        return is_active(last);
    }
    static bool is_active(uint32_t /* colour */, int32_t /* depth */, bool active)
    {
        return active;
    }

    TracyCZoneCtx zone;
};

} // namespace tracy

/* A text that comes with its size, as a string. */
struct fg_text_ {
    fg_text_(const char *text, size_t size)
    {
        fg_string_(room, text, size);
    }
    char room[FG_TEXT_ROOM_];
};

/* What the zones of OpenGL and Vulkan share. */
class fg_gpu_zone_
{
  public:
    fg_gpu_zone_(int api, const void *where, const char *name, bool active)
        : api(active ? api : 0), where(where)
    {
        if (active)
            fg_gpu_label_begin_(api, where, name);
    }
    fg_gpu_zone_(const fg_gpu_zone_ &) = delete;
    fg_gpu_zone_ &operator=(const fg_gpu_zone_ &) = delete;
    ~fg_gpu_zone_()
    {
        if (api)
            fg_gpu_label_end_(api, where);
    }

  private:
    int api;
    const void *where;
};

static inline TracyCZoneCtx fg_tracy_transient_(const char *name, const char *function,
                                                const char *signature, const char *file,
                                                uint32_t line, bool active)
{
    const fg_name *known = nullptr;
    return fg_tracy_begin_(
        active ? fg_tracy_name_(&known, name, function, signature, file, line) : nullptr, active);
}

static inline void fg_tracy_log_(const char *text)
{
    fg_log(text);
}

static inline void fg_tracy_log_(size_t size, const char *text)
{
    ___tracy_emit_message(text, size, 0);
}

#define ZoneNamedN(zone, name, active)                                                             \
    FG_TRACY_(FG_TRACY_KNOWN_(zone);                                                               \
              ::tracy::ScopedZone zone(fg_tracy_begin_(FG_TRACY_NAME_(zone, name), bool(active))))
#define ZoneNamed(zone, active) ZoneNamedN(zone, nullptr, active)
#define ZoneNamedC(zone, color, active) ZoneNamedNC(zone, nullptr, color, active)
#define ZoneNamedNC(zone, name, color, active) ZoneNamedN(zone, name, (FG_SKIP_(color), active))
#define ZoneNamedS(zone, depth, active) ZoneNamed(zone, active)
#define ZoneNamedNS(zone, name, depth, active) ZoneNamedN(zone, name, active)
#define ZoneNamedCS(zone, color, depth, active) ZoneNamedC(zone, color, active)
#define ZoneNamedNCS(zone, name, color, depth, active) ZoneNamedNC(zone, name, color, active)

#define ZoneTransientN(zone, name, active)                                                         \
    FG_TRACY_(::tracy::ScopedZone zone(fg_tracy_transient_(                                        \
        name, TracyFunction, FG_TRACY_SIGNATURE_, TracyFile, TracyLine, active)))
#define ZoneTransient(zone, active) ZoneTransientN(zone, nullptr, active)
#define ZoneTransientNC(zone, name, color, active)                                                 \
    ZoneTransientN(zone, name, (FG_SKIP_(color), active))
#define ZoneTransientS(zone, depth, active) ZoneTransient(zone, active)
#define ZoneTransientNS(zone, name, depth, active) ZoneTransientN(zone, name, active)

/* Nested zones have variables of one name. */
#if defined(__GNUC__) || defined(__clang__)
#define SuppressVarShadowWarning(...)                                                              \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"") __VA_ARGS__;     \
    _Pragma("GCC diagnostic pop")
#else
#define SuppressVarShadowWarning(...)                                                              \
    __pragma(warning(push)) __pragma(warning(disable : 4456)) __VA_ARGS__;                         \
    __pragma(warning(pop))
#endif

#define ZoneScopedNC(name, color)                                                                  \
    SuppressVarShadowWarning(ZoneNamedNC(___tracy_scoped_zone, name, color, true))
#define ZoneScoped ZoneScopedNC(nullptr, 0)
#define ZoneScopedN(name) ZoneScopedNC(name, 0)
#define ZoneScopedC(color) ZoneScopedNC(nullptr, color)
#define ZoneScopedS(depth) ZoneScoped
#define ZoneScopedNS(name, depth) ZoneScopedN(name)
#define ZoneScopedCS(color, depth) ZoneScopedC(color)
#define ZoneScopedNCS(name, color, depth) ZoneScopedNC(name, color)

#define ZoneNameV(zone, text, size) FG_TRACY_(zone.Name(text, size))
#define ZoneNameVF(zone, ...) FG_TRACY_(zone.NameFmt(__VA_ARGS__))
#define ZoneName(text, size) ZoneNameV(___tracy_scoped_zone, text, size)
#define ZoneNameF(...) ZoneNameVF(___tracy_scoped_zone, __VA_ARGS__)
#define ZoneIsActiveV(zone) (FG_TRACY_(zone.IsActive() ||) false)
#define ZoneIsActive ZoneIsActiveV(___tracy_scoped_zone)

#define FrameMark FG_TRACY_(fg_frame_named(nullptr))
#define FrameMarkNamed(name) FG_TRACY_(fg_frame_named(name))
#define FrameMarkEnd(name) FG_TRACY_(fg_frame_named(name))
#define TracyPlot(name, value) FG_TRACY_(fg_gauge(name, static_cast<double>(value)))

#define TracyMessage(text, size) FG_TRACY_(___tracy_emit_message(text, size, 0))
#define TracyMessageC(text, size, color) TracyMessage((FG_SKIP_(color), text), size)
#define TracyMessageS(text, size, depth) TracyMessage(text, size)
#define TracyMessageCS(text, size, color, depth) TracyMessageC(text, size, color)
#define TracyMessageL(text) FG_TRACY_(fg_log(text))
#define TracyMessageLC(text, color) TracyMessageL((FG_SKIP_(color), text))
#define TracyMessageLS(text, depth) TracyMessageL(text)
#define TracyMessageLCS(text, color, depth) TracyMessageLC(text, color)
#define TracyLogString(severity, color, depth, ...)                                                \
    FG_TRACY_((FG_SKIP_(severity, color, depth), fg_tracy_log_(__VA_ARGS__)))

#define TracyFiberEnter(fiber) FG_TRACY_(fg_switch(fiber))
#define TracyFiberEnterHint(fiber, group) TracyFiberEnter((FG_SKIP_(group), fiber))
#define TracyFiberLeave FG_TRACY_(fg_switch(nullptr))
#define TracyIsConnected TracyCIsConnected
#define TracyIsStarted bool(TracyCIsStarted)

/* The rest does nothing, and a lock is the plain lock. */
#define TracyLockable(type, lock) type lock
#define TracyLockableN(type, lock, description) type lock
#define TracySharedLockable(type, lock) type lock
#define TracySharedLockableN(type, lock, description) type lock
#define LockableBase(type) type
#define SharedLockableBase(type) type
#define LockMark(lock)
#define TracyNoop
#define TracyParamTypeInt 0
#define TracyParamTypeBool 1
#define TracyParamTypeTrigger 2
#define TracySectionEnter(...) (FG_SKIP_(__VA_ARGS__), 0)
#define TracySectionEnterCategory(...) (FG_SKIP_(__VA_ARGS__), 0)
#define TracySectionLeave(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySectionSetup(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define ZoneText(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define ZoneTextV(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define ZoneTextF(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define ZoneTextVF(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define ZoneColor(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define ZoneColorV(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define ZoneValue(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define ZoneValueV(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define FrameMarkStart(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define FrameImage(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define LockableName(...)
#define TracyPlotConfig(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyAppInfo(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySourceCallbackRegister(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyParameterRegister(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyParameterSetup(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySetProgramName(...)
#define TracyAlloc(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyAllocN(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyAllocS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyAllocNS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyFree(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyFreeN(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyFreeS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyFreeNS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySecureAlloc(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySecureAllocN(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySecureAllocS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySecureAllocNS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySecureFree(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySecureFreeN(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySecureFreeS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySecureFreeNS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyMemoryDiscard(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyMemoryDiscardS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySecureMemoryDiscard(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracySecureMemoryDiscardS(...) FG_TRACY_SKIP_(__VA_ARGS__)

/* Forcing this file in must hide a copy's headers for the GPU too, since they need Tracy's insides.
 */
#include "TracyD3D11.hpp"
#include "TracyD3D12.hpp"
#include "TracyOpenGL.hpp"
#include "TracyVulkan.hpp"

#endif
