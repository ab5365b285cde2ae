/* How much a pool holds: growth within its limit, and giving back idle memory. */
#ifndef KIT_POOL_BUDGET_H
#define KIT_POOL_BUDGET_H

#include "region.h"

/* As chunk_add and range_map. To stay under the limit, they release idle memory first. */
mc_status budget_add_chunk(mc_pool *pool, pool_arena arena, size_t size, pool_extent **extent);
mc_status budget_map(const pool_extent *extent);

/* Returns clean idle memory until the pool holds at most `keep_bytes`. */
mc_status budget_release_idle(mc_pool *pool, uint64_t keep_bytes);

/* Ends a region that is idle and clean. A failure leaves it usable. */
mc_status budget_release(pool_region *region);

#endif
