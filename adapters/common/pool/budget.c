#include "budget.h"

#include "chunk.h"
#include "extent.h"
#include "range.h"

mc_status budget_release(pool_region *region)
{
    return region->mapped ? range_release(region) : chunk_release(region);
}

/* Looks at the bins from the largest down, for the most memory in the fewest calls. */
static mc_status release_from(fit_index *index, mc_pool *pool, uint64_t keep_bytes)
{
    for (unsigned bin = FIT_BINS; bin-- > 0;)
        for (pool_extent *extent = fit_first_from(index, bin), *next; extent && extent->bin == bin;
             extent = next) {
            if (pool->reserved_bytes <= keep_bytes) return MC_OK;
            next = fit_next(index, extent);
            if (extent_fills_region(extent) && (!extent->region->mapped || !keep_bytes))
                KIT_TRY(budget_release(extent->region));
            else if (extent->region->mapped && extent->size >= pool->page)
                KIT_TRY(range_unmap(extent, keep_bytes));
        }
    return MC_OK;
}

mc_status budget_release_idle(mc_pool *pool, uint64_t keep_bytes)
{
    if (pool->fixed || pool->reserved_bytes <= keep_bytes) return MC_OK;
    pool->prepaid = false;
    for (pool_arena arena = 0; arena < ARENA_COUNT; arena++)
        KIT_TRY(release_from(&pool->clean.extents[arena], pool, keep_bytes));
    return MC_OK;
}

static mc_status make_room(mc_pool *pool, size_t size)
{
    if (size <= pool->limit) budget_release_idle(pool, pool->limit - size);
    pool->depot->driver_refused = false;
    if (pool->fixed) return kit_fail(MC_ERROR_OUT_OF_MEMORY, "the caller's memory has no room");
    if (size <= pool->limit && pool->reserved_bytes <= pool->limit - size) return MC_OK;
    return kit_fail(MC_ERROR_OUT_OF_MEMORY, "the pool's limit is reached");
}

mc_status budget_add_chunk(mc_pool *pool, pool_arena arena, size_t size, pool_extent **extent)
{
    KIT_TRY(make_room(pool, size));
    return chunk_add(pool, arena, size, extent);
}

mc_status budget_map(const pool_extent *extent)
{
    size_t missing = range_missing_bytes(extent->region, extent->start, extent->size);
    if (!missing) return MC_OK;
    KIT_TRY(make_room(extent->region->pool, missing));
    return range_map(extent);
}
