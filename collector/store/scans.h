/* The queue of history that is yet to be searched for findings, and what a scan reads. */
#ifndef COLLECTOR_STORE_SCANS_H
#define COLLECTOR_STORE_SCANS_H

#include "collector/store/history.h"

struct ids {
    int64_t *items;
    size_t count;
};

MUST_USE bool store_scan_request(struct store *store, int64_t track, int64_t submission,
                                 struct error *err);

/* Withdraws a track's findings and queues all its history. Zero stands for every track. */
MUST_USE bool store_scans_restart(struct store *store, int64_t track, struct error *err);

/* An array of the ids of the tracks that have something queued. */
MUST_USE bool store_scans_pending(struct store *store, json_t **shown, struct error *err);

struct scan {
    int64_t track;     /* 0 if none is due */
    struct ids queued; /* submissions */
    struct ids tail;   /* as store_scan_finish left it */
    size_t commits;    /* on the main branch, up to the end of the tail */
};

/* A track as its last scan left it, with at most `most` of each list. It locks nothing. */
MUST_USE bool store_scan_state(struct store *store, int64_t track, size_t most, struct scan *scan,
                               struct error *err);

/* Takes the track, of any project, that has waited longest, and fills in store->project. Other
 * collectors pass the track over until the transaction ends. */
MUST_USE bool store_scan_claim(struct store *store, struct scan *scan, struct error *err);

MUST_USE bool store_scan_finish(struct store *store, int64_t track, struct ids done,
                                struct line tail, size_t commits, struct error *err);

/* Lets the other tracks go first for a while. */
MUST_USE bool store_scan_postpone(struct store *store, int64_t track, struct error *err);

/* The tail and the queue as measurements. It adds a bounded part of what surrounds them to
 * `ancestry`. */
MUST_USE bool store_scan_surroundings(struct store *store, const struct scan *scan,
                                      struct measurements *measurements, struct ancestry *ancestry,
                                      struct error *err);

struct series_reading {
    int64_t series, submission;
    double value;
};

/* Self times of blocks and means of counters along the line, in no order. The database's reply is
 * not kept, so memory is bounded by `arena` alone. */
MUST_USE bool store_series_readings(struct store *store, struct arena *arena, int64_t track,
                                    struct line line, struct ids series,
                                    struct series_reading **readings, size_t *count,
                                    struct error *err);

/* The keys of `waits` become the ids of the submission's wait blocks. */
MUST_USE bool store_wait_blocks(struct store *store, int64_t submission, struct table *waits,
                                struct error *err);

#endif
