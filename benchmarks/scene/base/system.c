#include "benchmarks/scene/base/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *require(void *memory)
{
    if (!memory) {
        fputs("scene: out of memory; try a smaller --width\n", stderr);
        exit(1);
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return require(calloc(count, size));
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return require(realloc(memory, count * size));
}

pthread_t thread_start(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, argument);
    if (error) {
        fprintf(stderr, "scene: cannot start a thread: %s; try --workers 0\n", strerror(error));
        exit(1);
    }
    return thread;
}
