/* What is remembered of each benchmark's noise, as the document of core/comparison/noise.h. */
#ifndef COLLECTOR_STORE_NOISE_H
#define COLLECTOR_STORE_NOISE_H

#include "collector/store/projects.h"
#include "core/comparison/noise.h"

/* `*document` is NULL if there is none. */
MUST_USE bool store_noise_find(struct store *store, struct noise_subject subject, json_t **document,
                               struct error *err);
MUST_USE bool store_noise_put(struct store *store, struct noise_subject subject,
                              const struct noise *noise, struct error *err);

#endif
