/* What the probe and the runner say to each other. docs/raw-stream.md describes it. The two may
 * come from different releases, so nothing here changes; new things go at the end. */
#ifndef PROBE_SOURCE_WIRE_H
#define PROBE_SOURCE_WIRE_H

#include <stddef.h>
#include <stdint.h>

#define RAW_MAGIC "\211FGRAW\r\n"

enum {
    RAW_MAGIC_BYTES = 8,
    RAW_VERSION = 1,
};

/* The counters that say which calls an inferred frame is made of have names that start so. */
#define INFERRED_COUNTERS "inferred frame: "

/* The event of a process in which the hook found frames, when another had the recording. */
#define ALSO_DRAWS_EVENT "also draws"

/* The block that takes the time of those that are past a limit. */
#define OVERFLOW_NAME "(overflow)"

enum raw_type {
    RAW_NONE,
    RAW_HEADER,
    RAW_ROLE,
    RAW_PATH,
    RAW_COUNTER,
    RAW_FRAME,
    RAW_THREAD,
    RAW_CELL,
    RAW_SPAN,
    RAW_HOLD,
    RAW_READING,
    RAW_CHECKSUM,
    RAW_PROBLEM,
    RAW_END,
    RAW_PROGRAM,
    RAW_LOG,
    RAW_MACHINE,
    RAW_HOST,
    RAW_MODULE,
    RAW_GPU,
    RAW_GPU_FRAME,
    RAW_GPU_MEMORY,
    RAW_SECTION,
    RAW_GPU_BLOCKS,
    RAW_TYPE_COUNT,
};

enum problem {
    PROBLEM_STRAY_END = 1,
    PROBLEM_LEFT_OPEN,
    PROBLEM_TOO_MANY_BLOCKS,
    PROBLEM_TOO_DEEP,
    PROBLEM_DROPPED,
    PROBLEM_LONG_NAME,
    PROBLEM_NOT_FINITE,
    PROBLEM_TOO_MANY_ROLES,
    PROBLEM_TOO_MANY_MODULES,
    PROBLEM_TOO_MANY_PROBLEMS,
    PROBLEM_COUNT,
};

/* The two messages of lockstep. They are the same size for ever, and spare fields are zero. */
struct turn_report {
    uint64_t version, parked_ns, parked_cpu_ns, process, thread, cpu, spare[2];
};

struct turn_order {
    uint64_t frames; /* until the next report; 0 to finish alone */
    uint64_t freeze, sent_ns, spare[5];
};

/* Where the runner's sampler finds a thread's role and block. The first three are addresses of
 * pointers, to what holds an id at those offsets. They are NULL for a thread that is not recorded.
 */
struct thread_locator {
    const void *role;
    const void *current, *program; /* the second stands in if the first is in no block */
    size_t role_id_offset, path_id_offset;
};

#endif
