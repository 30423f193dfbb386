/* The file that a sampler writes and the runner reads: a header, and then records. The two come
 * from one release, so it is in the machine's own layout and has no version. */
#ifndef PROBE_SAMPLER_FORMAT_H
#define PROBE_SAMPLER_FORMAT_H

#include "probe/source/wire.h"

/* The folder in which each process makes a file, and the CPU time between a thread's samples. */
#define SAMPLES_FOLDER_VARIABLE "FRAMEGATE_SAMPLES"
#define SAMPLES_PERIOD_VARIABLE "FRAMEGATE_SAMPLE_NS"
#define SAMPLES_FILE_PREFIX "samples-"

#define SAMPLES_FILE_BYTES ((uint64_t)1 << 30) /* at most */
#define SAMPLE_MAX_STACK_BYTES 16384
#define SAMPLE_REGISTERS 17 /* by DWARF's numbers for x86-64; the last is the program counter */

/* On Windows the probe leaves its thread_locator in a file of this name and the thread's id. */
#define LOCATOR_FILE_PREFIX "thread-"

enum sample_clock {
    SAMPLE_CLOCK_PERF,
    SAMPLE_CLOCK_TIMER, /* since perf_event_open was refused */
    SAMPLE_CLOCK_WALL,  /* on Windows */
    SAMPLE_CLOCK_COUNT,
};

struct samples_header {
    uint64_t used_bytes; /* with this header; more than the file's size if records were dropped */
    uint64_t clock;
    char program[4096];
};

enum sample_kind {
    SAMPLE_UNFINISHED, /* the process ended while writing it */
    SAMPLE_STACK,
    SAMPLE_MAPS, /* text as in /proc/self/maps follows the record's head */
};

struct sample_head {
    uint32_t bytes; /* with this head; a multiple of 8 */
    uint32_t kind;
};

/* A copy of the stack follows, from `stack_start` up. */
struct sample {
    struct sample_head head;
    uint64_t cpu_ns;       /* that it stands for */
    uint64_t stream_bytes; /* the size of the probe's stream, which tells the frame */
    uint32_t role, path;   /* the stream's ids, or 0 */
    uint64_t is_first_thread;
    uint64_t stack_start;
    uint64_t registers[SAMPLE_REGISTERS];
};

#endif
