#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const codes[] = {
    [ERR_NONE] = "none",
    [ERR_USAGE] = "bad_usage",
    [ERR_INPUT] = "bad_input",
    [ERR_LIMIT] = "limit_exceeded",
    [ERR_NOT_FOUND] = "not_found",
    [ERR_CONFLICT] = "conflict",
    [ERR_UNAUTHORIZED] = "unauthorized",
    [ERR_FORBIDDEN] = "forbidden",
    [ERR_UNAVAILABLE] = "unavailable",
    [ERR_MEASUREMENT] = "measurement_failed",
    [ERR_NO_FRAMES] = "measurement_failed",
    [ERR_SYSTEM] = "system_error",
};

void error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
    /* An argument may be the message that is being replaced. */
    char message[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);

    err->kind = kind;
    memcpy(err->message, message, strlen(message) + 1);
}

void error_prefix(struct error *err, const char *format, ...)
{
    char context[sizeof err->message / 4];
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);

    error_set(err, err->kind, "%s: %s", context, err->message);
}

const char *error_code(enum error_kind kind)
{
    return codes[kind];
}

enum error_kind error_kind_of(const char *code)
{
    for (size_t kind = ERR_USAGE; kind < COUNT(codes); kind++)
        if (strcmp(codes[kind], code) == 0)
            return (enum error_kind)kind;
    return ERR_SYSTEM;
}
