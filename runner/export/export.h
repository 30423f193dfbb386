/* A run in other tools' formats. They stream; the caller checks the file for errors. */
#ifndef RUNNER_EXPORT_EXPORT_H
#define RUNNER_EXPORT_EXPORT_H

#include "core/run/run.h"

#include <stdio.h>

/* Plain CSV: a row for each frame. */
void export_csv(FILE *out, const struct run *run);

/* Chrome's trace events, which Perfetto and speedscope open. */
void export_trace(FILE *out, const struct run *run);

/* These take a run with a profile. A stack begins with its thread, and weighs its CPU time. */
void export_folded(FILE *out, const struct run *run);
void export_speedscope(FILE *out, const struct run *run);

#endif
