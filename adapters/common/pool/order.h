/* Queue order: where freed memory waits, and how it comes to serve other queues. Under the lock. */
#ifndef KIT_POOL_ORDER_H
#define KIT_POOL_ORDER_H

#include "block.h"
#include "extent.h"

pool_lane *lane_find(mc_pool *pool, mc_queue *queue);

/* The lane that requests on `queue` are served from. NULL if the host is out of memory. */
static inline pool_lane *lane_for(mc_pool *pool, mc_queue *queue)
{
    if (!queue || !pool->ordered) return &pool->clean;
    pool_lane *recent = LIST_FIRST(&queue->timeline.lanes);
    return recent && recent->pool == pool ? recent : lane_find(pool, queue);
}

bool lane_is_empty(const pool_lane *lane);

/* Makes all that is free in a queue's lane clean, and frees the lane. */
void lane_destroy(pool_lane *lane);

/* Gives all that is free in one lane to another, whose queue has been made to follow. */
void lane_hand_over(pool_lane *from, pool_lane *to);

/* Gives a chunk of an anchored pool, with its free memory, to a lane; or with NULL to none. */
void order_anchor(pool_region *region, pool_lane *home);

/* Gives back a dead block, which the work so far on `queue` may use. NULL is no queue. */
void order_release(const pool_block *block, mc_queue *queue);

/* Makes clean what the queue is known to have finished with: in this pool's lane, or with NULL in
 * every pool's. */
void order_settle(mc_queue *queue, mc_pool *pool);

/* The part of that which leaves the lanes alone. */
void order_settle_blocks(mc_queue *queue);

/* Whether the queue has blocks waiting for it, or free memory in its lane of `pool`, if given. */
bool order_has_pending(mc_queue *queue, mc_pool *pool);

#endif
