/* Stands in for Tracy's C header, of versions 0.9 to 0.14. docs/other-profilers.md says what each
 * macro becomes. As with Tracy, they are empty unless TRACY_ENABLE is defined.
 *
 * The guard is Tracy's own, so that forcing this file in hides a copy in the program's tree.
 */
#ifndef __TRACYC_HPP__ /* NOLINT(bugprone-reserved-identifier) */
#define __TRACYC_HPP__ /* NOLINT(bugprone-reserved-identifier) */
#ifdef __GNUC__
#pragma GCC system_header
#endif

#include "../framegate_calls.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#ifndef TracyFunction
#define TracyFunction __FUNCTION__
#endif
#ifndef TracyFile
#define TracyFile __FILE__
#endif
#ifndef TracyLine
#define TracyLine __LINE__
#endif
#ifndef TracyConcat
#define TracyConcat(first, second) FG_JOIN_(first, second)
#endif
#ifndef TracyConcatIndirect
#define TracyConcatIndirect(first, second) first##second
#endif
#ifndef TRACY_CALLSTACK
#define TRACY_CALLSTACK 0
#endif

/* This file may be forced in before the header in which a program defines TRACY_ENABLE, so each use
 * of a macro asks. While the name is undefined, pasting it gives the macro that chooses to drop. */
#define FG_TRACY_(...) FG_TRACY_CHOOSE_(FG_JOIN_(FG_TRACY_IF_, TRACY_ENABLE))(__VA_ARGS__)
#define FG_TRACY_IF_TRACY_ENABLE 0, FG_TRACY_DROP_
#define FG_TRACY_CHOOSE_(...) FG_TRACY_KEEP_(FG_TRACY_SECOND_(__VA_ARGS__, FG_TRACY_PASS_, 0))
#define FG_TRACY_SECOND_(first, second, ...) second
#define FG_TRACY_KEEP_(choice) choice
#define FG_TRACY_PASS_(...) __VA_ARGS__
#define FG_TRACY_DROP_(...)
#define FG_TRACY_ON_ (FG_TRACY_(1 +) 0)
#define FG_TRACY_SKIP_(...) FG_TRACY_(FG_SKIP_(__VA_ARGS__))

enum TracyPlotFormatEnum {
    TracyPlotFormatNumber,
    TracyPlotFormatMemory,
    TracyPlotFormatPercentage,
    TracyPlotFormatWatt
};

enum TracyMessageSeverity {
    TracyMessageSeverityTrace,
    TracyMessageSeverityDebug,
    TracyMessageSeverityInfo,
    TracyMessageSeverityWarning,
    TracyMessageSeverityError,
    TracyMessageSeverityFatal
};

/* Bindings know the layout of these two. */
struct ___tracy_source_location_data {
    const char *name, *function, *file;
    uint32_t line, color;
};

typedef struct ___tracy_c_zone_context {
    uint32_t id; /* the depth that fg_push gave */
    int32_t active;
} TracyCZoneCtx;

typedef struct __tracy_lockable_context_data *TracyCLockCtx;
typedef struct __tracy_shared_lockable_context_data *TracyCSharedLockCtx;

/* ---- Tracy's entry points, which tracy_exports.c puts in a library -------------------------- */

#ifndef FG_TRACY_ENTRY_
#define FG_TRACY_ENTRY_ static inline
#endif
#ifdef _MSC_VER
#define FG_THREAD_LOCAL_ __declspec(thread)
#define FG_TRACY_COLD_ static inline __declspec(noinline)
#define FG_TRACY_SIGNATURE_ __FUNCTION__
#else
#define FG_THREAD_LOCAL_ __thread
#define FG_TRACY_COLD_ static inline __attribute__((cold))
#define FG_TRACY_SIGNATURE_ (__extension__ __PRETTY_FUNCTION__)
#endif

static inline TracyCZoneCtx fg_tracy_begin_(const struct fg_name *name, int active)
{
    TracyCZoneCtx zone = { 0, active && name };
    if (zone.active)
        zone.id = (uint32_t)fg_push(name);
    return zone;
}

/* A zone without a name takes its function's. The signature holds the class, if it is known. */
FG_TRACY_COLD_ const struct fg_name *fg_tracy_intern_(const struct fg_name *volatile *known,
                                                      const char *name, const char *function,
                                                      const char *signature, const char *file,
                                                      uint32_t line)
{
    static const struct fg_name *volatile recording;
    char place[2 * FG_TEXT_ROOM_];
    if (name || !file || !fg_intern_at(&recording, "", NULL, 0))
        return fg_intern_at(known, name ? name : function, file, (int)line);
    snprintf(place, sizeof place, "%.*s\n%s", FG_TEXT_ROOM_, signature, file);
    return fg_intern_at(known, function, place, (int)line);
}

static inline const struct fg_name *fg_tracy_name_(const struct fg_name *volatile *known,
                                                   const char *name, const char *function,
                                                   const char *signature, const char *file,
                                                   uint32_t line)
{
#ifdef __GNUC__
    const struct fg_name *found = __atomic_load_n(known, __ATOMIC_ACQUIRE);
#else
    const struct fg_name *found = *known;
#endif
    return found ? found : fg_tracy_intern_(known, name, function, signature, file, line);
}

/* Tracy asks that a location last for ever, so its address identifies it. */
FG_TRACY_ENTRY_ TracyCZoneCtx
___tracy_emit_zone_begin(const struct ___tracy_source_location_data *at, int32_t active)
{
    static FG_THREAD_LOCAL_ struct fg_tracy_place_ {
        const void *at;
        const struct fg_name *name;
    } recent[256];
    struct fg_tracy_place_ *place =
        &recent[(uintptr_t)at / sizeof *at % (sizeof recent / sizeof *recent)];
    if (place->at != at)
        place->name = NULL;
    place->at = at;
    return fg_tracy_begin_(
        fg_tracy_name_(&place->name, at->name, at->function, "", at->file, at->line), active);
}

FG_TRACY_ENTRY_ TracyCZoneCtx ___tracy_emit_zone_begin_callstack(
    const struct ___tracy_source_location_data *at, int32_t depth, int32_t active)
{
    (void)depth;
    return ___tracy_emit_zone_begin(at, active);
}

/* A colour follows from version 0.11 on, in both of these. */
FG_TRACY_ENTRY_ uint64_t ___tracy_alloc_srcloc_name(uint32_t line, const char *file,
                                                    size_t file_size, const char *function,
                                                    size_t function_size, const char *name,
                                                    size_t name_size, ...)
{
    char name_room[FG_TEXT_ROOM_], file_room[FG_TEXT_ROOM_];
    const struct fg_name *known = NULL;
    fg_string_(name_room, name_size ? name : function, name_size ? name_size : function_size);
    return (uintptr_t)fg_tracy_intern_(&known, name_size ? name_room : NULL, name_room, "",
                                       fg_string_(file_room, file, file_size), line);
}

FG_TRACY_ENTRY_ uint64_t ___tracy_alloc_srcloc(uint32_t line, const char *file, size_t file_size,
                                               const char *function, size_t function_size, ...)
{
    return ___tracy_alloc_srcloc_name(line, file, file_size, function, function_size, NULL, 0);
}

FG_TRACY_ENTRY_ TracyCZoneCtx ___tracy_emit_zone_begin_alloc(uint64_t at, int32_t active)
{
    return fg_tracy_begin_((const struct fg_name *)(uintptr_t)at, active);
}

FG_TRACY_ENTRY_ TracyCZoneCtx ___tracy_emit_zone_begin_alloc_callstack(uint64_t at, int32_t depth,
                                                                       int32_t active)
{
    (void)depth;
    return ___tracy_emit_zone_begin_alloc(at, active);
}

FG_TRACY_ENTRY_ void ___tracy_emit_zone_end(TracyCZoneCtx zone)
{
    if (zone.active)
        fg_unwind(zone.id);
}

/* A name given at run time is a block inside the zone, and ends with it. */
FG_TRACY_ENTRY_ void ___tracy_emit_zone_name(TracyCZoneCtx zone, const char *text, size_t size)
{
    char room[FG_TEXT_ROOM_];
    if (zone.active)
        fg_begin(fg_string_(room, text, size));
}

FG_TRACY_ENTRY_ void ___tracy_emit_zone_name_fmt(TracyCZoneCtx zone, const char *format, ...)
{
    char room[FG_TEXT_ROOM_];
    va_list arguments;
    va_start(arguments, format);
    if (zone.active && vsnprintf(room, sizeof room, format, arguments) >= 0)
        fg_begin(room);
    va_end(arguments);
}

FG_TRACY_ENTRY_ void ___tracy_emit_frame_mark(const char *name)
{
    fg_frame_named(name);
}

FG_TRACY_ENTRY_ void ___tracy_emit_frame_mark_end(const char *name)
{
    fg_frame_named(name);
}

FG_TRACY_ENTRY_ void ___tracy_emit_plot(const char *name, double value)
{
    fg_gauge(name, value);
}

FG_TRACY_ENTRY_ void ___tracy_emit_plot_float(const char *name, float value)
{
    fg_gauge(name, value);
}

FG_TRACY_ENTRY_ void ___tracy_emit_plot_int(const char *name, int64_t value)
{
    fg_gauge(name, (double)value);
}

FG_TRACY_ENTRY_ void ___tracy_emit_message(const char *text, size_t size, int32_t depth)
{
    char room[FG_TEXT_ROOM_];
    (void)depth;
    fg_log(fg_string_(room, text, size));
}

/* Messages, up to version 0.13. */
FG_TRACY_ENTRY_ void ___tracy_emit_messageC(const char *text, size_t size, uint32_t color,
                                            int32_t depth)
{
    (void)color;
    ___tracy_emit_message(text, size, depth);
}

FG_TRACY_ENTRY_ void ___tracy_emit_messageL(const char *text, int32_t depth)
{
    (void)depth;
    fg_log(text);
}

FG_TRACY_ENTRY_ void ___tracy_emit_messageLC(const char *text, uint32_t color, int32_t depth)
{
    (void)color, (void)depth;
    fg_log(text);
}

/* Messages, from 0.14. */
FG_TRACY_ENTRY_ void ___tracy_emit_logString(int8_t severity, int32_t color, int32_t depth,
                                             size_t size, const char *text)
{
    (void)severity, (void)color;
    ___tracy_emit_message(text, size, depth);
}

FG_TRACY_ENTRY_ void ___tracy_emit_logStringL(int8_t severity, int32_t color, int32_t depth,
                                              const char *text)
{
    (void)severity, (void)color, (void)depth;
    fg_log(text);
}

FG_TRACY_ENTRY_ void ___tracy_set_thread_name(const char *name)
{
    fg_thread_without_number_(name);
}

FG_TRACY_ENTRY_ void ___tracy_fiber_enter(const char *fiber)
{
    fg_switch(fiber);
}

FG_TRACY_ENTRY_ void ___tracy_fiber_leave(void)
{
    fg_switch(NULL);
}

/* Whether the probe is recording, since it makes names only then. */
FG_TRACY_ENTRY_ int32_t ___tracy_connected(void)
{
    static const struct fg_name *volatile known;
    return fg_intern_at(&known, "", NULL, 0) != NULL;
}

FG_TRACY_ENTRY_ int32_t ___tracy_profiler_started(void)
{
    return 1;
}

FG_TRACY_ENTRY_ void ___tracy_startup_profiler(void)
{
}

FG_TRACY_ENTRY_ void ___tracy_shutdown_profiler(void)
{
}

#include "../tracy_unused.h"

/* ---- Macros. Like Tracy's, most bring their own semicolon. ---------------------------------- */

/* Declares where a zone's name is kept, and gives that name. */
#define FG_TRACY_KNOWN_(zone)                                                                      \
    static const struct fg_name *volatile FG_JOIN_(fg_known_, FG_JOIN_(zone, __LINE__))
#define FG_TRACY_NAME_(zone, name)                                                                 \
    fg_tracy_name_(&FG_JOIN_(fg_known_, FG_JOIN_(zone, __LINE__)), name, TracyFunction,            \
                   FG_TRACY_SIGNATURE_, TracyFile, TracyLine)

#define TracyCZoneN(zone, name, active)                                                            \
    FG_TRACY_(FG_TRACY_KNOWN_(zone);                                                               \
              TracyCZoneCtx zone = fg_tracy_begin_(FG_TRACY_NAME_(zone, name), active);)
#define TracyCZone(zone, active) TracyCZoneN(zone, NULL, active)
#define TracyCZoneC(zone, color, active) TracyCZoneN(zone, NULL, (FG_SKIP_(color), active))
#define TracyCZoneNC(zone, name, color, active) TracyCZoneN(zone, name, (FG_SKIP_(color), active))
#define TracyCZoneS(zone, depth, active) TracyCZone(zone, active)
#define TracyCZoneNS(zone, name, depth, active) TracyCZoneN(zone, name, active)
#define TracyCZoneCS(zone, color, depth, active) TracyCZoneC(zone, color, active)
#define TracyCZoneNCS(zone, name, color, depth, active) TracyCZoneNC(zone, name, color, active)
#define TracyCZoneEnd(zone) FG_TRACY_(___tracy_emit_zone_end(zone);)
#define TracyCZoneName(zone, text, size) FG_TRACY_(___tracy_emit_zone_name(zone, text, size);)
#define TracyCZoneNameF(zone, ...) FG_TRACY_(___tracy_emit_zone_name_fmt(zone, __VA_ARGS__);)

#define TracyCFrameMark FG_TRACY_(fg_frame_named(NULL);)
#define TracyCFrameMarkNamed(name) FG_TRACY_(fg_frame_named(name);)
#define TracyCFrameMarkEnd(name) FG_TRACY_(fg_frame_named(name);)

#define TracyCPlot(name, value) FG_TRACY_(fg_gauge(name, (double)(value));)
#define TracyCPlotF(name, value) TracyCPlot(name, value)
#define TracyCPlotI(name, value) TracyCPlot(name, value)

/* These have a semicolon, as they had until version 0.13. */
#define TracyCMessage(text, size) FG_TRACY_(___tracy_emit_message(text, size, 0);)
#define TracyCMessageC(text, size, color) TracyCMessage((FG_SKIP_(color), text), size)
#define TracyCMessageS(text, size, depth) TracyCMessage(text, size)
#define TracyCMessageCS(text, size, color, depth) TracyCMessageC(text, size, color)
#define TracyCMessageL(text) FG_TRACY_(fg_log(text);)
#define TracyCMessageLC(text, color) TracyCMessageL((FG_SKIP_(color), text))
#define TracyCMessageLS(text, depth) TracyCMessageL(text)
#define TracyCMessageLCS(text, color, depth) TracyCMessageLC(text, color)

#define TracyCSetThreadName(name) FG_TRACY_(___tracy_set_thread_name(name);)
#define TracyCFiberEnter(fiber) FG_TRACY_(fg_switch(fiber);)
#define TracyCFiberLeave FG_TRACY_(fg_switch(NULL);)
#define TracyCIsConnected (FG_TRACY_ON_ && ___tracy_connected())
#define TracyCIsStarted FG_TRACY_ON_

/* The rest does nothing. */
#define TracyCBeginSamplingProfiling() 0
#define TracyCEndSamplingProfiling()
#define TracyCLockAnnounce(lock) FG_TRACY_((lock) = NULL;)
#define TracyCSharedLockAnnounce(lock) FG_TRACY_((lock) = NULL;)
#define TracyCLockBeforeLock(lock) FG_TRACY_(___tracy_before_lock_lockable_ctx(lock);)
#define TracyCSharedLockBeforeLock(lock) FG_TRACY_(___tracy_before_lock_lockable_ctx(lock);)
#define TracyCSharedLockBeforeSharedLock(lock) FG_TRACY_(___tracy_before_lock_lockable_ctx(lock);)
#define TracyCZoneText(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCZoneTextF(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCZoneColor(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCZoneValue(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCFrameMarkStart(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCFrameImage(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCPlotConfig(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCAppInfo(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCLockTerminate(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCLockAfterLock(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCLockAfterUnlock(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCLockAfterTryLock(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCLockMark(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCLockCustomName(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCSharedLockTerminate(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCSharedLockAfterLock(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCSharedLockAfterUnlock(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCSharedLockAfterTryLock(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCSharedLockAfterSharedLock(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCSharedLockAfterSharedUnlock(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCSharedLockAfterTrySharedLock(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCSharedLockMark(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCSharedLockCustomName(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCMemoryDiscard(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCSecureMemoryDiscard(...) FG_TRACY_SKIP_(__VA_ARGS__);
#define TracyCAllocS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyCAllocNS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyCFreeS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyCFreeNS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyCSecureAllocS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyCSecureAllocNS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyCSecureFreeS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyCSecureFreeNS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyCMemoryDiscardS(...) FG_TRACY_SKIP_(__VA_ARGS__)
#define TracyCSecureMemoryDiscardS(...) FG_TRACY_SKIP_(__VA_ARGS__)

/* Some versions give these a semicolon and some do not. Only an empty macro suits both. */
#define TracyCAlloc(...)
#define TracyCAllocN(...)
#define TracyCFree(...)
#define TracyCFreeN(...)
#define TracyCSecureAlloc(...)
#define TracyCSecureAllocN(...)
#define TracyCSecureFree(...)
#define TracyCSecureFreeN(...)

#endif
