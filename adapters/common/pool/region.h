/* What chunks and ranges share: their records, and their part in the pool's figures. */
#ifndef KIT_POOL_REGION_H
#define KIT_POOL_REGION_H

#include "types.h"

/* A region with no extents yet. A range has `page_count` pages, and a chunk none. */
mc_status region_create(mc_pool *pool, pool_arena arena, void *base, size_t size, size_t page_count,
                        pool_region **result);

/* Ends the record of a region that is idle, once its memory has gone back. */
void region_destroy(pool_region *region);

/* Adds clean bytes to its end, and gives the free extent around them. Needs extent_stock. */
pool_extent *region_append_clean(pool_region *region, size_t size);

/* The extent that fills a region, if it is free. */
pool_extent *region_idle_extent(const pool_region *region);

pool_region *region_at(pool_depot *depot, uintptr_t address);

void region_count_obtained(pool_region *region, const void *start, size_t size);
void region_count_returned(pool_region *region, size_t size);

/* Notes a driver call that asked for memory, and passes its status on. */
mc_status region_count_call(mc_pool *pool, mc_status status);

static inline mc_context *context_of(const mc_pool *pool)
{
    return pool->depot->device->context;
}

#endif
