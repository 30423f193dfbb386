/* The frame around a .fgrun's manifest and segments. Private to core/run. */
#ifndef CORE_RUN_FORMAT_H
#define CORE_RUN_FORMAT_H

#include "core/base/error.h"

/* The high byte and the line ends expose a transfer that took the file for text. */
#define FGRUN_MAGIC                                                                                \
    "\x89"                                                                                         \
    "FGRUN\r\n"
#define FGRUN_MAGIC_BYTES 8
#define FGRUN_VERSION 1

/* Magic, then the version and the manifest's size as little-endian 32-bit numbers. */
#define FGRUN_HEADER_BYTES 16

/* The file ends with a BLAKE2b hash of all that comes before. */
#define FGRUN_HASH_BYTES 16

void fgrun_hash(struct bytes contents, uint8_t hash[FGRUN_HASH_BYTES]);

/* For the file's size, and for the size of its contents unpacked. */
MUST_USE bool fgrun_check_size(size_t bytes, size_t manifest_bytes, struct error *err);

#endif
