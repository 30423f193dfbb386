/* Serves a table of routes, with a thread for each connection. */
#ifndef COLLECTOR_HTTP_SERVER_H
#define COLLECTOR_HTTP_SERVER_H

#include "collector/http/route.h"

struct server;

/* PEM text. Both are NULL for plain HTTP. */
struct tls {
    const char *certificate, *key;
};

/* `socket` is listening, and stays the caller's. The texts must outlast the server. */
MUST_USE struct server *server_start(int socket, struct tls tls, const struct route *routes,
                                     const char *database, struct error *err);

/* Takes no more requests, gives those under way a while to finish, and frees the server. */
void server_stop(struct server *server);

#endif
