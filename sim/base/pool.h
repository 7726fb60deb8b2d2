// Threads that work through numbered jobs together. One thread owns a pool, and works in it too.
#pragma once

#include <stdint.h>

typedef struct Pool Pool;

// `worker` says who is calling, so that each can keep tools of its own in an array. It is below
// the pool's size, and 0 for the owner.
typedef void PoolJob(uint32_t worker, uint32_t index, void *context);

// `size` workers, counting the owner. A thread that the system will not give only makes it slower.
Pool *pool_new(uint32_t size);
void pool_free(Pool *pool);

// Returns once every job below `count` is done. Jobs are begun in rising order.
void pool_run(Pool *pool, uint32_t count, PoolJob *job, void *context);
