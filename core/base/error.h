/* A failure is described once, where the facts are known. Its kind picks the HTTP status. */
#ifndef CORE_BASE_ERROR_H
#define CORE_BASE_ERROR_H

#include "core/base/base.h"

enum error_kind {
    ERR_NONE,
    ERR_USAGE,        /* a wrong command line */
    ERR_INPUT,        /* a wrong file or request */
    ERR_LIMIT,        /* past a stated limit */
    ERR_NOT_FOUND,    /* what was named does not exist */
    ERR_CONFLICT,     /* at odds with what is stored */
    ERR_UNAUTHORIZED, /* no valid token */
    ERR_FORBIDDEN,    /* a token without the scope */
    ERR_UNAVAILABLE,  /* worth trying again */
    ERR_MEASUREMENT,  /* the benchmark crashed, hung or left no usable recording */
    ERR_NO_FRAMES,    /* it ran well, and has no probe in it */
    ERR_SYSTEM,       /* the operating system or the database failed us */
};

struct error {
    enum error_kind kind;
    char message[4096];
};

/* Describes the failure and yields false: `return fail(err, ERR_INPUT, "...", ...);` */
#define fail(err, ...) (error_set((err), __VA_ARGS__), error_false())

/* Puts "CONTEXT: " before the message and yields false, for callers that know the file or line. */
#define fail_within(err, ...) (error_prefix((err), __VA_ARGS__), error_false())

void error_set(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Inline so that analysers see the value; a function so that a bare `fail(...);` does not warn. */
static inline bool error_false(void)
{
    return false;
}

/* The stable "code" of an error document, and back. An unknown code is ERR_SYSTEM. */
const char *error_code(enum error_kind kind);
enum error_kind error_kind_of(const char *code);

#endif
