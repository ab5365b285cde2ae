/* Allocation and free for the calls that build on them. They check their arguments and give a
 * cause, but report nothing. `queue` may be NULL. */
#ifndef KIT_POOL_ALLOCATE_H
#define KIT_POOL_ALLOCATE_H

#include "types.h"

mc_status pool_check_request(const mc_pool *pool, const mc_queue *queue, size_t alignment);
mc_status pool_allocate(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment, void **ptr);

/* For checked arguments outside a capture: a block with half its size free behind it, to grow into.
 * False where the block is small or the pool has no memory to spare. */
bool pool_allocate_before_room(mc_pool *pool, mc_queue *queue, size_t size, size_t alignment,
                               void **ptr);

/* `only` may name the pool that the block must be of. */
mc_status pool_free(pool_depot *depot, const mc_pool *only, mc_queue *queue, void *ptr);

mc_status pool_refuse_other_pool(void);

#endif
