#include "tests/e2e/probe/programs/cases/cases.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

enum {
    WORKERS = 4,
    JOBS = 200000
};

static atomic_int jobs_taken, workers_done;
static sem_t ready, go;

__attribute__((constructor)) static void make_semaphores(void)
{
    sem_init(&ready, 0, 0);
    sem_init(&go, 0, 0);
}

static void *take_jobs(void *unused)
{
    FG_THREAD("worker");
    for (int32_t job; (job = jobs_taken++) < JOBS;) {
        FG_SCOPE("job");
        FG_SCOPE("step");
        FG_COUNTER("jobs", 1);
        FG_CHECKSUM(&job, sizeof job);
    }
    workers_done++;
    return unused;
}

CASE(pool)
{
    FG_THREAD("game");
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        workers[i] = thread_start(take_jobs, NULL);
    while (workers_done < WORKERS) {
        play("tick", 1);
        usleep(200);
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    FG_FRAME();
}

static void *one_task(void *unused)
{
    FG_SCOPE("task");
    return unused;
}

CASE(thread_each_frame)
{
    for (int frame = 0; frame < 100; frame++) {
        pthread_join(thread_start(one_task, NULL), NULL);
        FG_FRAME();
    }
}

static void *block_until_told(void *role)
{
    FG_THREAD(role);
    FG_BEGIN("life");
    FG_BEGIN_WAIT("idle");
    sem_post(&ready);
    sem_wait(&go);
    FG_END();
    FG_END();
    return NULL;
}

CASE(blocked_threads)
{
    pthread_t woken = thread_start(block_until_told, "woken");
    sem_wait(&ready);
    play("tick", 500);
    sem_post(&go);
    pthread_join(woken, NULL);

    pthread_detach(thread_start(block_until_told, "never woken"));
    sem_wait(&ready);
    play("tick", 500);
}

static _Noreturn void *spin(void *unused)
{
    (void)unused;
    FG_BEGIN("life");
    sem_post(&ready);
    for (;;) {
        FG_SCOPE("poll");
    }
}

static _Noreturn void *quit(void *unused)
{
    (void)unused;
    exit(0);
}

CASE(exit_from_a_thread)
{
    for (int i = 0; i < 2; i++) {
        pthread_detach(thread_start(spin, NULL));
        sem_wait(&ready);
    }
    play("tick", 20);
    pthread_detach(thread_start(quit, NULL));
    for (;;)
        play("tick", 1);
}

static void *mark_frames(void *unused)
{
    FG_FRAME();
    play("tick", 300);
    return unused;
}

CASE(two_threads_mark_frames)
{
    pthread_t other = thread_start(mark_frames, NULL);
    mark_frames(NULL);
    pthread_join(other, NULL);
}
