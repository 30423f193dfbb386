/* What the stand-ins for other profilers' headers share. Everything here may change.
 *
 * They go into programs that were not written for framegate.h, and may be forced in before a file's
 * first line. So the probe's functions are declared again here, without <stdbool.h>, whose names an
 * old program may define itself, and without libc's headers, which must follow _GNU_SOURCE.
 */
#ifndef FRAMEGATE_CALLS_H
#define FRAMEGATE_CALLS_H

#include <stddef.h>

#if defined(FRAMEGATE_DISABLE) || defined(FRAMEGATE_IMPORT) || defined(FRAMEGATE_EXPORT)
#include "../framegate.h"
#elif !defined(FRAMEGATE_H)
#ifdef __cplusplus
extern "C" {
#endif
struct fg_name;
const struct fg_name *fg_intern_at(const struct fg_name *volatile *known, const char *text,
                                   const char *file, int line);
size_t fg_push(const struct fg_name *name);
void fg_unwind(size_t depth);
void fg_begin(const char *name);
void fg_end(void);
void fg_frame_named(const char *name);
void fg_counter(const char *name, double value);
void fg_gauge(const char *name, double value);
void fg_log(const char *text);
void fg_thread(const char *role);
void fg_switch(const char *fiber);
void fg_gpu_label_begin_(int api, const void *where, const char *name);
void fg_gpu_label_end_(int api, const void *where);
#ifdef __cplusplus
}
#endif
#endif

/* For those last two. */
enum {
    FG_GL_ = 1,
    FG_VULKAN_,
    FG_CUDA_
};

#define FG_JOIN_(first, second) FG_JOIN_EXPANDED_(first, second)
#define FG_JOIN_EXPANDED_(first, second) first##second

/* Counts as a use of the arguments, but never evaluates them. */
#define FG_SKIP_(...) ((void)(0 && fg_skip_(0, __VA_ARGS__)))
#ifdef __cplusplus
extern "C++" {
template <class... Arguments> inline int fg_skip_(const Arguments &...)
{
    return 0;
}
}
#else
static inline int fg_skip_(int zero, ...)
{
    return zero;
}
#endif

enum {
    FG_TEXT_ROOM_ = 4098 /* more than the probe keeps, so that it is the probe that cuts a text */
};

/* A text that comes with its size, as a string in `room`. */
static inline const char *fg_string_(char room[FG_TEXT_ROOM_], const char *text, size_t size)
{
    size_t i = 0;
    for (; text && i < size && i + 1 < FG_TEXT_ROOM_; i++)
        room[i] = text[i];
    room[i] = '\0';
    return room;
}

/* "Worker 3" becomes "Worker". Threads of one name are summed, so it then does not matter which
 * worker took a job. */
static inline void fg_thread_without_number_(const char *name)
{
    char room[FG_TEXT_ROOM_];
    size_t size = 0;
    while (name && name[size])
        size++;
    size_t kept = size;
    while (kept > 0 && name[kept - 1] >= '0' && name[kept - 1] <= '9')
        kept--;
    while (kept > 0 && kept < size &&
           (name[kept - 1] == ' ' || name[kept - 1] == '_' || name[kept - 1] == '-' ||
            name[kept - 1] == '#'))
        kept--;
    fg_thread(fg_string_(room, name, kept ? kept : size));
}

#endif
