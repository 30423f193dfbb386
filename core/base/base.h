/* What every file of the runner and the collector may assume. */
#ifndef CORE_BASE_BASE_H
#define CORE_BASE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FRAMEGATE_VERSION "0.1.0"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define MUST_USE __attribute__((warn_unused_result))
#if defined(__MINGW32__) && !defined(__clang__) /* where "printf" would mean Microsoft's */
#define PRINTF_LIKE(position, first) __attribute__((format(gnu_printf, position, first)))
#else
#define PRINTF_LIKE(position, first) __attribute__((format(printf, position, first)))
#endif

#define NS_PER_MS 1e6
#define NS_PER_US 1e3
#define BYTES_PER_MIB 1048576.0

/* Borrowed bytes. */
struct bytes {
    const uint8_t *data;
    size_t size;
};

struct words {
    const char **items;
    size_t count;
};

#endif
