/* The only code that deletes objects. It lists the database's folder of the store, notes the
 * objects that no piece names, and deletes them a week later. That covers whatever was withdrawn,
 * expired or left by an interrupted move, and lets a backup of that week restore whole.
 *
 * A copy of the database has the same folder, and needs objects that the original does not. So each
 * sweep leaves a new random marker in the store and in its database. If the next finds another
 * marker, it starts the week anew. While two copies are in use neither deletes anything, and the
 * one that remains carries on by itself. */
#ifndef COLLECTOR_STORE_SWEEP_H
#define COLLECTOR_STORE_SWEEP_H

#include "collector/store/projects.h"

/* A worker_job: sweeps a page of keys, if that is due. */
MUST_USE bool store_sweep_next(struct store *store, bool *worked, struct error *err);

#endif
