#include "probe/hook/system.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>

FILE *system_open_events(void)
{
    char path[PATH_MAX];
    const char *stream = getenv("FRAMEGATE_STREAM");
    snprintf(path, sizeof path, "%s.events", stream ? stream : "");
    return stream ? fopen(path, "ae") : NULL;
}

int64_t system_thread_cpu_ns(void)
{
    struct timespec cpu;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    return cpu.tv_sec * INT64_C(1000000000) + cpu.tv_nsec;
}
