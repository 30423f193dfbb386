/* The documents that the dashboard draws runs from, for the collector and for the HTML report
 * alike. docs/openapi.yaml describes them. Runs count from 1 and frames from 0. Each document is
 * the caller's to release, and is made with one block unpacked at a time. */
#ifndef CORE_VIEW_VIEW_H
#define CORE_VIEW_VIEW_H

#include "core/comparison/comparison.h"

/* A curve is made of as many of the first runs as have this many frames together. */
#define VIEW_MAX_CURVE_FRAMES 5000000

/* How much a document may hold. What matters least is left out, and counted. */
struct view_limits {
    size_t points;   /* of a curve */
    size_t blocks;   /* the longest are kept, besides the time outside any */
    size_t spans;    /* likewise */
    size_t counters; /* the first by name */
};

/* Frame times through the runs, their distribution and their hitches. Outlines will do. `first` is
 * the number of runs[0]. */
json_t *view_curve(const struct run *runs, size_t run_count, size_t first, size_t warmup,
                   size_t max_points);

/* What outlives a run's raw data. `run` may be the outline of the summary's run `number`. */
json_t *view_overview(const struct run *run, const struct summary *summary, size_t number,
                      bool expired, const struct view_limits *limits);

/* Counters and log messages through the run. */
json_t *view_activity(const struct run *run, const struct view_limits *limits);

/* An array with a document for each of the frames, which must exist. Several cost little more than
 * one. */
json_t *view_frames(const struct run *run, size_t warmup, const size_t *frames, size_t count,
                    const struct view_limits *limits);

/* What a file can hold of one side of a result: { curve, run, overview, activity, frames }. The
 * last three are of the run numbered `run`. JSON null if there are no runs, or if one ends within
 * the result's warmup. */
json_t *view_excerpt(const struct run *runs, size_t run_count, const struct comparison *comparison);

#endif
