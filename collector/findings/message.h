#ifndef COLLECTOR_FINDINGS_MESSAGE_H
#define COLLECTOR_FINDINGS_MESSAGE_H

#include "core/base/arena.h"

#include <jansson.h>

/* The body for a Slack incoming webhook, from findings as the API shows them. `dashboard_url` may
 * be NULL. */
const char *message_json(struct arena *arena, const char *project, const char *dashboard_url,
                         const json_t *findings);
const char *message_test_json(struct arena *arena, const char *project);

#endif
