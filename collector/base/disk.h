/* Keeps the collector usable on a full disk. PostgreSQL must write to delete, so beside a private
 * database lies a reserve file, which is removed when the disk fills and made again when there is
 * room. Uploads are refused in between. */
#ifndef COLLECTOR_BASE_DISK_H
#define COLLECTOR_BASE_DISK_H

#include "core/base/error.h"

/* UINT64_MAX if the system does not say. */
uint64_t disk_free_bytes(const char *folder);

/* Call it once, before there are threads; the text must last. Without it the others do nothing. */
void disk_reserve_in(const char *folder);

/* Makes or removes the reserve, as the room demands. */
void disk_tend_reserve(void);

/* ERR_UNAVAILABLE if storing that much would use up the reserve. */
MUST_USE bool disk_check_room(uint64_t bytes, struct error *err);

#endif
