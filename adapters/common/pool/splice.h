/* The steps of cutting and joining extents, inline: they are most of what a large block costs. */
#ifndef KIT_POOL_SPLICE_H
#define KIT_POOL_SPLICE_H

#include "extent.h"

ALWAYS_INLINE void recycle(mc_pool *pool, pool_extent *record, bool real)
{
    record->region = NULL;
    record->next_waiting = pool->spare_extents;
    pool->spare_extents = either(real, record, pool->spare_extents);
    pool->spare_count += real;
}

ALWAYS_INLINE pool_extent *insert_after(pool_extent *before, uintptr_t start, size_t size)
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

ALWAYS_INLINE pool_extent *split(pool_extent *extent, size_t size)
{
    pool_extent *rest = insert_after(extent, extent->start + size, extent->size - size);
    extent->size = size;
    return rest;
}

/* Like release_beside_own, it reads all that it can before it writes: a load that follows a store
 * to some record may have to wait for it. */
ALWAYS_INLINE pool_extent *cut_front(fit_index *index, pool_extent *extent, size_t size)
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

/* Joins an extent with its neighbours that are free in this very lane. */
ALWAYS_INLINE void release_beside_own(pool_extent *extent, pool_lane *lane)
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

/* As extent_release, where the region has no home other than `lane`. */
ALWAYS_INLINE pool_extent *splice_release(pool_extent *extent, pool_lane *lane)
{
    extent->use = EXTENT_UNUSED;
    extent->epoch = lane_stamp(lane);
    release_beside_own(extent, lane);
    const pool_lane *clean = &lane->pool->clean;
    if (lane->queue && UNLIKELY((extent->before->lane == clean) | (extent->after->lane == clean)))
        return extent_absorb_all_neighbours(extent, lane);
    return extent;
}

/* The usual case of a large request, and no more: cuts the best fit in the lane itself, or gives
 * NULL where there is anything to map, anchor or weigh up. */
ALWAYS_INLINE pool_extent *splice_take_plainly(mc_pool *pool, pool_lane *lane, size_t size)
{
    pool_extent *extent = fit_find(&lane->extents[ARENA_LARGE], size);
    if (UNLIKELY(!extent || !pool->spare_count || extent->start + size > extent->region->solid_end))
        return NULL;
    bool may_be_spared =
        extent_fills_region(extent) & ((extent->size > SPARING_FACTOR * size) | !pool->roomy);
    bool needs_anchor = pool->anchored && !extent->region->home;
    return UNLIKELY(may_be_spared || needs_anchor)
               ? NULL
               : cut_front(&lane->extents[ARENA_LARGE], extent, size);
}

#endif
