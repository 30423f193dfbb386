/* Plays made-up programs on a made-up machine, frame by frame, and records them as real runs. */
#ifndef BENCHMARKS_VERDICT_PLAY_H
#define BENCHMARKS_VERDICT_PLAY_H

#include "benchmarks/verdict/host.h"
#include "benchmarks/verdict/program.h"

/* `seed` decides the run's own luck: its length, its noise, and which stalls and pauses come. */
struct run play_alone(struct arena *arena, struct host *host, const struct program *program,
                      uint64_t seed);

/* The first program has the first turn. */
void play_lockstep(struct arena *arena, struct host *host, const struct program *const programs[2],
                   const uint64_t seeds[2], struct turn_plan turns, struct run runs[2]);

/* The definition of a program's speed: its frame times alone on a quiet machine, free of any cap,
 * averaged over many runs. */
struct true_speed {
    double *frames_ms; /* of the frames that every run plays */
    size_t frame_count;
    double mean_ms;       /* after warmup */
    double with_queue_ms; /* the same, with the work that is still queued at the end */
};
struct true_speed play_true_speed(struct arena *arena, const struct program *program);

#endif
