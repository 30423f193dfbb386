#ifndef COLLECTOR_FINDINGS_EVIDENCE_H
#define COLLECTOR_FINDINGS_EVIDENCE_H

#include "collector/model/finding.h"
#include "collector/store/history.h"
#include "core/policy/policy.h"

/* A member of evidence in adjusted times: the frame time at its commit, at the level of its other
 * figures. Readers never get it. */
#define EVIDENCE_COMMIT_MS "commit_ms"

/* What the API says of a finding's figures, as JSON. `traits` has an entry for each of the line's
 * places, and `policy` names the owners. `earlier` is NULL, or the evidence of the drift that this
 * continues, whose starting values are then kept. */
const char *evidence_json(struct arena *arena, const struct finding *finding, struct line line,
                          const struct traits *traits, const struct policy *policy,
                          double commit_ms, const json_t *earlier);

/* Brings adjusted times to the level at which the commit takes `commit_ms`, unless that is NaN. */
void evidence_level(json_t *evidence, double commit_ms);

#endif
