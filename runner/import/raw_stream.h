/* What the probe writes. See docs/raw-stream.md. */
#ifndef RUNNER_IMPORT_RAW_STREAM_H
#define RUNNER_IMPORT_RAW_STREAM_H

#include "core/base/error.h"
#include "core/run/run.h"

#include <stdio.h>

bool raw_stream_recognise(struct bytes start);

/* Reads from the file's current position, which must be the stream's first byte, and replaces all
 * of `run`. What the probe reported becomes notes. A stream that is cut short gives the frames
 * before the cut, with the note "recording_cut". */
MUST_USE bool raw_stream_read(struct arena *arena, FILE *file, struct run *run, struct error *err);

#endif
