/* Collects a run as a reader finds it. Cells may come in any order, and those of one block and
 * frame add up, which is how the threads of a role are summed. Every limit is enforced here. */
#ifndef CORE_RUN_BUILDER_H
#define CORE_RUN_BUILDER_H

#include "core/base/error.h"
#include "core/run/run.h"

struct builder;

struct builder *builder_new(void);
void builder_free(struct builder *builder);

/* Appends the next frame. `cpu_ns` is negative when unknown; a run keeps CPU times only if every
 * frame has one. */
MUST_USE bool builder_frame(struct builder *builder, int64_t frame_ns, int64_t cpu_ns,
                            struct error *err);

/* Find or add. Text that is not UTF-8 is repaired. A block is a wait block if any caller says so.
 */
MUST_USE bool builder_block(struct builder *builder, const char *thread, const char *path,
                            bool wait, size_t *block, struct error *err);
MUST_USE bool builder_counter(struct builder *builder, const char *name, size_t *counter,
                              struct error *err);

/* Where the block begins, as "FILE:LINE". The first one counts. */
void builder_block_source(struct builder *builder, size_t block, const char *source);

/* The block keeps only its cells in the frames that are true here. The array must have every frame,
 * and last until builder_finish. */
void builder_block_frames(struct builder *builder, size_t block, const bool *kept);

MUST_USE bool builder_cell(struct builder *builder, size_t block, struct cell cell,
                           struct error *err);
/* A block keeps its first RUN_MAX_FRAMES spans, and a run its first 64 MiB of them. */
MUST_USE bool builder_span(struct builder *builder, size_t block, struct span span,
                           struct error *err);
/* Readings of one counter and frame add up too. They must be finite. */
MUST_USE bool builder_reading(struct builder *builder, size_t counter, struct reading reading,
                              struct error *err);

/* Fills the run's frames, blocks and counters, and leaves its other fields alone. What lies in
 * frames that never ended is dropped, as are blocks and counters left empty. Fails without frames.
 */
MUST_USE bool builder_finish(struct builder *builder, struct arena *arena, struct run *run,
                             struct error *err);

#endif
