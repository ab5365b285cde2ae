/* What the stress programs share, beyond the benchmarks' checks and random numbers. */
#ifndef STRESS_H
#define STRESS_H

#include <pthread.h>
#include <sys/wait.h>

#include "bench.h"

#define MIB ((size_t)1 << 20)

static inline mc_queue *new_queue(void)
{
    mc_queue *queue;
    BENCH_OK(mc_queue_create(bench_device(), &queue));
    return queue;
}

static inline mc_pool *new_pool(mc_pool_options options, uint64_t limit)
{
    mc_pool *pool;
    BENCH_OK(mc_pool_create_with(bench_device(), &options, &pool));
    BENCH_OK(mc_pool_set(pool, MC_POOL_LIMIT_BYTES, limit));
    return pool;
}

static inline uint64_t figure(mc_pool *pool, mc_pool_key key)
{
    uint64_t value;
    BENCH_OK(mc_pool_get(pool, key, &value));
    return value;
}

static inline pthread_t start_thread(void *(*body)(void *), void *data)
{
    pthread_t thread;
    BENCH_CHECK(pthread_create(&thread, NULL, body, data) == 0);
    return thread;
}

static inline void expect_success(pid_t child)
{
    int status;
    BENCH_CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

#endif
