/* A nameless temporary file, written and then mapped. Uploads and raw runs pass through one, so
 * they cost page cache, which the kernel can take back, and not heap.
 * `struct spool spool = { 0 };` is empty and ready to use. */
#ifndef COLLECTOR_BASE_SPOOL_H
#define COLLECTOR_BASE_SPOOL_H

#include "core/base/error.h"

#include <stdio.h>

struct spool {
    FILE *file;
    size_t size;
    void *mapping;
};

/* Where all spools go. Call it once, before there are threads; the text must last. */
void spool_use_folder(const char *folder);

/* With little room on the disk, spools are kept in memory. Ask this before taking a large body. */
MUST_USE bool spool_check_room(uint64_t bytes, struct error *err);

MUST_USE bool spool_append(struct spool *spool, struct bytes bytes, struct error *err);

/* Ends the writing. The bytes last until the spool is closed. */
MUST_USE bool spool_map(struct spool *spool, struct bytes *bytes, struct error *err);

/* Takes a part of the mapped bytes out of this process's memory, until it is read again. It must
 * start at a multiple of the page size. */
void spool_let_go(struct bytes part);

/* A descriptor of a spool that is not empty, which the caller closes. */
MUST_USE bool spool_share(struct spool *spool, int *descriptor, struct error *err);

void spool_close(struct spool *spool);

#endif
