/* Tracy's C entry points as symbols, for bindings in other languages and for programs that keep
 * Tracy's own TracyC.h. It is C, and goes beside framegate.c. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the names are Tracy's */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#endif

#if defined(_WIN32) && defined(FRAMEGATE_EXPORT)
#define FG_TRACY_ENTRY_ __declspec(dllexport)
#else
#define FG_TRACY_ENTRY_
#endif
#include "tracy/TracyC.h"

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

/* These do nothing, and give zero to a caller that expects a result. Their parameters vary between
 * versions, which does not matter, since in C it is the caller that removes them from the stack. */
#define NOTHING(name)                                                                              \
    FG_TRACY_ENTRY_ int64_t ___tracy_##name(void)                                                  \
    {                                                                                              \
        return 0;                                                                                  \
    }

NOTHING(emit_zone_text)
NOTHING(emit_zone_text_fmt)
NOTHING(emit_zone_color)
NOTHING(emit_zone_value)
NOTHING(emit_frame_mark_start)
NOTHING(emit_frame_image)
NOTHING(emit_plot_config)
NOTHING(emit_message_appinfo)
NOTHING(emit_memory_discard)
NOTHING(emit_memory_discard_callstack)
NOTHING(emit_memory_alloc)
NOTHING(emit_memory_alloc_named)
NOTHING(emit_memory_alloc_callstack)
NOTHING(emit_memory_alloc_callstack_named)
NOTHING(emit_memory_free)
NOTHING(emit_memory_free_named)
NOTHING(emit_memory_free_callstack)
NOTHING(emit_memory_free_callstack_named)
NOTHING(emit_gpu_zone_begin)
NOTHING(emit_gpu_zone_begin_callstack)
NOTHING(emit_gpu_zone_begin_alloc)
NOTHING(emit_gpu_zone_begin_alloc_callstack)
NOTHING(emit_gpu_zone_end)
NOTHING(emit_gpu_time)
NOTHING(emit_gpu_new_context)
NOTHING(emit_gpu_context_name)
NOTHING(emit_gpu_calibration)
NOTHING(emit_gpu_time_sync)
NOTHING(emit_gpu_zone_begin_serial)
NOTHING(emit_gpu_zone_begin_callstack_serial)
NOTHING(emit_gpu_zone_begin_alloc_serial)
NOTHING(emit_gpu_zone_begin_alloc_callstack_serial)
NOTHING(emit_gpu_zone_end_serial)
NOTHING(emit_gpu_time_serial)
NOTHING(emit_gpu_new_context_serial)
NOTHING(emit_gpu_context_name_serial)
NOTHING(emit_gpu_calibration_serial)
NOTHING(emit_gpu_time_sync_serial)
NOTHING(announce_lockable_ctx)
NOTHING(terminate_lockable_ctx)
NOTHING(before_lock_lockable_ctx)
NOTHING(after_lock_lockable_ctx)
NOTHING(after_unlock_lockable_ctx)
NOTHING(after_try_lock_lockable_ctx)
NOTHING(mark_lockable_ctx)
NOTHING(custom_name_lockable_ctx)
NOTHING(announce_shared_lockable_ctx)
NOTHING(terminate_shared_lockable_ctx)
NOTHING(before_lock_shared_lockable_ctx)
NOTHING(after_lock_shared_lockable_ctx)
NOTHING(after_unlock_shared_lockable_ctx)
NOTHING(after_try_lock_shared_lockable_ctx)
NOTHING(mark_shared_lockable_ctx)
NOTHING(custom_name_shared_lockable_ctx)
NOTHING(before_lock_shared_shared_lockable_ctx)
NOTHING(after_lock_shared_shared_lockable_ctx)
NOTHING(after_unlock_shared_shared_lockable_ctx)
NOTHING(after_try_lock_shared_shared_lockable_ctx)
NOTHING(begin_sampling_profiler)
NOTHING(end_sampling_profiler)
NOTHING(begin_sampling_profiling)
NOTHING(end_sampling_profiling)
NOTHING(get_time)
/* NOLINTEND(bugprone-reserved-identifier) */
