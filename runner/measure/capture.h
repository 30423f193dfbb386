/* The file that another tool writes during a run. It is the user's, so it is never removed. */
#ifndef RUNNER_MEASURE_CAPTURE_H
#define RUNNER_MEASURE_CAPTURE_H

#include "core/base/error.h"
#include "core/base/table.h"

struct capture {
    const char *path; /* in its last part, `*` stands for any text */
    struct table earlier_stamps;
};

/* Before the run. A relative path is from `folder`, which may be NULL. */
struct capture capture_expect(struct arena *arena, const char *folder, const char *path);

/* The one file that has been written since; else NULL, with ERR_NOT_FOUND if there is none. */
MUST_USE const char *capture_written(struct arena *arena, struct capture *capture,
                                     struct error *err);

#endif
