/* What the main branch is called, while no admin has said. The caller holds store_project_lock. */
#ifndef COLLECTOR_HISTORY_MAIN_BRANCH_H
#define COLLECTOR_HISTORY_MAIN_BRANCH_H

#include "collector/store/submissions.h"

/* Learns from a history submission that is stored, and not yet on a line. */
MUST_USE bool main_branch_notice(struct store *store, const struct upload *upload,
                                 struct error *err);

/* Goes by the history that is left after a withdrawal. */
MUST_USE bool main_branch_reconsider(struct store *store, struct error *err);

#endif
