/* Shows a run in the dashboard while it lasts. The runner reads the probe's file and sends what is
 * new to the collector, so the probe opens no socket. */
#ifndef RUNNER_LIVE_LIVE_H
#define RUNNER_LIVE_LIVE_H

#include "runner/client/collector.h"
#include "runner/live/tail.h"

#define LIVE_INTERVAL_S 0.2

struct live {
    struct collector collector;
    const char *route, *command, *link;
    size_t runs;
    json_t *snapshot; /* the latest, which is sent again to show that we are alive */
    double sent_at;
    double quiet_until; /* after a failure */
};

/* Fails unless the collector takes it. */
MUST_USE bool live_open(struct arena *arena, struct live *live, const char *command, size_t runs,
                        struct error *err);

/* Sends what is new. A failure is a warning, and never spoils the run. */
void live_update(struct live *live, struct tail *tail, size_t run);

/* Says how the runs ended. It does nothing unless live_open succeeded. */
void live_close(struct live *live, bool finished);

#endif
