#include "base/pool.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

struct Pool {
    GPtrArray *threads;
    atomic_uint started;

    GMutex lock;
    GCond changed;
    uint64_t round;
    bool open;        // threads may still join this round
    uint32_t working; // those that have joined it and are not done
    bool closing;

    PoolJob *job;
    void *context;
    uint32_t count;
    atomic_uint next;
};

static void do_jobs(Pool *pool, uint32_t worker) {
    for (uint32_t index; (index = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->job(worker, index, pool->context);
}

static void *serve(void *data) {
    Pool *pool = data;
    uint32_t worker = atomic_fetch_add(&pool->started, 1) + 1;
    uint64_t round = 0;
    g_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (!pool->open || pool->round == round) {
            g_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        round = pool->round;
        pool->working++;
        g_mutex_unlock(&pool->lock);
        do_jobs(pool, worker);
        g_mutex_lock(&pool->lock);
        if (--pool->working == 0)
            g_cond_broadcast(&pool->changed);
    }
    g_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_new(uint32_t size) {
    Pool *pool = g_new0(Pool, 1);
    pool->threads = g_ptr_array_new();
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->changed);
    GThread *thread;
    while (pool->threads->len + 1 < size && (thread = g_thread_try_new("pool", serve, pool, NULL)))
        g_ptr_array_add(pool->threads, thread);
    return pool;
}

static void announce(Pool *pool, bool *flag) {
    g_mutex_lock(&pool->lock);
    *flag = true;
    pool->round++;
    g_cond_broadcast(&pool->changed);
    g_mutex_unlock(&pool->lock);
}

void pool_free(Pool *pool) {
    announce(pool, &pool->closing);
    for (uint32_t i = 0; i < pool->threads->len; i++)
        g_thread_join(pool->threads->pdata[i]);
    g_ptr_array_unref(pool->threads);
    g_mutex_clear(&pool->lock);
    g_cond_clear(&pool->changed);
    g_free(pool);
}

void pool_run(Pool *pool, uint32_t count, PoolJob *job, void *context) {
    pool->job = job;
    pool->context = context;
    pool->count = count;
    atomic_store(&pool->next, 0);
    announce(pool, &pool->open);
    do_jobs(pool, 0);
    g_mutex_lock(&pool->lock);
    pool->open = false;
    while (pool->working > 0)
        g_cond_wait(&pool->changed, &pool->lock);
    g_mutex_unlock(&pool->lock);
}
