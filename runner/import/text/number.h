/* Numbers as spreadsheets write them: 1234.5, 1,234.5, 1.234,5 or 1 234,5. */
#ifndef RUNNER_IMPORT_TEXT_NUMBER_H
#define RUNNER_IMPORT_TEXT_NUMBER_H

#include "core/base/base.h"

/* `decimal_mark` is '.' or ','. The other one, a space or an apostrophe may set off groups of
 * exactly three digits. False unless the whole text is a finite number. */
MUST_USE bool number_read(const char *text, char decimal_mark, double *number);

/* Whether the text stands for "no value": nothing, NA, NaN and the like. */
bool number_is_absent(const char *text);

#endif
