/* What a bisection found, for a terminal and as the document of docs/bisect.md. */
#ifndef RUNNER_BISECT_REPORT_H
#define RUNNER_BISECT_REPORT_H

#include "runner/bisect/bisect.h"

/* One line on standard output; it fits `stepped`. */
void bisect_print_step(const struct bisection *bisection, const struct step *step);

/* The conclusion, as text or as JSON. Sets the exit code. */
void bisect_print(const struct bisection *bisection);

/* The command that searches what is left of the range. */
const char *bisect_resume_command(const struct bisection *bisection);

#endif
