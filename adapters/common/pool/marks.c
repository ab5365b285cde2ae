#include "marks.h"

#include "checker.h"
#include "quarantine.h"

size_t marks_footprint(const mc_pool *pool, size_t size)
{
    bool has_gap = pool->marked && pool_has_room_to_spare(pool) && size <= LARGEST_REQUEST;
    return has_gap ? size + GRAIN : size;
}

static void set_asked(pool_extent *extent, size_t size)
{
    pool_marks *marks = &extent->region->pool->marks;
    marks->live_bytes += (int64_t)size - (int64_t)extent->asked;
    if (marks->live_bytes > marks->peak_live_bytes) marks->peak_live_bytes = marks->live_bytes;
    extent->asked = size;
}

void *marks_lend(pool_extent *extent, size_t size)
{
    block_lend_extent(extent->region->pool, extent);
    extent->use = EXTENT_MARKED;
    extent->asked = 0;
    set_asked(extent, size);
    checker_begin_block(extent->start, size);
    return (void *)extent->start;
}

void marks_resize(pool_extent *extent, size_t size)
{
    checker_resize_block(extent->start, extent->asked, size);
    set_asked(extent, size);
}

void marks_release(pool_extent *extent)
{
    checker_end_block(extent->start, extent->asked);
    set_asked(extent, 0);
    quarantine_add(&(pool_block){.extent = extent});
}
