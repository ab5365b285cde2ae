/* Splitting and joining the extents of a region. */
#ifndef KIT_POOL_EXTENT_H
#define KIT_POOL_EXTENT_H

#include "fit.h"

/* The most records that one allocation takes: a new extent, and what is left on both its sides. */
enum { EXTENTS_PER_REQUEST = 3 };

/* In a roomy pool, an idle chunk is passed over only for less than this part of it. */
enum { SPARING_FACTOR = 3 };

mc_status extent_restock(mc_pool *pool);

/* Call this before extent_append or extent_cut. Nothing else needs host memory. */
static inline mc_status extent_stock(mc_pool *pool)
{
    return LIKELY(pool->spare_count >= EXTENTS_PER_REQUEST) ? MC_OK : extent_restock(pool);
}

void extent_free_records(mc_pool *pool);

/* Adds `size` bytes to the end of a region's extents, as an unused one. */
pool_extent *extent_append(pool_region *region, size_t size);

/* Takes a free extent out of its region for good. */
void extent_discard(pool_extent *extent);

/* Takes the given part out of a free extent. The rest stays free as it was. */
pool_extent *extent_cut(pool_extent *extent, uintptr_t start, size_t size);

/* Splits a used extent after `size` bytes, and gives the unused rest. */
pool_extent *extent_split(pool_extent *extent, size_t size);

/* Adds the unused extent after this one to it. */
void extent_absorb_next(pool_extent *extent);

/* Makes an extent free in `lane`, or its region's home, along with the free neighbours that this
 * lane may use. Gives the whole. */
pool_extent *extent_release(pool_extent *extent, pool_lane *lane);

/* Joins a free extent with those around it: clean ones and the lane's own may alternate. */
pool_extent *extent_absorb_all_neighbours(pool_extent *extent, pool_lane *lane);

/* As extent_release, for one that is free already. */
pool_extent *extent_move(pool_extent *extent, pool_lane *lane);

static inline uintptr_t extent_end(const pool_extent *extent)
{
    return extent->start + extent->size;
}

static inline bool extent_fills_region(const pool_extent *extent)
{
    return extent->before == extent->after;
}

static inline bool extent_is_free_for(const pool_extent *extent, const pool_lane *lane)
{
    return (extent->lane == lane) | (extent->lane == &lane->pool->clean);
}

static inline uint64_t lane_stamp(const pool_lane *lane)
{
    return lane->queue ? timeline_stamp(&lane->queue->timeline) : 0;
}

#endif
