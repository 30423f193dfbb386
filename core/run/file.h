/* The .fgrun format, the same on disk, on the wire and in the database. See docs/fgrun.md. */
#ifndef CORE_RUN_FILE_H
#define CORE_RUN_FILE_H

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/run/run.h"

bool run_recognise(struct bytes start);

/* Appends the file. The same run always gives the same bytes. Fails only past a limit. */
MUST_USE bool run_encode(const struct run *run, struct buffer *out, struct error *err);

/* Checks every byte, so the file may come from anyone. The run borrows from `file`. */
MUST_USE bool run_decode(struct arena *arena, struct bytes file, struct run *run,
                         struct error *err);

/* The same but for the blocks' cells, the bulk of a file, which summary_make checks as it reads
 * them. Until that has succeeded, nothing else may unpack them. */
MUST_USE bool run_decode_for_summary(struct arena *arena, struct bytes file, struct run *run,
                                     struct error *err);

/* The hash that ends a file which run_decode has accepted. */
struct bytes run_file_hash(struct bytes file);

/* For a file that run_decode has accepted before. Only its hash vouches for the blocks and
 * counters, so none is unpacked. */
MUST_USE bool run_reopen(struct arena *arena, struct bytes file, struct run *run,
                         struct error *err);

#endif
