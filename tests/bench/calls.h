/* Allocators in the shape of the C library's, so that bench_calls has each workload once. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include "bench.h"

/* Ways to use a pool. Host allocators have only one. */
typedef enum {
    USE_PLAIN,
    USE_HOST_POOL,
    USE_SHARED_POOL,
    USE_NO_QUEUE,
    USE_PITCHED,
    USE_OTHER_QUEUE, /* frees the blocks */
    USE_ON,          /* names a second queue in mc_use_on */
    USE_QUERY        /* measures with mc_block_query, from inside the block */
} bench_use;

/* A private pool of bench_device(), one at a time. False if the device lacks that kind. */
bool bench_open_pool(bench_use use, bench_malloc_calls *calls);

/* Waits for the pool's queues. */
void bench_finish_pool(void);

/* Fails the program if a block is live. */
void bench_close_pool(void);

#endif
