/* The log goes to standard error, a line at a time. */
#ifndef COLLECTOR_BASE_LOG_H
#define COLLECTOR_BASE_LOG_H

#include "core/base/base.h"

/* Adds the time. No argument can start a line of its own or steer a terminal. */
void log_line(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
