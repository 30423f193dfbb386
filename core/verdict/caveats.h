/* What a reader should know before believing a verdict. */
#ifndef CORE_VERDICT_CAVEATS_H
#define CORE_VERDICT_CAVEATS_H

#include "core/verdict/trial.h"

/* Why the sides cannot be compared, as a sentence; NULL if they can. */
const char *caveats_incomparable(const struct trial *trial);

/* The caller's caveats and the runs' notes. */
void caveats_pass_on(struct trial *trial);

/* How the sides differ besides the change under test, and where the evidence is thin. */
void caveats_find(struct trial *trial);

/* For a failure by `change_pct`: says so if code layout alone could do that. */
void caveats_consider_layout(struct trial *trial, double change_pct);

/* Part of caveats_pass_on: builds that differ, or that are unfit for measuring. */
void caveats_of_builds(struct trial *trial);

/* Whether a PGO profile may be too old for the verdict to fail a pull request. If so, says it. */
bool caveats_excuse_stale_profile(struct trial *trial);

#endif
