/* Compares stored submissions. */
#ifndef COLLECTOR_HISTORY_JUDGE_H
#define COLLECTOR_HISTORY_JUDGE_H

#include "collector/store/submissions.h"
#include "core/comparison/compare.h"

/* NULL on failure. `base` and `solo` (head's runs made
 * alone) may be NULL. The input has everything but names and runs; unless its schedule is
 * SCHEDULE_STORED, the runs decide it. */
MUST_USE const struct comparison *
judge_submissions(struct store *store, const struct submission *base, const struct submission *head,
                  const struct submission *solo, struct comparison_input *input, struct error *err);

/* Fails unless the submission's runs were made alone, and so have the program's own times. */
MUST_USE bool judge_check_solo(struct store *store, const struct submission *solo,
                               struct error *err);

/* Fails unless all the submission's runs were made under that schedule. */
MUST_USE bool judge_check_schedule(struct store *store, const struct submission *submission,
                                   enum schedule schedule, struct error *err);

#endif
