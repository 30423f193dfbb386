/* Follows a raw stream while the probe is still writing it, and keeps only its recent past. It
 * stops at damage, which is reported when the run has ended and is read whole. */
#ifndef RUNNER_LIVE_TAIL_H
#define RUNNER_LIVE_TAIL_H

#include <jansson.h>

struct tail;

/* The file need not exist yet. `path` must outlast the tail. */
struct tail *tail_new(const char *path);
void tail_free(struct tail *tail);

/* Reads on, and gives { "frames", "ms", "blocks", "frame" } as docs/openapi.yaml describes them.
 * NULL if no frame has ended since the last time. */
json_t *tail_snapshot(struct tail *tail);

#endif
