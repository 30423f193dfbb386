/* What Unity's Performance Testing package writes: tests, each with named groups of samples. Its
 * releases 0 and 1 have other names for some members than later ones, and both are read. */
#ifndef RUNNER_IMPORT_DOCUMENTS_UNITY_RESULTS_H
#define RUNNER_IMPORT_DOCUMENTS_UNITY_RESULTS_H

#include "core/base/table.h"
#include "runner/import/documents/times.h"

struct unity_group {
    const char *name;
    bool is_time;
    struct times samples; /* in ms, if they are times */
    double measured;      /* how many there were, which Unity's own servers cut to one; or NaN */
};

struct unity_test {
    const char *name;
    struct unity_group *groups;
    size_t group_count;
};

/* `struct unity_results results = { 0 };` is ready to use, and lives in its own arena. */
struct unity_results {
    struct arena arena;
    struct machine machine;
    struct unity_test *tests; /* a test that ran again is here again */
    size_t count;
    struct table seen;
    bool in_xml;
};

/* PerformanceTestResults.json, or an array of such. */
MUST_USE bool unity_results_read(struct unity_results *results, struct json_stream *json,
                                 struct error *err);

/* The lines that tests print, wherever they stand. */
MUST_USE bool unity_results_find(struct unity_results *results, struct json_stream *json,
                                 struct error *err);

#endif
