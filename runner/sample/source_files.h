/* Finds the source files that debug information names. */
#ifndef RUNNER_SAMPLE_SOURCE_FILES_H
#define RUNNER_SAMPLE_SOURCE_FILES_H

#include "core/base/table.h"
#include "runner/sample/source_text.h"

struct source_file {
    const char *name;            /* from the top of the project, if it is in it */
    const char *path;            /* on this machine; NULL if it is not here */
    struct source_lines lambdas; /* empty until one is asked for */
};

/* Set `arena` and `top`, which may be NULL, and the rest to zero. */
struct source_files {
    struct arena *arena;
    const char *top;

    struct table numbers;
    struct source_file *items;
    size_t count;
    struct words tracked; /* by git, once `is_listed` */
    bool is_listed;
};

/* The compiler may have changed the start of `recorded`, as -ffile-prefix-map does. The answer
 * lasts until the next call. */
struct source_file *source_files_find(struct source_files *files, const char *recorded);

/* The line where the lambda around that line begins; 0 if unknown. */
size_t source_files_lambda(struct source_files *files, const char *recorded, size_t line);

#endif
