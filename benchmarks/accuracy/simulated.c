#include "benchmarks/accuracy/simulated.h"

#include "benchmarks/accuracy/sheet.h"

#include <math.h>

#define FRAMES 60
#define JOB_DEVIATION 0.008
#define BENCHMARKS 5
#define MAX_PAIRS 20

static struct side quiet_job(struct arena *arena, struct random *random, size_t count,
                             double slowness)
{
    const struct disturbance noise = { .run_deviation = 0.002, .frame_deviation = 0.01 };
    slowness *= exp(JOB_DEVIATION * random_normal(random));
    struct run *runs = arena_array(arena, struct run, count);
    for (size_t i = 0; i < count; i++)
        runs[i] = sheet_to_outline(arena, sheet_simulate(arena, random, FRAMES, slowness, noise));
    return (struct side){ .runs = runs, .run_count = count };
}

struct score simulate_quiet_machine(uint64_t seed, size_t trials, size_t history_jobs,
                                    size_t runs_per_job, double change_pct)
{
    struct random random = { seed };
    struct score score = { 0 };
    while (score.trials < trials) {
        struct arena arena = { 0 };
        struct frame_figures *history = arena_array(&arena, struct frame_figures, history_jobs);
        struct comparison_input input = {
            .schedule = SCHEDULE_STORED,
            .policy = policy_default(),
            .history = history,
            .history_count = history_jobs,
        };

        double level = 1;
        for (size_t job = 0; job < history_jobs; job++) {
            if (job == history_jobs / 3 || job == history_jobs * 2 / 3)
                level *= 1.2;
            input.base = quiet_job(&arena, &random, runs_per_job, level);
            history[job] = judges_job_figures(input.base.runs, runs_per_job);
        }
        input.head = quiet_job(&arena, &random, runs_per_job, level * (1 + change_pct / 100));
        judges_score(&input, NULL, &score);
        arena_free(&arena);
    }
    return score;
}

static double log_uniform(struct random *random, double low, double high)
{
    return low * pow(high / low, random_unit(random));
}

/* The common rules are asked at the same looks, as a tool that stops early would ask them. */
static struct score clean_benchmark(struct random *random, enum schedule schedule,
                                    struct disturbance noise)
{
    struct arena arena = { 0 };
    struct run *base = arena_array(&arena, struct run, MAX_PAIRS);
    struct run *head = arena_array(&arena, struct run, MAX_PAIRS);
    struct comparison_input input = { .schedule = schedule,
                                      .policy = policy_default(),
                                      .sequential = true };
    input.policy.job_benchmarks = BENCHMARKS;

    struct score looks = { 0 };
    for (size_t pairs = 0; pairs < MAX_PAIRS && !looks.failed && !looks.passed;) {
        for (size_t look = compare_next_look(pairs); pairs < look; pairs++) {
            double load = exp(0.2 * random_normal(random)); /* which both runs of a pair meet */
            base[pairs] =
                sheet_to_outline(&arena, sheet_simulate(&arena, random, FRAMES, load, noise));
            head[pairs] =
                sheet_to_outline(&arena, sheet_simulate(&arena, random, FRAMES, load, noise));
        }
        input.base = (struct side){ .runs = base, .run_count = pairs };
        input.head = (struct side){ .runs = head, .run_count = pairs };
        judges_score(&input, NULL, &looks);
    }
    arena_free(&arena);
    return looks;
}

struct score simulate_clean_jobs(uint64_t seed, size_t jobs)
{
    struct random random = { seed };
    struct score score = { .trials = jobs };
    for (size_t job = 0; job < jobs; job++) {
        enum schedule schedule = job % 2 ? SCHEDULE_INTERLEAVED : SCHEDULE_LOCKSTEP;
        struct disturbance noise;
        noise.run_deviation = log_uniform(&random, 0.001, 0.1);
        noise.frame_deviation = log_uniform(&random, 0.005, 0.1);
        noise.preemption = log_uniform(&random, 0.001, 0.2);

        struct score all = { 0 };
        for (int benchmark = 0; benchmark < BENCHMARKS; benchmark++) {
            struct score one = clean_benchmark(&random, schedule, noise);
            all.failed += one.failed;
            all.passed += one.passed;
            all.percentage_failed += one.percentage_failed;
            all.mann_whitney_failed += one.mann_whitney_failed;
        }
        score.failed += all.failed > 0;
        score.passed += all.passed == BENCHMARKS;
        score.percentage_failed += all.percentage_failed > 0;
        score.mann_whitney_failed += all.mann_whitney_failed > 0;
    }
    return score;
}
