/* A track's line of commits, and all of its series at a few of them. */
#ifndef COLLECTOR_STORE_LINES_H
#define COLLECTOR_STORE_LINES_H

#include "collector/store/history.h"

/* Loads the project's ancestry on the way. ERR_NOT_FOUND if there is no such track. */
MUST_USE bool store_track_line(struct store *store, int64_t track, const char *branch,
                               struct ancestry *ancestry, struct line *line, struct error *err);

/* Text that changes whenever a line of the track may have. */
MUST_USE bool store_track_stamp(struct store *store, int64_t track, const char **stamp,
                                struct error *err);

/* Whether the earlier submission has a block or counter, under any name, that the later lacks. */
MUST_USE bool store_series_lost(struct store *store, int64_t earlier, int64_t later, bool *lost,
                                struct error *err);

/* One block's time, or one counter's mean, at one point of a line. */
struct line_reading {
    int64_t series;
    size_t point;
    double value;
};

/* Every reading of every point, so the line should be short. */
MUST_USE bool store_line_readings(struct store *store, struct line line, bool self_time,
                                  struct line_reading **readings, size_t *count, struct error *err);

#endif
