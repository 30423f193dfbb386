#include "collector/findings/announce.h"

#include "collector/base/log.h"
#include "collector/findings/message.h"
#include "collector/findings/shown.h"
#include "collector/store/webhooks.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdlib.h>

#define RECENT_POINTS 32
#define QUIET_SECONDS 10
#define SPACING_SECONDS 60 /* between messages; also how long a collector has to send one */
#define TIMEOUT_SECONDS 10L
#define FIRST_RETRY_SECONDS INT64_C(5)
#define MAX_RETRY_SECONDS INT64_C(3600)
#define MAX_DOUBLINGS 10
#define MAX_FINDINGS 1000 /* in one message, which lists a few and counts the rest */

struct delivery {
    struct store *store;
    struct ids findings;
    const char *failure; /* NULL on success. It quotes neither the URL nor the reply */
    curl_off_t retry_after_seconds;
};

bool announce_hold(struct store *store, const struct stored_line *stored, struct error *err)
{
    struct line recent;
    return store_line_last(store, stored, RECENT_POINTS, &recent, err) &&
           store_announcements_hold(store, stored->track, recent, QUIET_SECONDS, err);
}

static size_t discard(const char *data, size_t size, size_t count, void *context)
{
    (void)data, (void)context;
    return size * count;
}

static void post(struct delivery *delivery, const char *url, const char *body)
{
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "framegate/" FRAMEGATE_VERSION);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 0L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    if (getenv("CURL_CA_BUNDLE"))
        curl_easy_setopt(curl, CURLOPT_CAINFO, getenv("CURL_CA_BUNDLE"));

    long status = 0;
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &delivery->retry_after_seconds);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);

    /* A success whose body then breaks off has still been delivered. */
    if (status < 200)
        delivery->failure = curl_easy_strerror(code);
    else if (status >= 300)
        delivery->failure = arena_printf(delivery->store->arena, "HTTP %ld%s", status,
                                         status < 400 ? "; redirects are not followed" : "");
}

static bool record_sent(struct db *db, void *context, struct error *err)
{
    (void)db;
    const struct delivery *delivery = context;
    return store_webhook_sent(delivery->store, delivery->findings, err);
}

static bool record_failure(const struct delivery *delivery, const struct webhook *webhook,
                           struct error *err)
{
    int64_t seconds = FIRST_RETRY_SECONDS << MIN(webhook->failures, MAX_DOUBLINGS);
    seconds = MIN(MAX(seconds, delivery->retry_after_seconds), MAX_RETRY_SECONDS);
    log_line("the webhook of %s failed: %s; next try in %" PRId64 " s",
             delivery->store->project.slug, delivery->failure, seconds);
    return store_webhook_failed(delivery->store, delivery->failure, seconds, err);
}

static struct ids ids_of(struct arena *arena, const json_t *findings)
{
    struct ids ids = { 0 };
    int64_t id = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (text_to_integer(json_get_text(json_array_get(findings, i), "id"), &id))
            *arena_push(arena, ids.items, ids.count) = id;
    return ids;
}

bool announce_next(struct store *store, bool *worked, struct error *err)
{
    struct webhook webhook;
    if (!store_webhook_claim(store, SPACING_SECONDS, &webhook, err))
        return false;
    *worked = webhook.url != NULL;
    if (!*worked)
        return true;

    json_t *findings = NULL;
    struct finding_filter filter = { .due = true, .page.rows = MAX_FINDINGS };
    if (!findings_show(store, &filter, &findings, err))
        return false;
    struct delivery delivery = { .store = store, .findings = ids_of(store->arena, findings) };
    if (delivery.findings.count > 0)
        post(&delivery, webhook.url,
             message_json(store->arena, store->project.slug, webhook.dashboard_url, findings));
    json_decref(findings);

    return delivery.failure ? record_failure(&delivery, &webhook, err)
                            : db_transaction(store->db, record_sent, &delivery, err);
}

bool announce_test(struct store *store, const char **failure, struct error *err)
{
    const char *url = NULL;
    if (!store_webhook_url(store, &url, err))
        return false;
    struct delivery delivery = { .store = store };
    post(&delivery, url, message_test_json(store->arena, store->project.slug));
    *failure = delivery.failure;
    return true;
}
