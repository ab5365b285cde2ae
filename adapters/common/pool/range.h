/* Regions that are reserved addresses, with pages mapped into them.
 *
 * Blocks are placed by address alone and pages follow. So a free extent may have pages that are not
 * mapped, and any idle page can go back, wherever it lies. */
#ifndef KIT_POOL_RANGE_H
#define KIT_POOL_RANGE_H

#include "region.h"

/* Gives a free extent of at least `size` bytes that `lane` may use, at the end of a range and
 * perhaps not mapped yet. This and the next need extent_stock. */
mc_status range_extend(pool_lane *lane, pool_arena arena, size_t size, pool_extent **extent);

/* Where a used extent is the last in a range, tries to put `size` such bytes right after it. */
void range_extend_after(const pool_extent *extent, pool_lane *lane, size_t size);

/* The bytes of the pages under a stretch that are not mapped. A chunk has none. */
size_t range_missing_bytes(const pool_region *region, uintptr_t start, size_t size);

/* Maps those under an extent that is not free. */
mc_status range_map(const pool_extent *extent);

/* Unmaps whole pages of a clean extent, until the pool holds at most `keep_bytes`. */
mc_status range_unmap(const pool_extent *extent, uint64_t keep_bytes);

mc_status range_release(pool_region *region);

#endif
