#include "order.h"

#include <stdlib.h>

#include "cache.h"
#include "depot.h"
#include "extent.h"
#include "hold.h"
#include "pool.h"

/* Lanes */

/* It would be on both lists, so the end of the shorter ends the search. */
static pool_lane *existing_lane(mc_pool *pool, mc_queue *queue)
{
    pool_lane *of_queue = LIST_FIRST(&queue->timeline.lanes), *of_pool = LIST_FIRST(&pool->lanes);
    while (of_queue && of_pool) {
        if (of_queue->pool == pool) return of_queue;
        if (of_pool->queue == queue) return of_pool;
        of_queue = LIST_NEXT(of_queue, in_queue);
        of_pool = LIST_NEXT(of_pool, in_pool);
    }
    return NULL;
}

pool_lane *lane_find(mc_pool *pool, mc_queue *queue)
{
    pool_lane *lane = existing_lane(pool, queue);
    if (lane) {
        LIST_REMOVE(lane, in_queue);
    } else {
        if (!(lane = calloc(1, sizeof *lane))) return NULL;
        lane->pool = pool;
        lane->queue = queue;
        LIST_INSERT_HEAD(&pool->lanes, lane, in_pool);
    }
    LIST_INSERT_HEAD(&queue->timeline.lanes, lane, in_queue);
    return lane;
}

bool lane_is_empty(const pool_lane *lane)
{
    for (pool_arena arena = 0; arena < ARENA_COUNT; arena++)
        if (fit_first_from(&lane->extents[arena], 0)) return false;
    return lane->slab_count == 0;
}

/* An anchored chunk changes hands only when all of it is free. */
static void move_up_to(uint64_t epoch, pool_lane *from, pool_lane *to)
{
    for (fit_index *index = from->extents; index < from->extents + ARENA_COUNT; index++)
        for (pool_extent *extent = fit_first_from(index, 0), *next; extent; extent = next) {
            next = fit_next(index, extent);
            if (extent->epoch > epoch) continue;
            if (extent_fills_region(extent)) extent->region->home = NULL;
            if (!extent->region->home) extent_move(extent, to);
        }
    if (from->pool->anchored) return;
    for (unsigned list = 0; from->slab_count && list < SLAB_SHARDS * CLASS_COUNT; list++)
        for (pool_slab *slab = LIST_FIRST(&from->slabs[list]), *next; slab; slab = next) {
            next = LIST_NEXT(slab, link);
            if (slab->epoch <= epoch) slab_move(slab, to);
        }
}

void lane_hand_over(pool_lane *from, pool_lane *to)
{
    move_up_to(UINT64_MAX, from, to);
}

void order_anchor(pool_region *region, pool_lane *home)
{
    pool_lane *lane = home ? home : &region->pool->clean;
    region->home = home;
    for (pool_extent *extent = region->edge.after; extent != &region->edge; extent = extent->after)
        if (extent->lane) {
            extent = extent_move(extent, lane);
        } else if (extent->use == EXTENT_SLAB) {
            STORE(extent->slab->family, family_of(region));
            if (extent->slab->lane) slab_move(extent->slab, lane);
        }
}

void lane_destroy(pool_lane *lane)
{
    pool_region *region = lane->pool->anchored ? LIST_FIRST(&lane->pool->regions) : NULL;
    for (; region; region = LIST_NEXT(region, link))
        if (region->home == lane) order_anchor(region, NULL);
    lane_hand_over(lane, &lane->pool->clean);
    LIST_REMOVE(lane, in_pool);
    LIST_REMOVE(lane, in_queue);
    free(lane);
}

/* Frees */

static void put(const pool_block *block, pool_lane *lane)
{
    if (!block->extent)
        slab_put(block->slab, block->slot, lane);
    else
        extent_release(block->extent, lane);
}

/* Free memory of two queues cannot share a slab, nor an anchored chunk. */
static bool can_put(const pool_block *block, const pool_lane *lane)
{
    if (lane->pool->anchored) return block_region(block)->home == lane;
    const pool_lane *owner = block->extent ? NULL : block->slab->lane;
    return !owner || !owner->queue || owner == lane;
}

static bool is_empty(const deferred_blocks *blocks)
{
    return !blocks->slots && !blocks->extents;
}

/* The older batch takes nothing more, so it ripens however many frees follow. */
static void defer(const pool_block *block, kit_timeline *timeline)
{
    uint64_t epoch = timeline_stamp(timeline);
    deferred_blocks *batch = &timeline->newer;
    if (batch->epoch != epoch && is_empty(&timeline->older)) {
        timeline->older = *batch;
        *batch = (deferred_blocks){0};
    }
    batch->epoch = epoch;
    batch_add(batch, block);
    block_pool(block)->waiting_bytes += block_size(block);
}

void order_release(const pool_block *block, mc_queue *queue)
{
    mc_pool *pool = block_pool(block);
    if (!queue || pool->synchronous) {
        put(block, &pool->clean);
        return;
    }
    pool_lane *lane = pool->ordered ? lane_for(pool, queue) : NULL;
    if (lane && can_put(block, lane))
        put(block, lane);
    else
        defer(block, &queue->timeline);
}

static void settle_batch(pool_depot *depot, deferred_blocks *batch, uint64_t finished)
{
    if (batch->epoch > finished) return;
    for (pool_block block; batch_take(batch, depot, &block);) {
        block_pool(&block)->waiting_bytes -= block_size(&block);
        order_release(&block, NULL);
    }
}

static void settle_blocks(mc_queue *queue, uint64_t finished)
{
    settle_batch(queue->device->depot, &queue->timeline.older, finished);
    settle_batch(queue->device->depot, &queue->timeline.newer, finished);
    hold_settle_queue(queue, finished);
}

void order_settle_blocks(mc_queue *queue)
{
    settle_blocks(queue, atomic_load(&queue->timeline.finished));
}

void order_settle(mc_queue *queue, mc_pool *pool)
{
    uint64_t finished = atomic_load(&queue->timeline.finished);
    settle_blocks(queue, finished);
    for (pool_lane *lane = pool ? existing_lane(pool, queue) : LIST_FIRST(&queue->timeline.lanes);
         lane; lane = pool ? NULL : LIST_NEXT(lane, in_queue))
        if (lane->settled != finished) {
            move_up_to(finished, lane, &lane->pool->clean);
            lane->settled = finished;
        }
}

bool order_has_pending(mc_queue *queue, mc_pool *pool)
{
    const kit_timeline *timeline = &queue->timeline;
    if (!is_empty(&timeline->older) || !is_empty(&timeline->newer) ||
        !TAILQ_EMPTY(&timeline->claims))
        return true;
    const pool_lane *lane = pool ? existing_lane(pool, queue) : NULL;
    return lane && !lane_is_empty(lane);
}

/* Queues */

void kit_pools_add_queue(mc_queue *queue)
{
    pool_depot *depot = queue->device->depot;
    kit_timeline *timeline = &queue->timeline;
    atomic_init(&timeline->epoch, 1);
    TAILQ_INIT(&timeline->uses);
    TAILQ_INIT(&timeline->claims);
    queue->depot = depot;
    STORE(queue->cache_key, cache_key(depot, queue));
    if (queue->device->description.synchronous) return;
    depot_lock(depot);
    TAILQ_INSERT_TAIL(&depot->queues, queue, timeline.link);
    queue->cache_seat = 1 + depot->queues_seated++ % (CACHE_SEATS - 1);
    depot_unlock(depot);
}

void kit_pools_remove_queue(mc_queue *queue)
{
    if (queue->device->description.synchronous) return;
    depot_lock(queue->depot);
    cache_end_for_queue(queue);
    hold_forget_uses(queue);
    settle_blocks(queue, UINT64_MAX);
    for (pool_lane *lane = LIST_FIRST(&queue->timeline.lanes), *next; lane; lane = next) {
        next = LIST_NEXT(lane, in_queue);
        lane_destroy(lane);
    }
    TAILQ_REMOVE(&queue->depot->queues, queue, timeline.link);
    depot_unlock(queue->depot);
    if (queue->timeline.marker) KIT_INSIST(kit_backend.marker_destroy(queue->timeline.marker));
}
