/* Findings as readers get them. */
#ifndef COLLECTOR_FINDINGS_SHOWN_H
#define COLLECTOR_FINDINGS_SHOWN_H

#include "collector/store/findings.h"

/* As store_findings_list, with adjusted times at the level that the chart has today. */
MUST_USE bool findings_show(struct store *store, const struct finding_filter *filter,
                            json_t **shown, struct error *err);

#endif
