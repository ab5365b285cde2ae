#include "extent.h"

#include <stdlib.h>

enum { BATCH_EXTENTS = 64 };

/* Records stay extents until their pool ends, so a stale pointer to one can be checked. */
struct extent_batch {
    extent_batch *next;
    pool_extent extents[BATCH_EXTENTS];
};

static inline void recycle(mc_pool *pool, pool_extent *record, bool real)
{
    record->region = NULL;
    record->next_waiting = pool->spare_extents;
    pool->spare_extents = either(real, record, pool->spare_extents);
    pool->spare_count += real;
}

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

static inline pool_extent *insert_after(pool_extent *before, uintptr_t start, size_t size)
{
    mc_pool *pool = before->region->pool;
    pool_extent *extent = pool->spare_extents;
    pool->spare_extents = extent->next_waiting;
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

static inline pool_extent *split(pool_extent *extent, size_t size)
{
    pool_extent *rest = insert_after(extent, extent->start + size, extent->size - size);
    extent->size = size;
    return rest;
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

/* Like extent_release, it reads all that it can before it writes: a load that follows a store to
 * some record may have to wait for it. */
static inline pool_extent *cut_front(fit_index *index, pool_extent *extent, size_t size)
{
    pool_lane *lane = extent->lane;
    size_t rest_size = extent->size - size;
    unsigned bin = fit_bin_before(rest_size, extent->after);
    fit_remove(index, extent);
    extent->lane = NULL;
    if (UNLIKELY(!rest_size)) return extent;
    pool_extent *rest = split(extent, size);
    rest->lane = lane;
    rest->epoch = extent->epoch;
    fit_add(index, rest, bin);
    return extent;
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

/* Joins an extent with its neighbours that are free in this very lane. */
static inline void release_beside_own(pool_extent *extent, pool_lane *lane)
{
    mc_pool *pool = lane->pool;
    fit_index *index = &lane->extents[extent->arena];
    pool_extent *left = extent->before, *right = extent->after;
    bool left_is_free = left->lane == lane, right_is_free = right->lane == lane;
    const pool_extent *first = either(left_is_free, left, extent);
    const pool_extent *last = either(right_is_free, right, extent);
    pool_extent *before = first->before, *after = last->after;
    uintptr_t start = first->start;
    size_t size = extent_end(last) - start;
    unsigned bin = fit_bin_before(size, after);
    left = either(left_is_free, left, &pool->nobody[0]);
    right = either(right_is_free, right, &pool->nobody[1]);

    fit_remove(index, left);
    fit_remove(index, right);
    fit_add(index, extent, bin);
    recycle(pool, left, left_is_free);
    recycle(pool, right, right_is_free);
    extent->start = start;
    extent->size = size;
    extent->lane = lane;
    extent->before = before;
    extent->after = after;
    before->after = after->before = extent;
}

/* Clean extents and the lane's own may alternate. */
OUT_OF_LINE static pool_extent *absorb_all_neighbours(pool_extent *extent, const pool_lane *lane)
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
    return extent;
}

pool_extent *extent_release(pool_extent *extent, pool_lane *lane)
{
    if (extent->region->home) lane = extent->region->home;
    extent->use = EXTENT_UNUSED;
    extent->epoch = lane_stamp(lane);
    release_beside_own(extent, lane);
    const pool_lane *clean = &lane->pool->clean;
    if (lane->queue && UNLIKELY((extent->before->lane == clean) | (extent->after->lane == clean))) {
        extent = absorb_all_neighbours(extent, lane);
        enlist(extent, lane, lane_stamp(lane));
    }
    return extent;
}

pool_extent *extent_take_plainly(pool_lane *lane, size_t size)
{
    pool_extent *extent = fit_find(&lane->extents[ARENA_LARGE], size);
    if (UNLIKELY(!extent || !lane->pool->spare_count ||
                 extent->start + size > extent->region->solid_end))
        return NULL;
    bool may_be_spared =
        extent_fills_region(extent) & ((extent->size > SPARING_FACTOR * size) | !lane->pool->roomy);
    bool needs_anchor = lane->pool->anchored && !extent->region->home;
    return UNLIKELY(may_be_spared || needs_anchor)
               ? NULL
               : cut_front(&lane->extents[ARENA_LARGE], extent, size);
}

pool_extent *extent_move(pool_extent *extent, pool_lane *lane)
{
    delist(extent);
    return extent_release(extent, lane);
}
