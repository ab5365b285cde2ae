/* Getting back memory that is free but out of reach: in caches, or waiting for a queue. All of this
 * is under the lock, and a `pool` of NULL is every pool of the depot. */
#ifndef KIT_POOL_RECLAIM_H
#define KIT_POOL_RECLAIM_H

#include "types.h"

/* Waits for the queues that freed memory is waiting for, and makes it clean. Unless `keep_lock`,
 * it lets go of the lock meanwhile. */
mc_status reclaim_pending(pool_depot *depot, mc_pool *pool, bool keep_lock);

/* Empties the caches first. */
mc_status reclaim_everything(pool_depot *depot, mc_pool *pool, bool keep_lock);

/* Has every pool of the depot give its clean memory back to the driver. */
void reclaim_for_driver(pool_depot *depot);

mc_status reclaim_trim(mc_pool *pool, uint64_t keep_bytes);

#endif
