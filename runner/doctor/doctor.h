/* Tries what can only be known on the user's machine. Each check goes through the code that the
 * other commands use, and leaves nothing behind.
 *
 * The caller calls interrupt_catch first, and holds the host's lock for a check that measures.
 */
#ifndef RUNNER_DOCTOR_DOCTOR_H
#define RUNNER_DOCTOR_DOCTOR_H

#include "core/base/arena.h"

enum check_result {
    CHECK_WORKS,
    CHECK_FAILS,
    CHECK_NOT_TRIED,
    CHECK_RESULT_COUNT,
};

struct diagnosis {
    enum check_result result;
    const char *message; /* sentences, which lines of a program's output may follow */
    const char *advice;  /* what to do; NULL if there is nothing */
};

/* What checks share. Set `arena`, and end with doctor_close. */
struct doctor {
    struct arena *arena;
    const char *folder; /* a temporary one, which a check that measures can count on */

    /* Made for the first check that needs it. */
    struct compiled_game {
        struct diagnosis diagnosis; /* of the build; its message is NULL until then */
        const char *program, *compiler;
    } game;

    struct diagnosis collector; /* likewise */
};

struct doctor_check {
    const char *name;
    struct diagnosis (*run)(struct doctor *doctor);
    bool measures;
};

#define DOCTOR_CHECK_COUNT 9
extern const struct doctor_check doctor_checks[DOCTOR_CHECK_COUNT];

struct diagnosis doctor_try(struct doctor *doctor, const struct doctor_check *check);

void doctor_close(struct doctor *doctor);

#endif
