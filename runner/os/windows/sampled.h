/* One process under the sampler, with its file of samples. */
#ifndef RUNNER_OS_WINDOWS_SAMPLED_H
#define RUNNER_OS_WINDOWS_SAMPLED_H

#include "runner/os/windows/win32.h"

struct sampled;

/* NULL unless it is a 64-bit process of that job. Its id is not reused until sampled_close. */
struct sampled *sampled_open(HANDLE job, DWORD id, const char *folder, const char *stream);

/* One sample of each running thread. Gives the seconds that took. */
double sampled_take(struct sampled *process);

/* NULL is allowed. */
void sampled_close(struct sampled *process);

#endif
