#include "search/core/walkers.h"

#include "base/pool.h"

// Fewer jobs than this take less time than waking a thread.
enum {
    JOBS_WORTH_SHARING = 8
};

struct Walkers {
    GPtrArray *all;
    Pool *pool; // NULL until it is first needed
    WalkerJob *job;
    void *context;
};

Walkers *walkers_new(const Plan *plan) {
    Walker *own = walker_new(plan);
    if (!own)
        return NULL;
    Walkers *walkers = g_new0(Walkers, 1);
    walkers->all = g_ptr_array_new_with_free_func((GDestroyNotify)walker_free);
    g_ptr_array_add(walkers->all, own);
    return walkers;
}

void walkers_free(Walkers *walkers) {
    g_clear_pointer(&walkers->pool, pool_free);
    g_ptr_array_unref(walkers->all);
    g_free(walkers);
}

Walker *walkers_own(const Walkers *walkers) {
    return walkers->all->pdata[0];
}

uint32_t walkers_count(const Walkers *walkers) {
    return walkers->all->len;
}

Walker *walkers_at(const Walkers *walkers, uint32_t index) {
    return walkers->all->pdata[index];
}

// A search gives the same result with fewer threads, so it makes do with those that it can get.
static void start_pool(Walkers *walkers) {
    const Plan *plan = walkers_own(walkers)->plan;
    Walker *another;
    while (walkers->all->len < plan->options->jobs && (another = walker_new(plan)))
        g_ptr_array_add(walkers->all, another);
    walkers->pool = pool_new(walkers->all->len);
}

static void do_job(uint32_t worker, uint32_t index, void *context) {
    Walkers *walkers = context;
    walkers->job(walkers->all->pdata[worker], index, walkers->context);
}

void walkers_run(Walkers *walkers, uint32_t count, WalkerJob *job, void *context) {
    walkers->job = job;
    walkers->context = context;
    if (count < JOBS_WORTH_SHARING) {
        for (uint32_t index = 0; index < count; index++)
            do_job(0, index, walkers);
        return;
    }
    if (!walkers->pool)
        start_pool(walkers);
    pool_run(walkers->pool, count, do_job, walkers);
}

void walkers_list_unmatched(const Walkers *walkers, GArray *sites) {
    Expectations expectations = walkers_own(walkers)->plan->scenario->explore.expectations;
    for (uint32_t index = 0; index < expectations.count; index++) {
        bool never = true;
        for (uint32_t i = 0; i < walkers->all->len; i++)
            never &= checker_never_triggered(((Walker *)walkers->all->pdata[i])->checker, index);
        if (never)
            g_array_append_val(sites, expectations.at[index].site);
    }
}
