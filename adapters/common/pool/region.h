/* Memory from the driver: chunks, and ranges of addresses that pages are mapped into.
 *
 * In a range, blocks are placed by address alone and pages follow. So a free extent may have pages
 * that are not mapped, and any idle page can go back, wherever it lies. */
#ifndef KIT_POOL_REGION_H
#define KIT_POOL_REGION_H

#include "types.h"

/* The next four need extent_stock. `extent` gets a free one that `lane` may use. */

mc_status region_add_chunk(mc_pool *pool, pool_arena arena, size_t size, pool_extent **extent);
mc_status region_add_callers(mc_pool *pool, void *memory, size_t size);

/* At least `size` bytes at the end of a range, perhaps not mapped yet. */
mc_status region_extend(pool_lane *lane, pool_arena arena, size_t size, pool_extent **extent);

/* Where a used extent is the last in a range, tries to put `size` such bytes right after it. */
void region_extend_after(const pool_extent *extent, pool_lane *lane, size_t size);

/* The bytes of the pages under a stretch that are not mapped. */
size_t region_missing_bytes(const pool_region *region, uintptr_t start, size_t size);

/* Maps those under an extent that is not free. To stay under the limit, it releases idle memory. */
mc_status region_back(const pool_extent *extent);

/* Returns clean idle memory until the pool holds at most `keep_bytes`. */
mc_status region_release_idle(mc_pool *pool, uint64_t keep_bytes);

/* The extent that fills a region, if it is free. */
pool_extent *region_idle_extent(const pool_region *region);

/* Ends a region that is idle and clean. A failure leaves it as it is. */
mc_status region_release(pool_region *region);

pool_region *region_at(pool_depot *depot, uintptr_t address);

#endif
