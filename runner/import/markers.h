/* Takes a run's messages, such as Unreal's events, for marks of sections and loadings. */
#ifndef RUNNER_IMPORT_MARKERS_H
#define RUNNER_IMPORT_MARKERS_H

#include "runner/import/load.h"

/* A run that has sections keeps them: the probe was given the same patterns. One in which no
 * message matches gets a note. */
MUST_USE bool markers_apply(struct arena *arena, const struct import_options *options,
                            struct run *run, struct error *err);

#endif
