/* The policy's rules: budgets, and limits on blocks, counters and output. */
#ifndef CORE_VERDICT_RULES_H
#define CORE_VERDICT_RULES_H

#include "core/verdict/trial.h"

/* Appends the "rules" of a result to `findings` and returns the worst of them. Where the sides were
 * not `compared`, only limits on head's own values apply. */
struct ruling rules_judge(struct trial *trial, bool compared, json_t *findings);

#endif
