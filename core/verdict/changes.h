/* Where the time went: the parts of a result that explain its verdict. */
#ifndef CORE_VERDICT_CHANGES_H
#define CORE_VERDICT_CHANGES_H

#include "core/verdict/trial.h"

json_t *changes_in_blocks(const struct trial *trial);
json_t *changes_in_counters(const struct trial *trial);
json_t *changes_in_warmup(const struct trial *trial);

/* The role whose threads are busiest in head; NULL without blocks. */
const char *changes_limiting_thread(const struct trial *trial);

#endif
