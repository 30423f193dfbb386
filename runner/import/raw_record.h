/* The raw stream's framing: records, and the numbers and texts in them. */
#ifndef RUNNER_IMPORT_RAW_RECORD_H
#define RUNNER_IMPORT_RAW_RECORD_H

#include "core/base/arena.h"
#include "probe/source/wire.h"

#include <stdio.h>

struct raw_record {
    uint64_t type;
    uint64_t offset, end; /* in the file */
    struct bytes rest;    /* the fields not yet taken */
    bool damaged;         /* a field was taken that is not there */

    /* Room for every field we know. What a later probe adds beyond it is skipped. */
    uint8_t fields[1 << 14];
};

/* Reads the record that starts at `record->end`. False where the file holds no whole one. */
bool raw_record_next(FILE *file, struct raw_record *record);

/* These take the next field. A missing one reads as 0 or "", and sets `damaged`. */
uint64_t raw_number(struct raw_record *record);
/* Repaired if it is not UTF-8. */
const char *raw_text(struct arena *arena, struct raw_record *record);

#endif
