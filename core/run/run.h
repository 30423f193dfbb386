/* One execution of a benchmark. Blocks and counters stay compressed and are unpacked one at a
 * time. A run comes from the builder or from a file, and both leave it valid, so reading it cannot
 * fail. Unknown text is NULL, and an unknown count is zero. */
#ifndef CORE_RUN_RUN_H
#define CORE_RUN_RUN_H

#include "core/base/arena.h"
#include "core/run/figures.h"

#define RUN_MAX_FRAMES 1000000
#define RUN_MAX_BLOCKS 65536
#define RUN_MAX_COUNTERS 16384
#define RUN_MAX_BYTES ((size_t)256 << 20) /* of a file, and of its contents unpacked */
#define RUN_MAX_MANIFEST_BYTES ((size_t)32 << 20)
#define RUN_MAX_DEPTH 256
#define RUN_MAX_NAME_BYTES 4096
#define RUN_MAX_SECTIONS 100 /* marks, of sections and loadings together */
#define RUN_MAX_NOTES 1000
#define RUN_MAX_LOGS 10000
#define RUN_MAX_LOG_BYTES 1024
#define RUN_MAX_TIME_NS INT64_C(1000000000000000) /* eleven days: sums cannot overflow */
#define SUBMISSION_MAX_RUNS 200
#define SUBMISSION_MAX_FRAMES 10000000 /* in the collector, which holds their times in memory */

#define MAIN_THREAD "main"

/* A block in one frame, summed over its role's threads. A block that was open all through a frame
 * has time but no calls. */
struct cell {
    uint32_t frame, calls;
    int64_t self_ns, total_ns;
};

/* One call of a block that has no children. */
static inline struct cell cell_of_call(uint32_t frame, int64_t ns)
{
    return (struct cell){ .frame = frame, .calls = 1, .self_ns = ns, .total_ns = ns };
}

/* One exact call, for a timeline. The first frame starts at 0. */
struct span {
    uint32_t lane; /* tells the threads of one role apart */
    int64_t start_ns, duration_ns;
};

/* A counter's value in one frame. */
struct reading {
    uint32_t frame;
    double value;
};

struct block {
    const char *thread, *path;
    const char *source; /* "FILE:LINE" where it begins; NULL if unknown */
    bool wait;
    struct bytes cells, spans; /* segments */
};

struct counter {
    const char *name;
    struct bytes readings; /* a segment */
};

/* What the program said, and when. Times count as those of spans do. */
struct log_message {
    size_t frame;
    int64_t time_ns;
    const char *thread, *text;
};

enum known {
    KNOWN_NOT,
    KNOWN_FALSE,
    KNOWN_TRUE,
};

/* Where a PGO profile came from. */
struct training {
    const char *commit;
    struct words benchmarks;
    bool has_age;
    size_t age_commits; /* from that commit to the one that was built */
};

/* A list is unknown while its items are NULL, and may be known to be empty. */
struct build {
    const char *compiler, *linker, *flags;
    const char *sha256, *build_id, *profile_sha256;
    const char *file_name;        /* of the program that ran */
    const char *libraries_sha256; /* of those that it loaded, other than the system's */
    enum known optimised, lto;
    enum known pgo;          /* optimised with a profile */
    enum known instrumented; /* to record one, or for coverage */
    struct words sanitizers;
    struct training training;
    size_t code_bytes;
};

/* As far as their hashes tell. */
bool builds_have_same_code(const struct build *a, const struct build *b);

struct machine {
    const char *name; /* the class of comparable hosts: the user's word, or made from the rest */
    const char *cpu, *os, *gpu;
    size_t cores;
    const char *host, *driver;
    double cpu_quota; /* in cores; 0 unless one applies that is less than `cores` */
};

struct source {
    const char *format;     /* "probe", "csv", "presentmon" and so on */
    const char *frame_time; /* what a frame's time means; runs that differ are incomparable */
    const char *detail;     /* for people: the stream, column and unit, or the clock */
};

/* How runs met. A run made alone is unpaired; only comparisons are stored. */
enum schedule {
    SCHEDULE_UNPAIRED,
    SCHEDULE_INTERLEAVED,
    SCHEDULE_LOCKSTEP,
    SCHEDULE_STORED,
    SCHEDULE_COUNT,
};
extern const char *const schedule_names[SCHEDULE_COUNT];

static inline bool schedule_is_paired(enum schedule schedule)
{
    return schedule == SCHEDULE_INTERLEAVED || schedule == SCHEDULE_LOCKSTEP;
}

enum side_name {
    SIDE_NONE,
    SIDE_BASE,
    SIDE_HEAD,
    SIDE_COUNT,
};
extern const char *const side_names[SIDE_COUNT];

/* Something the reader of a result should know. The code is stable; the message is for people. */
struct note {
    const char *code, *message;
};

/* In lockstep: the frames of a run's first turn, and of each later one. */
struct turn_plan {
    size_t first, frames;
};

/* The frames from `first_frame` up to the next one's; or a loading, which is a part of that frame
 * or comes after the last. sections.h has more. */
struct run_section {
    const char *name; /* no other of its kind has it */
    bool is_loading;
    size_t first_frame;
    int64_t ns; /* that a loading took */
};

struct run {
    size_t frame_count;
    size_t first_frame; /* in the run that this is a section of */
    const int64_t *frame_ns;

    /* More about each frame. Any of these may be NULL. */
    const int64_t *cpu_ns;      /* the whole process's CPU time */
    const int64_t *main_cpu_ns; /* that of the thread that marks frames */
    const int64_t *delay_ns;    /* how long that thread was ready to run, and had no core */
    const int64_t *checksums;   /* 32 bits of the output's checksum so far */

#define MEMBER(member, ...) int64_t member;
    RUN_FIGURES(NO_FIGURE, MEMBER)
#undef MEMBER
    struct profile *profile; /* NULL unless the run was sampled */

    struct run_section *sections; /* in order; with any, every frame is in one */
    size_t section_count;
    struct block *blocks; /* ordered by block_order */
    size_t block_count;
    struct counter *counters; /* ordered by name */
    size_t counter_count;
    struct log_message *logs; /* ordered by time */
    size_t log_count;
    struct note *notes; /* they become caveats of every comparison */
    size_t note_count;

    const char *checksum;
    const char *command;
    struct program_file {
        const char *path;
        size_t size;
        struct words modules; /* every file of code that it loaded, itself included */
    } program;                /* as the probe reported it; .fgrun files do not keep it */
    const char *started_at;   /* RFC 3339, UTC */
    struct source source;
    struct build build;
    struct machine machine;

    enum schedule schedule;
    enum side_name side;
    size_t pair; /* from 1 */
    struct turn_plan turns;
};

/* Cells and readings are ordered by frame, spans by start. A frame without one is absent. */
struct cell *block_cells(struct arena *arena, const struct block *block, size_t *count);
struct span *block_spans(struct arena *arena, const struct block *block, size_t *count);
struct reading *counter_readings(struct arena *arena, const struct counter *counter, size_t *count);

/* block_order, for qsort over blocks. */
int block_compare(const void *a, const void *b);

/* NULL if the run has none. */
const struct block *run_find_block(const struct run *run, const char *thread, const char *path);

/* Adds a note, unless the run is at RUN_MAX_NOTES. */
void run_note(struct arena *arena, struct run *run, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Adds a log message, unless the run is at RUN_MAX_LOGS. It copies and repairs the texts, and
 * shortens a long one. */
void run_log(struct arena *arena, struct run *run, struct log_message message);

/* The frame's time without the machine's delay, and so never less than its thread's CPU time. */
double run_undelayed_ms(const struct run *run, size_t frame);

/* The run without its profile, blocks, counters, log messages, delays and frames' checksums: what
 * is kept when raw data expires. */
struct run run_outline(const struct run *run);

#endif
