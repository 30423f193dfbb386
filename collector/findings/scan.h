#ifndef COLLECTOR_FINDINGS_SCAN_H
#define COLLECTOR_FINDINGS_SCAN_H

#include "collector/process/worker.h"

/* Brings the findings up to date in one window of a track that has new history. */
worker_job scan_next;

#endif
