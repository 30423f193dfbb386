/* Lockstep pairs, and the checks that they can be trusted. Private to runner/ab.
 *
 * When lockstep has to be given up, these set session->fallback and succeed, unless the user asked
 * for lockstep: then what cannot work fails, and what may mislead becomes a caveat.
 */
#ifndef RUNNER_AB_LOCKSTEP_PAIRS_H
#define RUNNER_AB_LOCKSTEP_PAIRS_H

#include "runner/ab/session.h"

/* Looks for what the first solo runs already rule out. */
MUST_USE bool lockstep_pairs_begin(struct session *session, struct error *err);

/* Runs a pair in lockstep and adds it, unless it shows that lockstep needs freezing: then the count
 * goes back to zero. */
MUST_USE bool lockstep_pairs_add(struct session *session, struct error *err);

#endif
