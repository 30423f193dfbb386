/* Files for the tests of framegate.yml. */
#ifndef TESTS_UNIT_CONFIG_EXAMPLE_H
#define TESTS_UNIT_CONFIG_EXAMPLE_H

#include "runner/config/config.h"
#include "tests/unit/import/importing.h"

/* The shortest valid file. It has three lines, and may be continued inside "city". */
#define SMALLEST "benchmarks:\n  city:\n    command: ./game\n"

/* A file that uses nearly every key, an anchor and text beyond ASCII. */
extern const char example_text[];

/* Fails the test if the text is refused. */
struct config parsed(struct arena *arena, const char *text);

#endif
