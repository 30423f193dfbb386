/* Made-up programs, and changes to them. Nothing here knows how a verdict is reached. */
#ifndef BENCHMARKS_VERDICT_PROGRAM_H
#define BENCHMARKS_VERDICT_PROGRAM_H

#include "core/base/random.h"

#define PROGRAM_MAX_STALLS 16
#define POOL_THREADS 4
#define MOST_SHIFT 3 /* frames by which a change moves stalls */

/* What works beside the frame's thread. */
enum helper {
    HELPER_NONE,
    HELPER_POOL,   /* threads that the frame waits for */
    HELPER_RENDER, /* a thread that works one frame behind */
    HELPER_GPU,    /* likewise, but it goes on while the program is parked */
    HELPER_QUEUE,  /* a GPU that is waited for only after the last frame */
    HELPER_LOADER, /* a thread that reads ahead from a disk */
    HELPER_COUNT,
};

/* Where a recording shows the time that the frame's thread waits. */
enum waits {
    WAITS_MARKED,
    WAITS_IN_A_BLOCK, /* an ordinary one */
    WAITS_OUTSIDE,    /* any block */
    WAITS_COUNT,
};

enum record {
    RECORD_ALL,    /* as the probe does: blocks, CPU times, delays and the shut-down */
    RECORD_BLOCKS, /* as another tool's trace does */
    RECORD_FRAMES,
};

struct planted_stall {
    size_t frame, length;
    double ms;     /* added to each of those frames */
    double chance; /* that a run has it */
};

struct program {
    size_t frames;
    double length_spread; /* runs are longer or shorter by up to this share */

    /* The work of a frame. The scene scales the first two. */
    double main_ms, helper_ms, outside_ms;
    double wave, wave_frames;
    size_t step_frame;
    double step, helper_step; /* factors from that frame on; the second only on the helper */
    size_t warmup_frames;
    double warmup; /* a factor on the first frame, which fades over the others */
    size_t stretch_first, stretch_end;
    double stretch;
    double frame_noise, run_noise;    /* deviations of logarithms */
    double slow_run_chance, slow_run; /* some runs have this factor on all their work */

    struct planted_stall stalls[PROGRAM_MAX_STALLS];
    size_t stall_count;
    double pause_chance, pause_ms; /* in any frame */
    double tick_frames, tick_ms;   /* a fixed step, which comes once in that many frames */

    enum helper helper;
    enum waits waits;
    double cap_ms, cap_jitter_ms; /* 0 without a cap */
    bool cap_spins, cap_catches_up, cap_skips;

    /* Unless this is 0, the program has two sections, and the second begins at this frame. */
    size_t second_section;
    double loadings_ms[2]; /* before each, give or take half; 0 for none */

    enum record record;
    bool hides_helper, hides_update; /* these have no blocks */
};

enum change {
    CHANGE_NONE,
    CHANGE_SLIGHT,
    CHANGE_LESS_WORK,
    CHANGE_FIXED_COST_GONE,
    CHANGE_SMOOTHED,
    CHANGE_STALLS_MOVED,
    CHANGE_WORK_MOVED,
    CHANGE_HELPER_WORK,
    CHANGE_MORE_WORK,
    CHANGE_STRETCH,
    CHANGE_NEW_STALL,
    CHANGE_STALL_GROWS,
    CHANGE_LONGER_PAUSES,
    CHANGE_COUNT,
};
extern const char *const change_names[CHANGE_COUNT];
extern const char *const helper_names[HELPER_COUNT];

/* A program that has whatever the change needs, such as pauses to lengthen. */
struct program program_draw(struct random *random, enum change change);
struct program program_change(struct random *random, struct program base, enum change change);

/* Multiplies all its work; and gives it a stall that is long enough to be felt. */
void program_scale_work(struct program *program, double factor);
void program_add_stall(struct random *random, struct program *program);

/* Gives it sections, of which the second is the shorter, and a loading before one or both. */
void program_divide(struct random *random, struct program *program);

/* Whether the change gives head a stall that base has not. */
bool change_adds_stall(enum change change);

/* The time of a run's stalls, on average. */
double program_stalls_ms(const struct program *program);

/* The factor on the frame's work. */
double program_scene(const struct program *program, size_t frame);

#endif
