/* What a handler sees. It runs once, with the caller admitted and the body complete: it reads,
 * acts and replies, or returns false and leaves the reply to the server. */
#ifndef COLLECTOR_HTTP_REQUEST_H
#define COLLECTOR_HTTP_REQUEST_H

#include "collector/base/spool.h"
#include "collector/db/pool.h"
#include "collector/store/tokens.h"
#include "core/base/fields.h"

#include <microhttpd.h>

struct request {
    struct MHD_Connection *connection;
    struct arena arena;
    const char *method, *path;
    int64_t id, number, frame; /* the path's :id, :number and :frame */
    const char *rest;          /* what its * stands for */
    struct caller caller;
    struct store store;   /* with the path's :project */
    struct pool *readers; /* for a reply that reads the database after the handler */
    const struct metrics *metrics;
    bool asks_for_password; /* a 401 invites Basic authentication */
    struct bytes body;
    json_t *document; /* what request_json or request_query parsed */

    unsigned status;
    struct MHD_Response *response;
};

const char *request_header(const struct request *request, const char *name);

/* Each reads its fields from a JSON object or from the query; a request may use one, once. Objects
 * and arrays last as long as the request. */
MUST_USE bool request_json(struct request *request, struct bytes text, const struct field *fields,
                           size_t count, struct error *err);
MUST_USE bool request_query(struct request *request, const struct field *fields, size_t count,
                            struct error *err);

/* request_query for a list, which also takes "before" and "limit". The page has a row more than was
 * asked for, which shows whether another page follows. */
MUST_USE bool request_page(struct request *request, const struct field *filters, size_t count,
                           struct page *page, struct error *err);

/* Ids travel as text. NULL gives 0, which is no id. */
MUST_USE bool id_from_text(const char *what, const char *text, int64_t *id, struct error *err);
json_t *json_id(int64_t id);

/* These return true, to end a handler with. The JSON is released. */
bool reply_json(struct request *request, unsigned status, json_t *document);
bool reply_bytes(struct request *request, unsigned status, const char *type, struct bytes bytes);

/* For a page from request_page. Each row has an "id". */
bool reply_page(struct request *request, const char *name, json_t *rows, struct page page);
json_t *json_page(const char *name, json_t *rows, struct page page);

MUST_USE bool reply_spool(struct request *request, const char *type, struct spool *spool,
                          struct error *err);

/* The body is asked for as the client takes it. `context` is given to free() in the end. */
bool reply_stream(struct request *request, const char *type, uint64_t size,
                  MHD_ContentReaderCallback read, void *context);

/* After one of the above. */
void reply_header(struct request *request, const char *name, const char *value);

/* A `status` of 0 takes the one that suits the error's kind. */
void reply_error(struct request *request, unsigned status, const struct error *err);

#endif
