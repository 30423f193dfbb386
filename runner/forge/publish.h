/* Showing a job (core/report/job.h) wherever the CI system can. */
#ifndef RUNNER_FORGE_PUBLISH_H
#define RUNNER_FORGE_PUBLISH_H

#include "core/report/job.h"
#include "runner/forge/detect.h"

#include <jansson.h>
#include <stdio.h>

/* GitHub: the step summary, annotations, the commit status and the comment. GitLab: the comment.
 * TeamCity: service messages. The pull request and commit are those of `forge`, never the job's.
 * Under workflow_run there is only a comment, on the job's pull request if the event bears it out.
 *
 * Whatever fails becomes a warning that says why, and the answer is false. Annotations and service
 * messages go to `log`: standard output, as the systems document, unless that is holding JSON. */
bool forge_publish(const struct forge *forge, const struct job *job, FILE *log);

/* GitLab's Code Quality report, which marks each regression's line in a merge request. */
json_t *gitlab_code_quality(const struct job *job);

#endif
