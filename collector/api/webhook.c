#include "collector/api/api.h"

#include "collector/findings/announce.h"
#include "collector/store/webhooks.h"
#include "core/base/text.h"

#include <curl/curl.h>
#include <string.h>

#define MAX_URL_BYTES 2000

/* The message never quotes the URL, which may be a secret. */
static bool read_host(struct arena *arena, const char *field, const char *url, const char **host,
                      struct error *err)
{
    const char *lowercase = text_lowercase(arena, url);
    char *found = NULL;
    CURLU *parsed = curl_url();
    bool ok = (text_starts_with(lowercase, "http://") || text_starts_with(lowercase, "https://")) &&
              curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
              curl_url_get(parsed, CURLUPART_HOST, &found, 0) == CURLUE_OK;
    *host = ok ? text_clean(arena, found, strlen(found)) : NULL;
    curl_free(found);
    curl_url_cleanup(parsed);
    return ok || fail(err, ERR_INPUT, "\"%s\" must be an http:// or https:// URL", field);
}

/* It is shown to a whole channel, with a route appended, inside Slack's <link|text>. */
static bool check_dashboard_url(struct arena *arena, const char *url, struct error *err)
{
    const char *host = NULL;
    if (!read_host(arena, "dashboard_url", url, &host, err))
        return false;
    return !strpbrk(url, "@#?<>|") ||
           fail(err, ERR_INPUT,
                "\"dashboard_url\" must be a plain address, without any of @ # ? < > |");
}

bool webhook_get(struct request *request, struct error *err)
{
    json_t *shown = NULL;
    return store_webhook_get(&request->store, &shown, err) &&
           reply_json(request, MHD_HTTP_OK, shown);
}

bool webhook_put(struct request *request, struct error *err)
{
    struct webhook webhook = { 0 };
    const struct field fields[] = {
        { "url", .text = &webhook.url, .max = MAX_URL_BYTES, .required = true },
        { "dashboard_url", .text = &webhook.dashboard_url, .max = MAX_URL_BYTES },
    };
    return request_json(request, request->body, fields, COUNT(fields), err) &&
           read_host(&request->arena, "url", webhook.url, &webhook.host, err) &&
           (!webhook.dashboard_url ||
            check_dashboard_url(&request->arena, webhook.dashboard_url, err)) &&
           store_webhook_put(&request->store, &webhook, err) && webhook_get(request, err);
}

bool webhook_test(struct request *request, struct error *err)
{
    const char *failure = NULL;
    return announce_test(&request->store, &failure, err) &&
           reply_json(request, MHD_HTTP_OK,
                      json_pack("{s:b, s:s?}", "delivered", !failure, "failure", failure));
}

bool webhook_delete(struct request *request, struct error *err)
{
    json_t *shown = NULL;
    return store_webhook_delete(&request->store, &shown, err) &&
           reply_json(request, MHD_HTTP_OK, shown);
}
