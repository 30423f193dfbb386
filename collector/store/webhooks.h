/* A project's webhook, and which of its findings wait to be announced there. */
#ifndef COLLECTOR_STORE_WEBHOOKS_H
#define COLLECTOR_STORE_WEBHOOKS_H

#include "collector/store/scans.h"

struct webhook {
    const char *url; /* a secret: it is never shown or logged */
    const char *host, *dashboard_url;
    size_t failures; /* in a row */
};

MUST_USE bool store_webhook_put(struct store *store, const struct webhook *webhook,
                                struct error *err);

MUST_USE bool store_webhook_url(struct store *store, const char **url, struct error *err);

/* These give it as the API shows it, or ERR_NOT_FOUND. Deleting drops what was waiting. */
MUST_USE bool store_webhook_get(struct store *store, json_t **shown, struct error *err);
MUST_USE bool store_webhook_delete(struct store *store, json_t **shown, struct error *err);

/* Holds the track's waiting findings back for `seconds`, and drops those not on `recent`. */
MUST_USE bool store_announcements_hold(struct store *store, int64_t track, struct line recent,
                                       int seconds, struct error *err);

/* Takes a webhook, of any project, that has findings due, and fills in store->project. Nobody
 * takes it again for `seconds`. The URL is NULL if there is none. */
MUST_USE bool store_webhook_claim(struct store *store, int seconds, struct webhook *webhook,
                                  struct error *err);

MUST_USE bool store_webhook_sent(struct store *store, struct ids findings, struct error *err);
MUST_USE bool store_webhook_failed(struct store *store, const char *why, int64_t retry_seconds,
                                   struct error *err);

#endif
