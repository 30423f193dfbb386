/* The control groups that limit this process and its children. `root` is put before the system's
 * paths, and is "" except in tests. */
#ifndef RUNNER_OS_LINUX_CGROUPS_H
#define RUNNER_OS_LINUX_CGROUPS_H

/* The tightest CPU quota of our group and those above it, in cores; INFINITY if there is none. */
double cgroups_cpu_quota(const char *root);

#endif
