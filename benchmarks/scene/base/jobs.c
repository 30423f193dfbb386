#include "benchmarks/scene/base/jobs.h"

#include "benchmarks/scene/base/system.h"
#include "framegate.h"

#include <stdatomic.h>
#include <stdlib.h>

struct job_pool {
    const char *role;
    bool spin;
    int thread_count;
    pthread_t *threads;

    pthread_mutex_t lock; /* guards everything below */
    pthread_cond_t work_posted, batch_done;
    atomic_uint postings; /* spinners watch this without the lock */
    job_function *run;
    void *context;
    int count, started, finished;
    bool closing;
};

static void post(struct job_pool *pool)
{
    pool->postings++;
    pthread_cond_broadcast(&pool->work_posted);
}

static void idle(struct job_pool *pool)
{
    if (!pool->spin) {
        pthread_cond_wait(&pool->work_posted, &pool->lock);
        return;
    }
    unsigned seen = pool->postings;
    pthread_mutex_unlock(&pool->lock);
    while (pool->postings == seen)
        continue;
    pthread_mutex_lock(&pool->lock);
}

static void run_next_job(struct job_pool *pool)
{
    int index = pool->started++;
    pthread_mutex_unlock(&pool->lock);
    pool->run(pool->context, index);
    pthread_mutex_lock(&pool->lock);
    if (++pool->finished == pool->count)
        pthread_cond_signal(&pool->batch_done);
}

static void *work(void *argument)
{
    struct job_pool *pool = argument;
    FG_THREAD(pool->role);
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->started < pool->count)
            run_next_job(pool);
        else
            idle(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

struct job_pool *jobs_new(const char *role, int thread_count, bool spin)
{
    struct job_pool *pool = allocate(1, sizeof *pool);
    pool->role = role;
    pool->spin = spin;
    pool->thread_count = thread_count;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_posted, NULL);
    pthread_cond_init(&pool->batch_done, NULL);
    if (thread_count > 0)
        pool->threads = allocate(thread_count, sizeof *pool->threads);
    for (int i = 0; i < thread_count; i++)
        pool->threads[i] = thread_start(work, pool);
    return pool;
}

void jobs_free(struct job_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    post(pool);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->batch_done);
    pthread_cond_destroy(&pool->work_posted);
    pthread_mutex_destroy(&pool->lock);
    free(pool->threads);
    free(pool);
}

void jobs_start(struct job_pool *pool, job_function *run, void *context, int count)
{
    if (pool->thread_count == 0) {
        for (int i = 0; i < count; i++)
            run(context, i);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->run = run;
    pool->context = context;
    pool->count = count;
    pool->started = pool->finished = 0;
    post(pool);
    pthread_mutex_unlock(&pool->lock);
}

void jobs_wait(struct job_pool *pool)
{
    if (pool->thread_count == 0)
        return;
    FG_BEGIN_WAIT("wait");
    pthread_mutex_lock(&pool->lock);
    while (pool->finished < pool->count)
        pthread_cond_wait(&pool->batch_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    FG_END();
}
