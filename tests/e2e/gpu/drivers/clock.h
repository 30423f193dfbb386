/* The clock of the stand-in drivers, whose GPU does nothing but take the time that it is told to.
 */
#ifndef TESTS_GPU_CLOCK_H
#define TESTS_GPU_CLOCK_H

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
    while (now_ns() < ns)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                        &(struct timespec){ ns / 1000000000, ns % 1000000000 }, NULL);
}

#endif
