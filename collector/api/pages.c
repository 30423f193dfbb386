/* What is served outside /api: the dashboard's files and what monitors ask for. */
#include "collector/api/api.h"

#include "collector/base/disk.h"
#include "collector/base/embedded.h"
#include "collector/http/metrics.h"
#include "core/base/text.h"

static const char *content_type(const char *name)
{
    if (text_ends_with(name, ".js"))
        return "text/javascript; charset=utf-8";
    if (text_ends_with(name, ".css"))
        return "text/css; charset=utf-8";
    return "text/html; charset=utf-8";
}

bool pages_get(struct request *request, struct error *err)
{
    const char *name = text_equal(request->path, "/") ? "index.html" : request->path + 1;
    for (const struct embedded_file *file = embedded_pages; file->name; file++)
        if (text_equal(file->name, name))
            return reply_bytes(request, MHD_HTTP_OK, content_type(name),
                               (struct bytes){ (const uint8_t *)file->text, file->size });
    return fail(err, ERR_NOT_FOUND, "the dashboard has no file %s", name);
}

bool pages_health(struct request *request, struct error *err)
{
    return db_script(request->store.db, "SELECT 1", err) &&
           reply_json(request, MHD_HTTP_OK,
                      json_pack("{s:s, s:s}", "status", "ok", "version", FRAMEGATE_VERSION));
}

bool pages_ready(struct request *request, struct error *err)
{
    struct rows rows;
    if (!db_query(request->store.db, "SELECT current_setting('transaction_read_only')::boolean",
                  DB_NO_ARGS, &rows, err))
        return false;
    return row_bool(rows, 0, 0) ? fail(err, ERR_UNAVAILABLE, "the database is read-only")
                                : disk_check_room(0, err) && pages_health(request, err);
}

bool pages_metrics(struct request *request, struct error *err)
{
    (void)err;
    struct buffer text = { 0 };
    metrics_write(&text, request->metrics);
    reply_bytes(request, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8",
                buffer_bytes(&text));
    buffer_free(&text);
    return true;
}
