#ifndef KIT_POOL_LOOKUP_H
#define KIT_POOL_LOOKUP_H

#include "region.h"

/* The extent around an address of the region; past the last one, the region's edge. */
pool_extent *lookup_extent(pool_region *region, uintptr_t address);

#endif
