/* A file that decode.h has made UTF-8, with \n for every line end. It streams. */
#ifndef RUNNER_IMPORT_TEXT_SOURCE_H
#define RUNNER_IMPORT_TEXT_SOURCE_H

#include "core/base/base.h"

#include <stdio.h>

struct text_source {
    FILE *file;
    size_t line; /* of the next byte, from 1 */
    size_t bytes_read;
    size_t max_bytes; /* if lowered, the file seems to end at about that size */

    char piece[16384];
    size_t next, size;
    bool after_return;
};

/* Goes to the start of the file, which must be seekable, and past any byte-order mark. */
void source_start(struct text_source *source, FILE *file);

/* The next byte, or EOF, also on an error that ferror then reports. A zero byte, which a crash can
 * leave at the end of a file, reads as a space. */
int source_peek(struct text_source *source);
int source_take(struct text_source *source);

#endif
