/* Seeded simulations, for the cases that no recording has enough of. */
#ifndef BENCHMARKS_ACCURACY_SIMULATED_H
#define BENCHMARKS_ACCURACY_SIMULATED_H

#include "benchmarks/accuracy/judges.h"

/* A stored baseline on a quiet machine, whose jobs vary by 0.8%. Its history has two real steps. */
struct score simulate_quiet_machine(uint64_t seed, size_t trials, size_t history_jobs,
                                    size_t runs_per_job, double change_pct);

/* Jobs of five unchanged benchmarks, each adding pairs until its verdict is clear or it has 20. The
 * machines range from quiet to far noisier than the threshold. A trial is a job. */
struct score simulate_clean_jobs(uint64_t seed, size_t jobs);

#endif
