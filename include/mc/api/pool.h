/* Pools: queue-ordered allocation, called from the host. */
#ifndef MC_API_POOL_H
#define MC_API_POOL_H

#include "types.h"

typedef enum {
    MC_POOL_LIMIT_BYTES,
    MC_POOL_LIVE_BLOCKS,
    MC_POOL_LIVE_BYTES,
    MC_POOL_RESERVED_BYTES,
    MC_POOL_PEAK_RESERVED_BYTES,
    MC_POOL_DRIVER_CALLS /* calls that obtain or return memory */
} mc_pool_key;

/* A 256-byte aligned block from the default device pool, for use in the order of `queue`. */
MC_API mc_status mc_alloc(mc_queue *queue, size_t size, void **ptr);

/* Frees a block of any pool of the queue's device, in the order of `queue`. */
MC_API mc_status mc_free(mc_queue *queue, void *ptr);

MC_API mc_status mc_pool_default(mc_device *device, mc_memory_kind kind, mc_pool **pool);
MC_API mc_status mc_pool_create(mc_device *device, mc_memory_kind kind, mc_pool **pool);
MC_API mc_status mc_pool_destroy(mc_pool *pool);
MC_API mc_status mc_pool_alloc(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                               void **ptr);
MC_API mc_status mc_pool_set(mc_pool *pool, mc_pool_key key, uint64_t value);
MC_API mc_status mc_pool_get(mc_pool *pool, mc_pool_key key, uint64_t *value);
MC_API mc_status mc_pool_trim(mc_pool *pool, size_t keep_bytes);

#endif
