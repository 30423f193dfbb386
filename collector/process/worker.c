#include "collector/process/worker.h"

#include "collector/base/log.h"
#include "collector/db/pool.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define IDLE_SECONDS 1
#define TROUBLE_SECONDS 5

struct worker {
    const char *activity;
    worker_job *job;
    struct pool *pool;
    pthread_t thread;
    sem_t stop;
};

/* Returns the seconds to rest for. */
static int work_once(struct worker *worker)
{
    struct error err;
    struct arena arena = { 0 };
    struct store store = { .db = pool_take(worker->pool, &err), .arena = &arena };
    bool worked = false;
    bool ok = store.db && worker->job(&store, &worked, &err);
    if (store.db)
        pool_give_back(worker->pool, store.db);
    arena_free(&arena);

    if (!ok) {
        log_line("error while %s: %s", worker->activity, err.message);
        return TROUBLE_SECONDS;
    }
    return worked ? 0 : IDLE_SECONDS;
}

static bool is_stopped_within(struct worker *worker, int seconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    return sem_timedwait(&worker->stop, &deadline) == 0;
}

static void *work(void *context)
{
    struct worker *worker = context;
    for (int rest_seconds = 0; !is_stopped_within(worker, rest_seconds);)
        rest_seconds = work_once(worker);
    return NULL;
}

static void worker_free(struct worker *worker)
{
    sem_destroy(&worker->stop);
    pool_free(worker->pool);
    free(worker);
}

struct worker *worker_start(const char *activity, worker_job *job, const char *address,
                            struct error *err)
{
    struct worker *worker = memory_resize(NULL, sizeof *worker);
    *worker = (struct worker){ .activity = activity, .job = job, .pool = pool_new(address, 1, 0) };
    sem_init(&worker->stop, false, 0);
    int failure = pthread_create(&worker->thread, NULL, work, worker);
    if (failure) {
        fail(err, ERR_SYSTEM, "cannot start a thread for %s: %s", activity, strerror(failure));
        worker_free(worker);
        return NULL;
    }
    return worker;
}

void worker_stop(struct worker *worker)
{
    if (!worker)
        return;
    sem_post(&worker->stop);
    pthread_join(worker->thread, NULL);
    worker_free(worker);
}
