/* Finds extents by an address inside them. Allocation keeps no search tree for this: a search walks
 * from a hint, and leaves hints for the next, one to each cell of the region. */
#include "lookup.h"

#include <stdlib.h>

#include "extent.h"

enum { SMALLEST_CELL = 16 << 10, MOST_CELLS = 1 << 16 };

static size_t cell_of(const pool_region *region, uintptr_t address)
{
    return (address - (uintptr_t)region->span.base) /
           kit_larger(SMALLEST_CELL, region->span.size / MOST_CELLS);
}

/* The record behind a hint may have been reused anywhere in the pool since. */
static pool_extent *nearest_hint(const pool_region *region, uintptr_t address)
{
    for (size_t cell = cell_of(region, address) + 1; cell-- > 0;) {
        pool_extent *hint = region->hints[cell];
        if (hint && hint->region == region && cell_of(region, hint->start) <= cell &&
            cell_of(region, extent_end(hint) - 1) >= cell)
            return hint;
    }
    return region->edge.after;
}

pool_extent *lookup_extent(pool_region *region, uintptr_t address)
{
    if (address >= region->edge.start) return &region->edge;
    if (!region->hints) {
        size_t last_cell = cell_of(region, (uintptr_t)region->span.base + region->span.size);
        region->hints = calloc(last_cell + 1, sizeof(pool_extent *));
    }
    pool_extent *extent = region->hints ? nearest_hint(region, address) : region->edge.after;
    while (extent->start > address)
        extent = extent->before;
    for (; extent_end(extent) <= address; extent = extent->after)
        if (region->hints) region->hints[cell_of(region, extent->start)] = extent;
    if (region->hints) region->hints[cell_of(region, address)] = extent;
    return extent;
}
