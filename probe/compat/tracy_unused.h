/* The part of tracy/TracyC.h with the entry points that do nothing. Their parameters after the
 * first vary between versions. Those that have a result give zero. */
#ifndef FRAMEGATE_TRACY_UNUSED_H
#define FRAMEGATE_TRACY_UNUSED_H
#ifdef __GNUC__
#pragma GCC system_header
#endif

/* clang-format off */
struct ___tracy_gpu_time_data { int64_t gpuTime; uint16_t queryId; uint8_t context; };
struct ___tracy_gpu_time_sync_data { int64_t gpuTime; uint8_t context; };
struct ___tracy_gpu_calibration_data { int64_t gpuTime, cpuDelta; uint8_t context; };
struct ___tracy_gpu_new_context_data { int64_t gpuTime; float period; uint8_t context, flags, type; };
struct ___tracy_gpu_context_name_data { uint8_t context; const char *name; uint16_t len; };
struct ___tracy_gpu_zone_begin_data { uint64_t srcloc; uint16_t queryId; uint8_t context; };
struct ___tracy_gpu_zone_begin_callstack_data { uint64_t srcloc; int32_t depth; uint16_t queryId; uint8_t context; };
struct ___tracy_gpu_zone_end_data { uint16_t queryId; uint8_t context; };

#define FG_TRACY_NOTHING_(name, type) \
    FG_TRACY_ENTRY_ void ___tracy_##name(type first, ...) { (void)first; }
#define FG_TRACY_ZERO_(result, name, type) \
    FG_TRACY_ENTRY_ result ___tracy_##name(type first) { (void)first; return 0; }

FG_TRACY_ENTRY_ int ___tracy_begin_sampling_profiler(void) { return 0; }
FG_TRACY_ENTRY_ void ___tracy_end_sampling_profiler(void) { }
FG_TRACY_ENTRY_ int ___tracy_begin_sampling_profiling(void) { return 0; }
FG_TRACY_ENTRY_ void ___tracy_end_sampling_profiling(void) { }
FG_TRACY_ENTRY_ int64_t ___tracy_get_time(void) { return 0; }
/* clang-format on */

FG_TRACY_NOTHING_(emit_zone_text, TracyCZoneCtx)
FG_TRACY_NOTHING_(emit_zone_text_fmt, TracyCZoneCtx)
FG_TRACY_NOTHING_(emit_zone_color, TracyCZoneCtx)
FG_TRACY_NOTHING_(emit_zone_value, TracyCZoneCtx)
FG_TRACY_NOTHING_(emit_frame_mark_start, const void *)
FG_TRACY_NOTHING_(emit_frame_image, const void *)
FG_TRACY_NOTHING_(emit_plot_config, const void *)
FG_TRACY_NOTHING_(emit_message_appinfo, const void *)
FG_TRACY_NOTHING_(emit_memory_discard, const void *)
FG_TRACY_NOTHING_(emit_memory_discard_callstack, const void *)
FG_TRACY_NOTHING_(emit_memory_alloc, const void *)
FG_TRACY_NOTHING_(emit_memory_alloc_named, const void *)
FG_TRACY_NOTHING_(emit_memory_alloc_callstack, const void *)
FG_TRACY_NOTHING_(emit_memory_alloc_callstack_named, const void *)
FG_TRACY_NOTHING_(emit_memory_free, const void *)
FG_TRACY_NOTHING_(emit_memory_free_named, const void *)
FG_TRACY_NOTHING_(emit_memory_free_callstack, const void *)
FG_TRACY_NOTHING_(emit_memory_free_callstack_named, const void *)
FG_TRACY_NOTHING_(emit_gpu_zone_begin, struct ___tracy_gpu_zone_begin_data)
FG_TRACY_NOTHING_(emit_gpu_zone_begin_callstack, struct ___tracy_gpu_zone_begin_callstack_data)
FG_TRACY_NOTHING_(emit_gpu_zone_begin_alloc, struct ___tracy_gpu_zone_begin_data)
FG_TRACY_NOTHING_(emit_gpu_zone_begin_alloc_callstack,
                  struct ___tracy_gpu_zone_begin_callstack_data)
FG_TRACY_NOTHING_(emit_gpu_zone_end, struct ___tracy_gpu_zone_end_data)
FG_TRACY_NOTHING_(emit_gpu_time, struct ___tracy_gpu_time_data)
FG_TRACY_NOTHING_(emit_gpu_new_context, struct ___tracy_gpu_new_context_data)
FG_TRACY_NOTHING_(emit_gpu_context_name, struct ___tracy_gpu_context_name_data)
FG_TRACY_NOTHING_(emit_gpu_calibration, struct ___tracy_gpu_calibration_data)
FG_TRACY_NOTHING_(emit_gpu_time_sync, struct ___tracy_gpu_time_sync_data)
FG_TRACY_NOTHING_(emit_gpu_zone_begin_serial, struct ___tracy_gpu_zone_begin_data)
FG_TRACY_NOTHING_(emit_gpu_zone_begin_callstack_serial,
                  struct ___tracy_gpu_zone_begin_callstack_data)
FG_TRACY_NOTHING_(emit_gpu_zone_begin_alloc_serial, struct ___tracy_gpu_zone_begin_data)
FG_TRACY_NOTHING_(emit_gpu_zone_begin_alloc_callstack_serial,
                  struct ___tracy_gpu_zone_begin_callstack_data)
FG_TRACY_NOTHING_(emit_gpu_zone_end_serial, struct ___tracy_gpu_zone_end_data)
FG_TRACY_NOTHING_(emit_gpu_time_serial, struct ___tracy_gpu_time_data)
FG_TRACY_NOTHING_(emit_gpu_new_context_serial, struct ___tracy_gpu_new_context_data)
FG_TRACY_NOTHING_(emit_gpu_context_name_serial, struct ___tracy_gpu_context_name_data)
FG_TRACY_NOTHING_(emit_gpu_calibration_serial, struct ___tracy_gpu_calibration_data)
FG_TRACY_NOTHING_(emit_gpu_time_sync_serial, struct ___tracy_gpu_time_sync_data)
FG_TRACY_ZERO_(TracyCLockCtx, announce_lockable_ctx, const void *)
FG_TRACY_NOTHING_(terminate_lockable_ctx, const void *)
FG_TRACY_ZERO_(int32_t, before_lock_lockable_ctx, const void *)
FG_TRACY_NOTHING_(after_lock_lockable_ctx, const void *)
FG_TRACY_NOTHING_(after_unlock_lockable_ctx, const void *)
FG_TRACY_NOTHING_(after_try_lock_lockable_ctx, const void *)
FG_TRACY_NOTHING_(mark_lockable_ctx, const void *)
FG_TRACY_NOTHING_(custom_name_lockable_ctx, const void *)
FG_TRACY_ZERO_(TracyCSharedLockCtx, announce_shared_lockable_ctx, const void *)
FG_TRACY_NOTHING_(terminate_shared_lockable_ctx, const void *)
FG_TRACY_ZERO_(int32_t, before_lock_shared_lockable_ctx, const void *)
FG_TRACY_NOTHING_(after_lock_shared_lockable_ctx, const void *)
FG_TRACY_NOTHING_(after_unlock_shared_lockable_ctx, const void *)
FG_TRACY_NOTHING_(after_try_lock_shared_lockable_ctx, const void *)
FG_TRACY_NOTHING_(mark_shared_lockable_ctx, const void *)
FG_TRACY_NOTHING_(custom_name_shared_lockable_ctx, const void *)
FG_TRACY_ZERO_(int32_t, before_lock_shared_shared_lockable_ctx, const void *)
FG_TRACY_NOTHING_(after_lock_shared_shared_lockable_ctx, const void *)
FG_TRACY_NOTHING_(after_unlock_shared_shared_lockable_ctx, const void *)
FG_TRACY_NOTHING_(after_try_lock_shared_shared_lockable_ctx, const void *)

#endif
