/* The shape of a series of frame times: where it warms up, and where it hitches. */
#ifndef CORE_STATS_FRAMES_H
#define CORE_STATS_FRAMES_H

#include "core/base/base.h"

/* A hitch takes more than this many times as long as the frames around it. */
#define HITCH_FACTOR 2.0

/* A frame's time over the median of the frames on either side; 1 if those took no time. */
double frames_excess(const double *times, size_t count, size_t frame);

/* How many leading frames are warmup: never more than a third. */
size_t frames_warmup(const double *times, size_t count);

#endif
