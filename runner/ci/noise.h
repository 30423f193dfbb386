/* Where a job finds and keeps what is known of a benchmark's noise. The collector's comes only from
 * the main branch's history; the cache stands in where it has none. Nothing here fails a job. */
#ifndef RUNNER_CI_NOISE_H
#define RUNNER_CI_NOISE_H

#include "runner/ci/task.h"

struct noise task_recall_noise(const struct task *task);
void task_learn_noise(const struct task *task, const struct ab_outcome *outcome);

#endif
