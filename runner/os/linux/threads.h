/* The threads of another process: where they are, and choosing where they wake. */
#ifndef RUNNER_OS_LINUX_THREADS_H
#define RUNNER_OS_LINUX_THREADS_H

#include "core/base/arena.h"

#include <sched.h>
#include <sys/types.h>

struct thread {
    pid_t id;
    int cpu; /* where it last ran */
    bool stopped;

    bool tied;
    int tied_to;
    cpu_set_t own_cpus; /* from before it was tied */
};

/* Oldest first. Empty if the process has gone. */
struct threads {
    pid_t process;
    struct thread *items;
    size_t count;
};

struct threads threads_list(struct arena *arena, pid_t process);

/* Has a waiting thread wake on `cpu`, if it may run there. */
void thread_tie(struct thread *thread, int cpu);

/* Gives the tied threads their own CPUs back, and with them any thread that they have started. One
 * that is being started at this very moment can be missed, and then keeps its one CPU. */
void threads_untie(const struct threads *threads);

#endif
