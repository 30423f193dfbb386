/* Which of a run's frames count. */
#ifndef CORE_RUN_RANGE_H
#define CORE_RUN_RANGE_H

#include "core/run/turns.h"

#define WARMUP_AUTO SIZE_MAX

/* Its frames count from the section's first. */
struct section_range {
    const char *name;
    size_t warmup, end;
};

struct frame_range {
    size_t warmup, end; /* `end` may lie beyond a run's */
    size_t refill;      /* the frames at the start of a turn that are left out */
    size_t cooldown;    /* those at the end of a run, or of each section */

    /* With any, only their frames count, and `warmup` is the first one's. */
    struct section_range *sections;
    size_t section_count;
};

/* For runs of one program. `warmup` is a number of frames or WARMUP_AUTO. */
struct frame_range frame_range_choose(struct arena *arena, const struct run *runs, size_t count,
                                      size_t warmup, size_t cooldown);

/* Whether a given warmup leaves one of these runs of a section no frames. The section's warmup is
 * then found as if none were given, since one number has to serve sections of any length. */
bool section_is_within_warmup(const struct run *parts, size_t count, size_t warmup,
                              size_t cooldown);

/* The one cut that suits all these runs of a program. */
size_t summary_detect_warmup(const struct run *runs, size_t run_count);

/* Whether the range has an end of its own, or a section has; and the same range without them. */
bool frame_range_is_cut(struct frame_range range);
struct frame_range frame_range_whole(struct arena *arena, struct frame_range range);

/* Frames of one run: the warmup from `first`, and those that are measured up to `end`. The warmup
 * is without a frame that holds a loading. */
struct stretch {
    size_t first, measured, end;
};

/* One for each of the range's sections, or one in all. A section that the run lacks is empty. */
struct stretch *run_stretches(struct arena *arena, const struct run *run, struct frame_range range,
                              size_t *count);

/* For a range without sections. */
size_t run_range_end(const struct run *run, struct frame_range range);

enum frame_use {
    FRAME_UNUSED,
    FRAME_WARMUP,
    FRAME_MEASURED, /* at the end of a turn too */
};

/* An enum frame_use for each frame. */
uint8_t *run_frame_uses(struct arena *arena, const struct run *run, struct frame_range range);
size_t run_measured_frames(const struct run *run, struct frame_range range);

/* The time of each frame in ms, and NaN for those that do not count. If a stretch holds nothing but
 * ends of turns, they count. */
double *run_counted_ms(struct arena *arena, const struct run *run, struct frame_range range);

/* The frame times of a run in milliseconds, warmup included. */
double *run_frames_ms(struct arena *arena, const struct run *run);

#endif
