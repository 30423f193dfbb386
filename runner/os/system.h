/* The clock, the terminal, the environment, signals, and facts about this machine. */
#ifndef RUNNER_OS_SYSTEM_H
#define RUNNER_OS_SYSTEM_H

#include "core/base/arena.h"
#include "core/base/error.h"

#include <stdio.h>

/* Before anything else. From then on, all text that passes to and from the system is UTF-8. */
void system_start(void);

/* The folder of the probe's sources that came with the runner, or NULL. */
const char *system_probe_folder(struct arena *arena);

/* The absolute path of a library that came with the runner, beside it or in ../lib/framegate. */
MUST_USE const char *system_find_library(struct arena *arena, const char *name, struct error *err);

/* The absolute path of the runner itself. NULL on failure. */
MUST_USE const char *system_own_program(struct arena *arena, struct error *err);

/* Seconds since some moment in the past; it never goes back. Deadlines are given on this clock,
 * and INFINITY is none. */
double clock_seconds(void);
/* Seconds since 1970. */
double clock_unix_seconds(void);
/* Ends early on an interrupt. */
void clock_sleep(double seconds);
/* Now, as RFC 3339 in UTC. */
const char *clock_timestamp(struct arena *arena);

/* Whether the stream is a terminal that can redraw a line. */
bool terminal_is_interactive(FILE *stream);

#ifdef _WIN32
#define SYSTEM_IS_WINDOWS true
#define SEARCH_PATH_SEPARATOR ";"
#define CLOCK_NAME "qpc" /* what the probe calls the clock of clock_seconds */
#else
#define SYSTEM_IS_WINDOWS false
#define SEARCH_PATH_SEPARATOR ":"
#define CLOCK_NAME "monotonic"
#endif

/* NULL when the variable is unset or empty. */
const char *environment_get(const char *name);
/* Also for programs started from now on. NULL removes the variable. */
void environment_set(const char *name, const char *value);

/* From now on Ctrl-C, SIGTERM and SIGHUP only end waits and set interrupt_pending, so that a
 * command can tidy up. The same signal a second time ends the program at once. */
void interrupt_catch(void);
bool interrupt_pending(void);
/* Dies of the pending signal, if there is one, so that a calling script stops too. */
void interrupt_deliver(void);

/* Unknown text is NULL. */
struct system_facts {
    const char *cpu, *os, *gpu, *host, *driver;
    size_t cores;
    double cpu_quota; /* in cores; 0 unless one applies that is less than `cores` */
};
struct system_facts system_describe(struct arena *arena);

#endif
