#include "runner/os/linux/threads.h"
#include "tests/unit/harness/test.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

static int cpu_count(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 0;
}

struct child {
    sem_t untied;
    int cpus;
};

static void *count_when_untied(void *argument)
{
    struct child *child = argument;
    sem_wait(&child->untied);
    child->cpus = cpu_count();
    return NULL;
}

TEST(untying_frees_a_thread_and_those_it_started)
{
    int cpus = cpu_count();
    struct threads threads = threads_list(arena, getpid());
    CHECK(threads.count >= 1 && threads.items[0].id == getpid() && !threads.items[0].stopped);
    thread_tie(&threads.items[0], threads.items[0].cpu);
    int cpus_while_tied = cpu_count();

    struct child child;
    pthread_t thread;
    sem_init(&child.untied, 0, 0);
    CHECK(pthread_create(&thread, NULL, count_when_untied, &child) == 0);
    threads_untie(&threads);
    sem_post(&child.untied);
    pthread_join(thread, NULL);

    CHECK_EQUAL(cpus_while_tied, 1);
    CHECK_EQUAL(cpu_count(), cpus);
    CHECK_EQUAL(child.cpus, cpus);
}
