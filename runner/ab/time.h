/* How long comparisons may go on. Private to runner/ab. */
#ifndef RUNNER_AB_TIME_H
#define RUNNER_AB_TIME_H

#include "runner/ab/session.h"

/* Whether another round is wanted and should end in time. Gives long runs more time where the
 * request allows it, and fails if the time can never hold enough pairs to decide. */
MUST_USE bool time_plan_round(struct session *sessions, size_t count, size_t round, bool *fits,
                              struct error *err);

/* For a pair that failed. True if the deadline merely cut it off, and the pairs before it can be
 * judged. Otherwise it adds to the error whatever the deadline had to do with it. */
MUST_USE bool time_explain_failure(const struct session *session, struct error *err);

#endif
