/* Simulated comparisons with known answers. */
#ifndef TESTS_UNIT_VERDICT_FIXTURE_H
#define TESTS_UNIT_VERDICT_FIXTURE_H

#include "benchmarks/accuracy/sheet.h"
#include "core/base/json.h"
#include "core/comparison/compare.h"
#include "tests/unit/harness/test.h"

#define FIXTURE_FRAMES 120
#define FIXTURE_MAX_RUNS 24
#define RASTER 4 /* the block that tests slow */

struct fixture {
    struct arena *arena;
    struct random random;
    size_t count;
    struct sheet base[FIXTURE_MAX_RUNS], head[FIXTURE_MAX_RUNS];

    /* Made from the sheets by fixture_input, and then the test's to edit. */
    struct run base_runs[FIXTURE_MAX_RUNS], head_runs[FIXTURE_MAX_RUNS];
    struct comparison_input input;
};

extern const struct disturbance no_noise, busy_machine;

/* Two equal sides. */
struct fixture *fixture_new(struct arena *arena, size_t count, struct disturbance noise);

/* Slows head's frames from `first` up to `end` in every run. */
void fixture_slow(struct fixture *fixture, size_t first, size_t end, double factor);

struct comparison_input *fixture_input(struct fixture *fixture, enum schedule schedule);

/* Gives the input that many jobs of history, which vary by `deviation`. */
void fixture_history(struct fixture *fixture, size_t jobs, double deviation);

/* Gives the run one counter, with the same value in every frame. */
void fixture_counter(struct arena *arena, struct run *run, const char *name, double value);

bool read_policy(struct arena *arena, struct bytes text, struct policy *policy, struct error *err);

/* These take JSON with ' for ". */
struct bytes quoted(struct arena *arena, const char *text);
struct policy policy_of(struct arena *arena, const char *text);

/* The result lasts until the next call. */
json_t *judged(const struct comparison_input *input);

struct decision decision_of(struct arena *arena, const json_t *result);

/* A value by its path, such as "blocks.0.path"; NULL if there is none. */
const json_t *value_at(const json_t *result, const char *path);
const char *text_at(const json_t *result, const char *path);
double figure_at(const json_t *result, const char *path);

/* The message of the caveat with that code, or NULL. */
const char *caveat(const json_t *result, const char *code);

#endif
