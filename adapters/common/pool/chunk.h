/* Regions that are one allocation: the driver's, a source's or the caller's. */
#ifndef KIT_POOL_CHUNK_H
#define KIT_POOL_CHUNK_H

#include "region.h"

/* These two need extent_stock. `extent` gets the whole chunk, free and clean. */
mc_status chunk_add(mc_pool *pool, pool_arena arena, size_t size, pool_extent **extent);
mc_status chunk_add_callers(mc_pool *pool, void *memory, size_t size);

mc_status chunk_release(pool_region *region);

#endif
