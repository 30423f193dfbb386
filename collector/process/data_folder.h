/* The folder that holds the private database and the generated admin token. */
#ifndef COLLECTOR_PROCESS_DATA_FOLDER_H
#define COLLECTOR_PROCESS_DATA_FOLDER_H

#include "core/base/arena.h"
#include "core/base/error.h"

/* /var/lib/framegate for root, and the XDG state folder for others. */
const char *data_folder_default(struct arena *arena);

/* Makes the folder and its parents if they are missing. */
MUST_USE bool data_folder_make(const char *folder, struct error *err);

/* Keeps other collectors out until this process ends. */
MUST_USE bool data_folder_lock(const char *folder, struct error *err);

/* Takes an exclusive lock on an open file or folder, unless its holder outlasts the wait. */
MUST_USE bool lock_within(int descriptor, int wait_ms);

void pause_ms(int ms);

#endif
