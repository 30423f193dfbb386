#pragma once

#include "benchmarks/scene/regressions.h"

#include <stdbool.h>

enum workload {
    WORKLOAD_CITY,
    WORKLOAD_STORM
};

struct options {
    enum workload workload;
    int frames;
    int width;
    int workers;
    bool spin;
    bool pipeline;
    int device_us, device_depth;
    bool drain;
    const char *save_frame; /* or NULL */
    struct regressions regress;
};

/* Exits with status 0 after --help, and with 2 after explaining a mistake. */
struct options options_parse(int argc, char **argv);
