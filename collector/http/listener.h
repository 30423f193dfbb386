#ifndef COLLECTOR_HTTP_LISTENER_H
#define COLLECTOR_HTTP_LISTENER_H

#include "core/base/arena.h"
#include "core/base/error.h"

struct listener {
    int socket;
    const char *address; /* HOST:PORT, with the port that was really taken */
};

/* `address` is HOST:PORT or [IPV6]:PORT. Without a host it is loopback; port 0 is any free one. */
MUST_USE bool listener_open(struct arena *arena, const char *address, struct listener *listener,
                            struct error *err);

#endif
