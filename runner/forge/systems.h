/* What forge_publish does on each system. They warn of what fails, and then return false. */
#ifndef RUNNER_FORGE_SYSTEMS_H
#define RUNNER_FORGE_SYSTEMS_H

#include "core/base/buffer.h"
#include "core/report/job.h"
#include "runner/forge/detect.h"

#include <jansson.h>

bool github_publish(struct arena *arena, const struct forge *forge, const struct job *job);
bool gitlab_publish(struct arena *arena, const struct forge *forge, const struct job *job);

/* Lines that the system reads from the job's log. */
void github_annotations(struct buffer *out, const struct job *job);
void teamcity_messages(struct buffer *out, const struct job *job);

#endif
