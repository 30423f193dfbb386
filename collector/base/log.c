#include "collector/base/log.h"

#include "core/base/text.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

void log_line(const char *format, ...)
{
    struct arena arena = { 0 };
    va_list args;
    va_start(args, format);
    const char *line = arena_vprintf(&arena, format, args);
    va_end(args);

    char moment[32];
    struct tm parts;
    time_t now = time(NULL);
    strftime(moment, sizeof moment, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));

    line = text_printable(&arena, text_clean(&arena, line, strlen(line)));
    fprintf(stderr, "%s %s\n", moment, line);
    arena_free(&arena);
}
