/* Which handler a request reaches, and who may reach it. */
#ifndef COLLECTOR_HTTP_ROUTE_H
#define COLLECTOR_HTTP_ROUTE_H

#include "collector/http/request.h"

/* Writers have connections of their own, so that uploads cannot starve the dashboard; and so do
 * archived files, which would starve other uploads. */
enum database_use {
    DATABASE_READ,
    DATABASE_WRITE,
    DATABASE_ARCHIVE,
    DATABASE_NONE, /* nor is the caller identified */
};

struct route {
    const char *method; /* NULL ends a table */
    const char *path;   /* a segment may be :project, :id, :number or :frame, and the last * */
    bool (*handle)(struct request *request, struct error *err);
    enum scope scope; /* needed on the :project */
    enum database_use database;
    uint64_t max_body_bytes; /* 0 if it takes no body */
    bool creates_project;    /* the collector's admin may name one that does not exist */
    bool never_public;       /* needs a token even in a public project */
    bool for_debuggers;      /* the token may come as the password of Basic authentication */
    bool badge;              /* a private project may open it to everyone */
};

/* Fills in what the path names. On NULL, `allowed` lists the methods that the path does have, or
 * is NULL if there is no such path. */
const struct route *route_find(const struct route *routes, struct request *request,
                               const char **allowed);

/* Identifies the caller, finds the project and holds them against the route. */
MUST_USE bool route_admit(const struct route *route, struct request *request, struct error *err);

#endif
