/* libmicrohttpd calls us once for the headers, once for each piece of the body and once at its end.
 * The first call decides whether the request may go on, before its body has cost anything; the last
 * runs the handler. No database connection is held in between, however slowly the body comes. */
#include "collector/http/server.h"

#include "collector/base/disk.h"
#include "collector/base/log.h"
#include "collector/db/pool.h"
#include "collector/http/metrics.h"
#include "collector/process/data_folder.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#define MAX_CONNECTIONS 400 /* with a spool each, still under the usual 1,024 descriptors */
#define IDLE_SECONDS 60
#define READ_CONNECTIONS 8
#define READ_WAIT_SECONDS 10
#define WRITE_CONNECTIONS 4
#define WRITE_WAIT_SECONDS 30
#define ARCHIVE_CONNECTIONS 2
#define ARCHIVE_WAIT_SECONDS 300
#define DRAIN_MS 10000
#define DRAIN_POLL_MS 10

/* Large bodies wait their turn once this much has been promised to one pool of connections. One
 * always gets in. */
#define MAX_BYTES_IN_FLIGHT (UINT64_C(2) << 30)
#define SMALL_BODY_BYTES (UINT64_C(4) << 20)

struct server {
    struct MHD_Daemon *daemon;
    const struct route *routes;
    struct pool *pools[DATABASE_NONE];
    struct metrics *metrics;
    atomic_size_t active;
    _Atomic uint64_t bytes_in_flight[DATABASE_NONE];
    atomic_bool stopping;
};

struct exchange {
    struct request request;
    const struct route *route;
    uint64_t declared_bytes, reserved_bytes;
    struct spool body;
    struct timespec began;
};

static bool with_database(struct server *server, enum database_use use, struct exchange *exchange,
                          bool (*work)(struct exchange *, struct error *), struct error *err)
{
    if (use == DATABASE_NONE)
        return work(exchange, err);

    struct store *store = &exchange->request.store;
    store->db = pool_take(server->pools[use], err);
    if (!store->db)
        return false;
    bool ok = work(exchange, err);
    pool_give_back(server->pools[use], store->db);
    store->db = NULL;
    return ok;
}

static bool admit(struct exchange *exchange, struct error *err)
{
    return route_admit(exchange->route, &exchange->request, err);
}

static bool handle(struct exchange *exchange, struct error *err)
{
    return spool_map(&exchange->body, &exchange->request.body, err) &&
           exchange->route->handle(&exchange->request, err);
}

static bool reserve_bytes(struct server *server, struct exchange *exchange, struct error *err)
{
    uint64_t size = exchange->declared_bytes;
    if (size <= SMALL_BODY_BYTES)
        return true;
    _Atomic uint64_t *in_flight = &server->bytes_in_flight[exchange->route->database];
    uint64_t others = atomic_fetch_add(in_flight, size);
    if (others > 0 && others + size > MAX_BYTES_IN_FLIGHT) {
        *in_flight -= size;
        return fail(err, ERR_UNAVAILABLE, "%" PRIu64 " bytes of uploads are under way", others);
    }
    exchange->reserved_bytes = size;
    return true;
}

static bool may_proceed(struct server *server, struct exchange *exchange, struct error *err)
{
    const struct route *route = exchange->route;
    if (server->stopping)
        return fail(err, ERR_UNAVAILABLE, "the collector is stopping");
    if (exchange->declared_bytes > route->max_body_bytes)
        return fail(err, ERR_LIMIT, "the body has %" PRIu64 " bytes; this route takes %" PRIu64,
                    exchange->declared_bytes, route->max_body_bytes);
    if (route->database != DATABASE_NONE &&
        !with_database(server, DATABASE_READ, exchange, admit, err))
        return false;

    /* Settings, marks and deletions are small, and may use the reserve. */
    if (route->max_body_bytes > SMALL_BODY_BYTES)
        return disk_check_room(exchange->declared_bytes, err) &&
               spool_check_room(exchange->declared_bytes, err) &&
               reserve_bytes(server, exchange, err);
    if (route->database == DATABASE_WRITE)
        disk_tend_reserve();
    return true;
}

/* Prepares a reply if the headers are reason enough to refuse. */
static void screen(struct server *server, struct exchange *exchange)
{
    struct request *request = &exchange->request;
    struct error err;
    const char *allowed = NULL;
    exchange->route = route_find(server->routes, request, &allowed);

    if (!exchange->route && allowed) {
        error_set(&err, ERR_USAGE, "this path takes %s", allowed);
        reply_error(request, MHD_HTTP_METHOD_NOT_ALLOWED, &err);
        reply_header(request, "Allow", allowed);
    } else if (!exchange->route) {
        error_set(&err, ERR_NOT_FOUND, "there is nothing at %.200s", request->path);
        reply_error(request, 0, &err);
    } else if (request_header(request, "Transfer-Encoding")) {
        error_set(&err, ERR_INPUT, "send the body with Content-Length, not in chunks");
        reply_error(request, MHD_HTTP_LENGTH_REQUIRED, &err);
    } else if (!may_proceed(server, exchange, &err)) {
        reply_error(request, 0, &err);
    }
}

static struct exchange *begin(struct server *server, struct MHD_Connection *connection,
                              const char *method, const char *path)
{
    struct exchange *exchange = memory_resize(NULL, sizeof *exchange);
    *exchange = (struct exchange){ .request.connection = connection };
    clock_gettime(CLOCK_MONOTONIC, &exchange->began);
    server->active++;

    struct request *request = &exchange->request;
    request->store.arena = &request->arena;
    request->readers = server->pools[DATABASE_READ];
    request->metrics = server->metrics;
    request->method = arena_text(&request->arena, method);
    request->path = arena_text(&request->arena, path);
    const char *length = request_header(request, "Content-Length");
    exchange->declared_bytes = length ? strtoull(length, NULL, 10) : 0;
    screen(server, exchange);
    return exchange;
}

/* A reply before the body closes the connection, and a client that is still sending may never see
 * it. So a small body is read and dropped first, unless the client waits to be asked for it. */
static bool should_refuse_at_once(const struct exchange *exchange)
{
    const struct request *request = &exchange->request;
    return request->status &&
           (exchange->declared_bytes > SMALL_BODY_BYTES || request_header(request, "Expect") ||
            request_header(request, "Transfer-Encoding"));
}

static enum MHD_Result send_reply(const struct request *request)
{
    return MHD_queue_response(request->connection, request->status, request->response);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *piece, size_t *piece_size, void **state)
{
    (void)version;
    struct server *server = context;
    struct exchange *exchange = *state;
    if (!exchange) {
        *state = exchange = begin(server, connection, method, path);
        return should_refuse_at_once(exchange) ? send_reply(&exchange->request) : MHD_YES;
    }

    struct request *request = &exchange->request;
    struct error err;
    if (*piece_size > 0) {
        struct bytes bytes = { (const uint8_t *)piece, *piece_size };
        if (!request->status && !spool_append(&exchange->body, bytes, &err))
            reply_error(request, 0, &err);
        *piece_size = 0;
        return MHD_YES;
    }

    if (!request->status &&
        !with_database(server, exchange->route->database, exchange, handle, &err))
        reply_error(request, 0, &err);
    return send_reply(request);
}

/* Neither the query nor any header is logged, so no token can be. */
static void log_exchange(struct server *server, const struct exchange *exchange, bool completed)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double ms = (double)(now.tv_sec - exchange->began.tv_sec) * 1000 +
                (double)(now.tv_nsec - exchange->began.tv_nsec) / NS_PER_MS;
    const struct request *request = &exchange->request;
    metrics_count(server->metrics, exchange->route, request->status, exchange->body.size,
                  ms / 1000);
    log_line("%.20s %.300s %u %zu bytes %.1f ms%s", request->method, request->path, request->status,
             exchange->body.size, ms, completed ? "" : " (cut short)");
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why)
{
    (void)connection;
    struct server *server = context;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    log_exchange(server, exchange, why == MHD_REQUEST_TERMINATED_COMPLETED_OK);

    if (exchange->request.response)
        MHD_destroy_response(exchange->request.response);
    json_decref(exchange->request.document);
    arena_free(&exchange->request.arena);
    spool_close(&exchange->body);
    if (exchange->reserved_bytes)
        server->bytes_in_flight[exchange->route->database] -= exchange->reserved_bytes;
    server->active--;
    free(exchange);
    *state = NULL;
}

static void server_free(struct server *server)
{
    for (size_t i = 0; i < COUNT(server->pools); i++)
        pool_free(server->pools[i]);
    metrics_free(server->metrics);
    free(server);
}

struct server *server_start(int socket, struct tls tls, const struct route *routes,
                            const char *database, struct error *err)
{
    struct server *server = memory_resize(NULL, sizeof *server);
    *server = (struct server){ .routes = routes, .metrics = metrics_new(routes) };
    server->pools[DATABASE_READ] = pool_new(database, READ_CONNECTIONS, READ_WAIT_SECONDS);
    server->pools[DATABASE_WRITE] = pool_new(database, WRITE_CONNECTIONS, WRITE_WAIT_SECONDS);
    server->pools[DATABASE_ARCHIVE] = pool_new(database, ARCHIVE_CONNECTIONS, ARCHIVE_WAIT_SECONDS);

    struct MHD_OptionItem options[] = {
        { MHD_OPTION_LISTEN_SOCKET, socket, NULL },
        { MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL },
        { MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL },
        { tls.key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (void *)tls.key },
        { MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)tls.certificate },
        { MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2" },
        { MHD_OPTION_END, 0, NULL },
    };
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                     (tls.key ? MHD_USE_TLS : 0);
    server->daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, on_request, server, MHD_OPTION_NOTIFY_COMPLETED,
                         on_completed, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (server->daemon)
        return server;
    server_free(server);
    fail(err, ERR_SYSTEM, "the HTTP server did not start%s",
         tls.key ? "; the certificate and its key must be PEM, match, and have no password" : "");
    return NULL;
}

void server_stop(struct server *server)
{
    server->stopping = true;
    MHD_quiesce_daemon(server->daemon);
    for (int waited_ms = 0; server->active > 0 && waited_ms < DRAIN_MS; waited_ms += DRAIN_POLL_MS)
        pause_ms(DRAIN_POLL_MS);
    MHD_stop_daemon(server->daemon);
    server_free(server);
}
