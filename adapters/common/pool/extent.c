#include "extent.h"

#include <stdlib.h>

enum { BATCH_EXTENTS = 64 };

/* Records stay extents until their pool ends, so a stale pointer to one can be checked. */
struct extent_batch {
    extent_batch *next;
    pool_extent extents[BATCH_EXTENTS];
};

static void recycle(mc_pool *pool, pool_extent *record)
{
    record->region = NULL;
    record->next = pool->spare_extents;
    pool->spare_extents = record;
    pool->spare_count++;
}

mc_status extent_restock(mc_pool *pool)
{
    extent_batch *batch = calloc(1, sizeof *batch);
    if (!batch) return kit_fail_host_memory();
    batch->next = pool->extent_batches;
    pool->extent_batches = batch;
    for (size_t i = 0; i < BATCH_EXTENTS; i++)
        recycle(pool, &batch->extents[i]);
    return MC_OK;
}

void extent_free_records(mc_pool *pool)
{
    while (pool->extent_batches) {
        extent_batch *batch = pool->extent_batches;
        pool->extent_batches = batch->next;
        free(batch);
    }
}

static inline pool_extent *insert_after(pool_extent *before, uintptr_t start, size_t size)
{
    mc_pool *pool = before->region->pool;
    pool_extent *extent = pool->spare_extents;
    pool->spare_extents = extent->next;
    pool->spare_count--;

    extent->start = start;
    extent->size = size;
    extent->lane = NULL;
    extent->region = before->region;
    extent->arena = before->arena;
    extent->use = EXTENT_UNUSED;
    extent->before = before;
    extent->after = before->after;
    before->after->before = extent;
    before->after = extent;
    return extent;
}

static inline void unlink_record(pool_extent *extent)
{
    extent->before->after = extent->after;
    extent->after->before = extent->before;
    recycle(extent->region->pool, extent);
}

static inline void enlist(pool_extent *extent, pool_lane *lane, uint64_t epoch)
{
    extent->lane = lane;
    extent->epoch = epoch;
    fit_add(&lane->extents[extent->arena], extent);
}

static inline void delist(pool_extent *extent)
{
    fit_remove(&extent->lane->extents[extent->arena], extent);
    extent->lane = NULL;
}

pool_extent *extent_append(pool_region *region, size_t size)
{
    pool_extent *last = region->edge.before;
    pool_extent *added = insert_after(last, region->edge.start, size);
    region->edge.start += size;
    pool_lane *lane = last->lane;
    if (lane) { /* it is no longer the end, and so belongs in another bin */
        delist(last);
        enlist(last, lane, last->epoch);
    }
    return added;
}

void extent_discard(pool_extent *extent)
{
    delist(extent);
    unlink_record(extent);
}

pool_extent *extent_split(pool_extent *extent, size_t size)
{
    pool_extent *rest = insert_after(extent, extent->start + size, extent->size - size);
    extent->size = size;
    return rest;
}

void extent_absorb_next(pool_extent *extent)
{
    extent->size += extent->after->size;
    unlink_record(extent->after);
}

pool_extent *extent_cut(pool_extent *extent, uintptr_t start, size_t size)
{
    pool_lane *lane = extent->lane;
    uint64_t epoch = extent->epoch;
    delist(extent);
    if (UNLIKELY(start != extent->start)) {
        pool_extent *front = extent;
        extent = extent_split(front, start - front->start);
        enlist(front, lane, epoch);
    }
    if (size != extent->size) enlist(extent_split(extent, size), lane, epoch);
    return extent;
}

pool_extent *extent_release(pool_extent *extent, pool_lane *lane)
{
    if (extent->region->home) lane = extent->region->home;
    extent->use = EXTENT_UNUSED;
    while (extent_is_free_for(extent->after, lane)) {
        delist(extent->after);
        extent_absorb_next(extent);
    }
    while (extent_is_free_for(extent->before, lane)) {
        extent = extent->before;
        delist(extent);
        extent_absorb_next(extent);
    }
    enlist(extent, lane, lane_stamp(lane));
    return extent;
}

pool_extent *extent_move(pool_extent *extent, pool_lane *lane)
{
    delist(extent);
    return extent_release(extent, lane);
}
