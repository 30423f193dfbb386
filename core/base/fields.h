/* Reads a JSON object described as data, so that every document reports mistakes alike:
 *
 *     const struct field fields[] = {
 *         { "benchmark", .text = &name, .max = 200, .required = true },
 *         { "threshold_pct", .number = &threshold, .max = 1000 },
 *     };
 *
 * An absent or null member leaves its destination as it was.
 */
#ifndef CORE_BASE_FIELDS_H
#define CORE_BASE_FIELDS_H

#include "core/base/arena.h"
#include "core/base/error.h"

#include <jansson.h>

struct field {
    const char *name;

    /* Exactly one destination. */
    const char **text; /* copied into the arena */
    double *number;
    size_t *count;
    bool *flag;
    int *choice;              /* an index into `choices` */
    json_t **object, **array; /* borrowed */
    json_t **any;

    const char *const *choices; /* `max` of them; NULL entries cannot be chosen */
    double max;    /* bytes of text, elements of an array, or the largest number; 0 is no limit */
    bool required; /* and, for text, not empty */
};

/* Numbers cannot be negative. Refuses members that the fields do not name. */
MUST_USE bool fields_read(struct arena *arena, const json_t *object, const struct field *fields,
                          size_t count, struct error *err);

/* Skips unknown members, for documents that a later release may have written. */
MUST_USE bool fields_read_known(struct arena *arena, const json_t *object,
                                const struct field *fields, size_t count, struct error *err);

#endif
