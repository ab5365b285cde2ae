#include "reclaim.h"

#include "budget.h"
#include "cache.h"
#include "depot.h"
#include "hold.h"
#include "order.h"
#include "pool.h"
#include "quarantine.h"

/* Gives whether any queue has freed memory that is still waiting. */
static bool settle(pool_depot *depot, mc_pool *pool)
{
    hold_settle_graphs(depot);
    quarantine_end(depot, pool);
    mc_queue *queue;
    TAILQ_FOREACH (queue, &depot->queues, timeline.link)
        order_settle(queue, pool);
    TAILQ_FOREACH (queue, &depot->queues, timeline.link)
        if (timeline_is_behind(queue) && (!pool || order_has_pending(queue, pool))) return true;
    return false;
}

/* It takes two rounds when a block waits first for the queue that freed it, and then for the one
 * that its chunk is anchored to. */
mc_status reclaim_pending(pool_depot *depot, mc_pool *pool, bool keep_lock)
{
    for (int round = 0; settle(depot, pool) && round < 2; round++) {
        if (!keep_lock) depot_unlock(depot);
        mc_status status = kit_device_drain_frees(depot->device);
        if (!keep_lock) depot_lock(depot);
        KIT_TRY(status);
    }
    return MC_OK;
}

mc_status reclaim_everything(pool_depot *depot, mc_pool *pool, bool keep_lock)
{
    cache_empty_all(depot, pool);
    return reclaim_pending(depot, pool, keep_lock);
}

void reclaim_for_driver(pool_depot *depot)
{
    for (mc_pool *pool = LIST_FIRST(&depot->pools); pool; pool = LIST_NEXT(pool, link))
        budget_release_idle(pool, 0);
}

mc_status reclaim_trim(mc_pool *pool, uint64_t keep_bytes)
{
    if (pool->reserved_bytes <= keep_bytes) return MC_OK;
    KIT_TRY(reclaim_everything(pool->depot, pool, false));
    slab_free_retired(pool->depot);
    return budget_release_idle(pool, keep_bytes);
}

mc_status kit_pool_trim(mc_pool *pool, size_t keep_bytes)
{
    return kit_finish(UNDER_LOCK(pool->depot, reclaim_trim(pool, keep_bytes)),
                      "mc_pool_trim(keep_bytes=%zu)", keep_bytes);
}

void kit_device_reclaim(mc_device *device)
{
    /* A pool's source is asking. If it fails, that pool reclaims and asks it again. */
    if (depot_is_locked_here(device->depot)) return;
    depot_lock(device->depot);
    reclaim_everything(device->depot, NULL, false);
    reclaim_for_driver(device->depot);
    depot_unlock(device->depot);
}

static void for_each_above_threshold(pool_depot *depot, void (*action)(mc_pool *pool))
{
    if (!LOAD(depot->pools_with_threshold) || depot_is_locked_here(depot)) return;
    depot_lock(depot);
    for (mc_pool *pool = LIST_FIRST(&depot->pools); pool; pool = LIST_NEXT(pool, link))
        if (pool->reserved_bytes > pool->threshold) action(pool);
    depot_unlock(depot);
}

static void empty_caches(mc_pool *pool)
{
    cache_empty_all(pool->depot, pool);
}

static void release_excess(mc_pool *pool)
{
    settle(pool->depot, pool);
    budget_release_idle(pool, pool->threshold);
}

/* Cached slots count as freed when they leave the cache, so that comes before the wait. */
mc_status kit_pools_wait(mc_queue *queue)
{
    for_each_above_threshold(queue->depot, empty_caches);
    KIT_TRY(timeline_wait(queue));
    for_each_above_threshold(queue->depot, release_excess);
    return MC_OK;
}
