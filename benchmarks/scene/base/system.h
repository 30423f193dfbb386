/* Resources the scene cannot run without. On failure these say why and exit with status 1. */
#pragma once

#include <pthread.h>
#include <stddef.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Zeroed memory, released with free. */
void *allocate(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);
pthread_t thread_start(void *(*run)(void *), void *argument);
