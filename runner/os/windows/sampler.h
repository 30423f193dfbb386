/* Samples the processes of a job from a thread of the runner. See probe/sampler/format.h. */
#ifndef RUNNER_OS_WINDOWS_SAMPLER_H
#define RUNNER_OS_WINDOWS_SAMPLER_H

#include "runner/os/windows/win32.h"

struct sampler;

/* The launch's texts have to outlast the sampler. If it cannot start, it leaves no files. */
struct sampler *sampler_start(HANDLE job, const struct launch *launch);

/* Completes the files, and frees it. NULL is allowed. */
void sampler_stop(struct sampler *sampler);

#endif
