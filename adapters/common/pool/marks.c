#include "marks.h"

#include "checker.h"
#include "order.h"

#define QUARANTINE_BYTES (64 * MIB)

/* A pool of fixed capacity must hold as much under a checker as without. */
static bool has_room_to_spare(const mc_pool *pool)
{
    return !pool->fixed && pool->limit == UINT64_MAX;
}

size_t marks_footprint(const mc_pool *pool, size_t size)
{
    bool has_gap = pool->marked && has_room_to_spare(pool) && size <= LARGEST_REQUEST;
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

static void shorten_quarantine(mc_pool *pool, uint64_t keep_bytes)
{
    pool_marks *marks = &pool->marks;
    while (marks->quarantined_bytes > keep_bytes) {
        pool_extent *extent = marks->oldest;
        marks->oldest = extent->next_waiting;
        marks->quarantined_bytes -= extent->size;
        extent_release(extent, &pool->clean);
    }
}

void marks_release(pool_extent *extent)
{
    mc_pool *pool = extent->region->pool;
    pool_marks *marks = &pool->marks;
    checker_end_block(extent->start, extent->asked);
    set_asked(extent, 0);
    *(marks->quarantined_bytes ? &marks->newest->next_waiting : &marks->oldest) = extent;
    marks->newest = extent;
    marks->quarantined_bytes += extent->size;
    shorten_quarantine(pool, has_room_to_spare(pool) ? QUARANTINE_BYTES : 0);
}

void marks_end_quarantine(pool_depot *depot, mc_pool *pool)
{
    if (pool) {
        shorten_quarantine(pool, 0);
        return;
    }
    LIST_FOREACH (pool, &depot->pools, link)
        shorten_quarantine(pool, 0);
}
