/* The clock of the stand-in drivers, whose GPU does nothing but take the time that it is told to.
 */
#ifndef TESTS_GPU_CLOCK_H
#define TESTS_GPU_CLOCK_H

#include <pthread.h> /* where mingw has its clocks */
#include <stdint.h>
#include <time.h>

static inline int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline int64_t later(int64_t a_ns, int64_t b_ns)
{
    return a_ns > b_ns ? a_ns : b_ns;
}

static inline void sleep_until(int64_t ns)
{
    for (int64_t left_ns; (left_ns = ns - now_ns()) > 0;)
        nanosleep(&(struct timespec){ left_ns / 1000000000, left_ns % 1000000000 }, NULL);
}

#endif
