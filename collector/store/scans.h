/* The queue of history that is yet to be searched for findings. */
#ifndef COLLECTOR_STORE_SCANS_H
#define COLLECTOR_STORE_SCANS_H

#include "collector/store/history.h"

MUST_USE bool store_scan_request(struct store *store, int64_t track, struct ids submissions,
                                 struct error *err);

/* Withdraws a track's findings and queues all its history. Zero stands for every track. */
MUST_USE bool store_scans_restart(struct store *store, int64_t track, struct error *err);

/* An array of the ids of the tracks that have something queued. */
MUST_USE bool store_scans_pending(struct store *store, json_t **shown, struct error *err);

struct scan {
    int64_t track;     /* 0 if none is due */
    struct ids queued; /* submissions */
    struct ids places; /* of each on the main line; -1 if it is not there */
};

/* Takes the track, of any project, that has waited longest, and fills in store->project. Other
 * collectors pass the track over until the transaction ends. */
MUST_USE bool store_scan_claim(struct store *store, struct scan *scan, struct error *err);

MUST_USE bool store_scan_finish(struct store *store, int64_t track, struct ids done,
                                struct error *err);

/* Lets the other tracks go first for a while. */
MUST_USE bool store_scan_postpone(struct store *store, int64_t track, struct error *err);

#endif
