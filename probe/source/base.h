/* The probe's limits, and what its operating-system layer needs from the rest. */
#ifndef PROBE_SOURCE_BASE_H
#define PROBE_SOURCE_BASE_H

#include "compiler.h"
#include "wire.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAME_BYTES = 4096,
    MAX_PATH_DEPTH = 256,
    MAX_OPEN_CALLS = 16384, /* on one thread; recursion counts here but not in a path's depth */
    MAX_EDGES = 1 << 18,    /* on one thread */
    SPAN_LEVELS = 3,        /* of a thread's outer blocks keep exact spans: */
    OUTERMOST_SPANS = 64,   /* this many a frame, and half as many at each level below */
    LEAK_PILE = 16,         /* more open calls than inlined recursion puts in one stack frame */
    MAX_MODULES = 1024,
    MAX_LOGS = 10000,
    MAX_LOG_BYTES = 512,
    MAX_FACT_BYTES = 200,
    MAX_PATH_BYTES = 4096, /* of a file */
};

/* In the order they may be taken. */
enum lock {
    LOCK_WATCHERS,
    LOCK_THREADS,
    LOCK_SYMBOLS,
    LOCK_FILE,
    LOCK_QUEUE,
    LOCK_COUNT,
};

struct host {
    char name[MAX_FACT_BYTES], system[MAX_FACT_BYTES];
};

typedef void module_visitor(const char *path, void *context);

static void fg_own_thread_exited(void *exited);
static void process_exiting(void);

/* Copies of the probe find each other by this name. Its number is that of struct functions. */
#define RECORDER_NAME "framegate-recorder-1"

/* NULL until the calling thread has joined the recording. os.h defines them. */
HOT struct thread *this_thread(void);
static void this_thread_set(struct thread *thread);

#endif
