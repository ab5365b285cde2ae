#include "extent.h"

#include <stdlib.h>

#include "splice.h"

enum { BATCH_EXTENTS = 64 };

/* Records stay extents until their pool ends, so a stale pointer to one can be checked. */
struct extent_batch {
    extent_batch *next;
    pool_extent extents[BATCH_EXTENTS];
};

mc_status extent_restock(mc_pool *pool)
{
    extent_batch *batch = calloc(1, sizeof *batch);
    if (!batch) return kit_fail_host_memory();
    batch->next = pool->extent_batches;
    pool->extent_batches = batch;
    for (size_t i = 0; i < BATCH_EXTENTS; i++)
        recycle(pool, &batch->extents[i], true);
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

static inline void unlink_record(pool_extent *extent)
{
    extent->before->after = extent->after;
    extent->after->before = extent->before;
    recycle(extent->region->pool, extent, true);
}

static inline void enlist(pool_extent *extent, pool_lane *lane, uint64_t epoch)
{
    extent->lane = lane;
    extent->epoch = epoch;
    fit_add(&lane->extents[extent->arena], extent, fit_bin_before(extent->size, extent->after));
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
    return split(extent, size);
}

void extent_absorb_next(pool_extent *extent)
{
    extent->size += extent->after->size;
    unlink_record(extent->after);
}

pool_extent *extent_cut(pool_extent *extent, uintptr_t start, size_t size)
{
    pool_lane *lane = extent->lane;
    fit_index *index = &lane->extents[extent->arena];
    if (start != extent->start) {
        pool_extent *front = cut_front(index, extent, start - extent->start);
        enlist(front, lane, front->epoch);
        extent = front->after;
    }
    return cut_front(index, extent, size);
}

pool_extent *extent_absorb_all_neighbours(pool_extent *extent, pool_lane *lane)
{
    delist(extent);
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

pool_extent *extent_release(pool_extent *extent, pool_lane *lane)
{
    return splice_release(extent, extent->region->home ? extent->region->home : lane);
}

pool_extent *extent_move(pool_extent *extent, pool_lane *lane)
{
    delist(extent);
    return extent_release(extent, lane);
}
