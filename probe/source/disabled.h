/* The probe, compiled out. */
#ifndef PROBE_SOURCE_DISABLED_H
#define PROBE_SOURCE_DISABLED_H

/* clang-format off */
static inline bool fg_start(const fg_options *options) { (void)options; return false; }
static inline void fg_stop(void) { }
static inline double fg_peak_memory(void) { return 0; }
static inline void fg_begin(const char *name) { (void)name; }
static inline void fg_end(void) { }
static inline void fg_frame(void) { }
static inline void fg_section(const char *name) { (void)name; }
static inline void fg_loading(const char *name) { (void)name; }
static inline void fg_counter(const char *name, double value) { (void)name, (void)value; }
static inline void fg_log(const char *text) { (void)text; }
static inline void fg_thread(const char *role) { (void)role; }
static inline void fg_checksum(const void *data, size_t size) { (void)data, (void)size; }
static inline void fg_gauge(const char *name, double value) { (void)name, (void)value; }
static inline void fg_frame_named(const char *name) { (void)name; }
static inline const fg_name *fg_intern_at(const fg_name *volatile *known, const char *text, const char *file, int line)
{ (void)known, (void)text, (void)file, (void)line; return NULL; }
static inline void fg_switch(const char *fiber) { (void)fiber; }
static inline const fg_name *fg_intern(const char *text) { (void)text; return NULL; }
static inline size_t fg_push(const fg_name *name) { (void)name; return 0; }
static inline void fg_unwind(size_t depth) { (void)depth; }
static inline fg_context *fg_context_new(void) { return NULL; }
static inline void fg_resume(fg_context *context) { (void)context; }
static inline void fg_suspend(fg_context *context) { (void)context; }
static inline void fg_context_free(fg_context *context) { (void)context; }
static inline fg_moment fg_now(void) { fg_moment none = { 0, 0 }; return none; }
static inline void fg_gpu_submit(fg_moment issued, const fg_gpu_block *blocks, size_t count)
{ (void)issued, (void)blocks, (void)count; }
static inline void fg_gpu_label_begin_(int api, const void *where, const char *name)
{ (void)api, (void)where, (void)name; }
static inline void fg_gpu_label_end_(int api, const void *where) { (void)api, (void)where; }
static inline bool fg_in_lockstep(void) { return false; }
/* clang-format on */

/* Counts as a use of the argument, but never evaluates it. */
#define FG_IGNORE_(argument) (0 ? (void)(argument) : (void)0)

#define FG_BEGIN(name) FG_IGNORE_(name)
#define FG_BEGIN_WAIT(name) FG_IGNORE_(name)
#define FG_END() ((void)0)
#define FG_SCOPE(name) FG_IGNORE_(name)
#define FG_FRAME() ((void)0)
#define FG_SECTION(name) FG_IGNORE_(name)
#define FG_LOADING(name) FG_IGNORE_(name)
#define FG_COUNTER(name, value) FG_IGNORE_(((void)(name), (value)))
#define FG_LOG(text) FG_IGNORE_(text)
#define FG_THREAD(role) FG_IGNORE_(role)
#define FG_CHECKSUM(data, size) FG_IGNORE_(((void)(data), (size)))

#endif
