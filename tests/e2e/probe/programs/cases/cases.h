/* `probe-cases NAME [ARGUMENT]...` runs one small instrumented program. */
#ifndef TESTS_E2E_PROBE_PROGRAMS_CASES_CASES_H
#define TESTS_E2E_PROBE_PROGRAMS_CASES_CASES_H

#include "framegate.h"

#include <pthread.h>
#include <stdlib.h>

struct program {
    const char *name;
    void (*body)(char **arguments);
    struct program *next;
};

#define CASE(title)                                                                                \
    static void title(char **arguments);                                                           \
    __attribute__((constructor)) static void register_##title(void)                                \
    {                                                                                              \
        static struct program program = { #title, title, NULL };                                   \
        program_register(&program);                                                                \
    }                                                                                              \
    static void title(__attribute__((unused)) char **arguments)

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

void program_register(struct program *program);

void sleep_ms(long ms);
/* Uses this much of the thread's CPU time. */
void burn_ms(long ms);
pthread_t thread_start(void *(*body)(void *), void *argument);

/* Frames that each hold one empty block. */
void play(const char *block, int frames);

#endif
