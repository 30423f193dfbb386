#include "collector/db/pool.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

struct pool {
    const char *address;
    int wait_seconds;
    sem_t permits;
    pthread_mutex_t lock;
    size_t idle_count;
    struct db *idle[];
};

struct pool *pool_new(const char *address, size_t size, int wait_seconds)
{
    struct pool *pool = memory_resize(NULL, sizeof *pool + size * sizeof pool->idle[0]);
    *pool = (struct pool){ .address = address, .wait_seconds = wait_seconds };
    sem_init(&pool->permits, false, (unsigned)size);
    pthread_mutex_init(&pool->lock, NULL);
    return pool;
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->idle_count; i++)
        db_close(pool->idle[i]);
    sem_destroy(&pool->permits);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static bool take_permit(struct pool *pool)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += pool->wait_seconds;
    while (sem_timedwait(&pool->permits, &deadline) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

struct db *pool_take(struct pool *pool, struct error *err)
{
    if (!take_permit(pool)) {
        fail(err, ERR_UNAVAILABLE, "no database connection came free in %d s", pool->wait_seconds);
        return NULL;
    }

    pthread_mutex_lock(&pool->lock);
    struct db *db = pool->idle_count ? pool->idle[--pool->idle_count] : NULL;
    pthread_mutex_unlock(&pool->lock);
    if (db && db_is_usable(db))
        return db;

    db_close(db);
    db = db_open(pool->address, err);
    if (!db)
        sem_post(&pool->permits);
    return db;
}

void pool_give_back(struct pool *pool, struct db *db)
{
    db_forget(db);
    pthread_mutex_lock(&pool->lock);
    pool->idle[pool->idle_count++] = db;
    pthread_mutex_unlock(&pool->lock);
    sem_post(&pool->permits);
}
