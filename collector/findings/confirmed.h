/* Steps that the runner confirmed against the commit before. They need no later commits. */
#ifndef COLLECTOR_FINDINGS_CONFIRMED_H
#define COLLECTOR_FINDINGS_CONFIRMED_H

#include "collector/history/adjusted.h"
#include "collector/model/finding.h"

/* Oldest first. */
struct findings confirmed_findings(struct arena *arena, const struct adjusted_line *adjusted);

#endif
