/* The one reader of the raw stream's records, for a finished recording and for one that is still
 * growing. It checks them, puts what is said once into a run, and passes on the rest as events. */
#ifndef RUNNER_IMPORT_RAW_READER_H
#define RUNNER_IMPORT_RAW_READER_H

#include "core/base/error.h"
#include "core/run/sections.h"
#include "probe/source/wire.h"

#include <stdio.h>

struct raw_event {
    enum {
        RAW_NEW_BLOCK,   /* thread, name (its path), source and wait, for the call only */
        RAW_NEW_COUNTER, /* name */
        RAW_FRAME_ENDED, /* frame_ns, cpu_ns or -1, and stream_bytes */
        RAW_BLOCK_CELL,
        RAW_BLOCK_SPAN,
        RAW_COUNTER_READING,
        RAW_QUEUE_FRAME, /* thread and span; the cell has its frame, and one call if it was timed */
        RAW_QUEUE_BLOCKS, /* thread; the cell has its frame, and one call unless they are awaited */
    } kind;
    size_t number; /* of the block or counter: each kind counts from 0, in the order they are new */
    const char *thread, *name, *source;
    bool wait;
    int64_t frame_ns, cpu_ns;
    uint64_t stream_bytes; /* up to the end of its record */
    struct cell cell;
    struct span span;
    struct reading reading;
};

typedef bool raw_listener(void *context, const struct raw_event *event, struct error *err);

struct raw_reader;

/* The arena is the run's. */
struct raw_reader *raw_reader_new(struct arena *arena, struct run *run, raw_listener *listener,
                                  void *context);
void raw_reader_free(struct raw_reader *reader);

/* Reads the whole records from `*offset`, where the file must stand, that begin before `end`, and
 * moves the offset past them. The first record is at RAW_MAGIC_BYTES. */
MUST_USE bool raw_reader_read(struct raw_reader *reader, FILE *file, uint64_t *offset, uint64_t end,
                              struct error *err);

/* What the stream means by an id; NULL for one that it has not defined. */
const char *raw_reader_role(struct arena *arena, const struct raw_reader *reader, size_t id);
const char *raw_reader_path(struct arena *arena, const struct raw_reader *reader, size_t id);

/* Whether the recording's last record has been read. */
bool raw_reader_ended(const struct raw_reader *reader);

/* Completes the run, once it has its frames. */
void raw_reader_finish(const struct raw_reader *reader);

/* Those read so far, which last as long as the reader. */
struct section_marks raw_reader_marks(const struct raw_reader *reader);

#endif
