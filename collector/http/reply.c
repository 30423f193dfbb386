#include "collector/http/request.h"

#include "collector/base/log.h"
#include "core/base/json.h"

#include <stdlib.h>

#define RETRY_AFTER_SECONDS "1"
#define STREAM_BLOCK_BYTES ((size_t)128 << 10)

/* The dashboard loads nothing from elsewhere and runs nothing inline. */
static const char content_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

void reply_header(struct request *request, const char *name, const char *value)
{
    MHD_add_response_header(request->response, name, value);
}

static bool reply(struct request *request, unsigned status, const char *type,
                  struct MHD_Response *response)
{
    request->status = status;
    request->response = response;
    reply_header(request, "Content-Type", type);
    reply_header(request, "Cache-Control", "no-store");
    reply_header(request, "Content-Security-Policy", content_policy);
    reply_header(request, "X-Content-Type-Options", "nosniff");
    reply_header(request, "Referrer-Policy", "no-referrer");
    return true;
}

bool reply_bytes(struct request *request, unsigned status, const char *type, struct bytes bytes)
{
    void *data = (void *)bytes.data; /* only read, since it is copied */
    return reply(request, status, type,
                 MHD_create_response_from_buffer(bytes.size, data, MHD_RESPMEM_MUST_COPY));
}

bool reply_json(struct request *request, unsigned status, json_t *document)
{
    struct buffer text = { 0 };
    json_write(&text, document, false);
    json_decref(document);
    buffer_putc(&text, '\n');
    reply_bytes(request, status, "application/json", buffer_bytes(&text));
    buffer_free(&text);
    return true;
}

json_t *json_page(const char *name, json_t *rows, struct page page)
{
    size_t shown = page.rows - 1;
    bool more = json_array_remove(rows, shown) == 0;
    json_t *next = more ? json_object_get(json_array_get(rows, shown - 1), "id") : NULL;
    return json_pack("{s:o, s:O?}", name, rows, "next", next);
}

bool reply_page(struct request *request, const char *name, json_t *rows, struct page page)
{
    return reply_json(request, MHD_HTTP_OK, json_page(name, rows, page));
}

bool reply_spool(struct request *request, const char *type, struct spool *spool, struct error *err)
{
    int descriptor = -1;
    return spool_share(spool, &descriptor, err) &&
           reply(request, MHD_HTTP_OK, type, MHD_create_response_from_fd(spool->size, descriptor));
}

bool reply_stream(struct request *request, const char *type, uint64_t size,
                  MHD_ContentReaderCallback read, void *context)
{
    return reply(request, MHD_HTTP_OK, type,
                 MHD_create_response_from_callback(size, STREAM_BLOCK_BYTES, read, context, free));
}

static unsigned status_of(enum error_kind kind)
{
    switch (kind) {
    case ERR_USAGE:
    case ERR_INPUT:
    case ERR_MEASUREMENT:
    case ERR_NO_FRAMES:
        return MHD_HTTP_BAD_REQUEST;
    case ERR_UNAUTHORIZED:
        return MHD_HTTP_UNAUTHORIZED;
    case ERR_FORBIDDEN:
        return MHD_HTTP_FORBIDDEN;
    case ERR_NOT_FOUND:
        return MHD_HTTP_NOT_FOUND;
    case ERR_CONFLICT:
        return MHD_HTTP_CONFLICT;
    case ERR_LIMIT:
        return MHD_HTTP_CONTENT_TOO_LARGE;
    case ERR_UNAVAILABLE:
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    default:
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
}

void reply_error(struct request *request, unsigned status, const struct error *err)
{
    status = status ? status : status_of(err->kind);

    /* Our own troubles name hosts and paths, which are for the operator alone. */
    struct error shown = *err;
    if (status >= MHD_HTTP_INTERNAL_SERVER_ERROR) {
        log_line("error: %s", err->message);
        error_set(&shown, err->kind, "the collector %s; its log has the cause",
                  err->kind == ERR_UNAVAILABLE ? "is busy or cannot use its storage" : "failed");
    }

    reply_json(request, status, json_from_error(&shown));
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        reply_header(request, "Retry-After", RETRY_AFTER_SECONDS);
    if (status == MHD_HTTP_UNAUTHORIZED)
        reply_header(request, "WWW-Authenticate",
                     request->asks_for_password ? "Basic realm=\"framegate symbols\"" : "Bearer");
}
