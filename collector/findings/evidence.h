#ifndef COLLECTOR_FINDINGS_EVIDENCE_H
#define COLLECTOR_FINDINGS_EVIDENCE_H

#include "collector/model/finding.h"
#include "collector/store/history.h"

/* What the API says of a finding's figures, as JSON. `traits` has an entry for each of the window's
 * `count` places. `earlier_json` is NULL, or the evidence of the drift that this continues, whose
 * starting levels are then kept. */
const char *evidence_json(struct arena *arena, const struct finding *finding, struct line line,
                          const struct traits *traits, const char *earlier_json);

#endif
