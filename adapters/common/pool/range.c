#include "range.h"

#include <sys/resource.h>

#include "checker.h"
#include "extent.h"

#define SHORTEST_RANGE_BYTES (16 * MIB)
#define SMALL_RANGE_BYTES (1024 * MIB)
#define ADDRESS_BUDGET ((uint64_t)1 << 42)

static _Atomic uint64_t range_bytes; /* of all pools; orders nothing */

static size_t page_at(const pool_region *region, uintptr_t address)
{
    return (address - (uintptr_t)region->span.base) / region->pool->page;
}

static size_t page_after(const pool_region *region, uintptr_t end)
{
    return page_at(region, end + region->pool->page - 1);
}

static char *page_address(const pool_region *region, size_t page)
{
    return region->span.base + page * region->pool->page;
}

static bool is_mapped(const pool_region *region, size_t page)
{
    return region->mapped[page / 64] >> page % 64 & 1;
}

/* The first page from `page` on that is not in the given state, or `end`. */
static size_t skip_pages(const pool_region *region, size_t page, size_t end, bool mapped)
{
    while (page < end && is_mapped(region, page) == mapped)
        page++;
    return page;
}

static void flip_pages(pool_region *region, size_t first, size_t end)
{
    for (size_t page = first; page < end; page++)
        region->mapped[page / 64] ^= (uint64_t)1 << page % 64;
    size_t solid = kit_smaller(first, page_at(region, region->solid_end));
    solid = skip_pages(region, solid, page_at(region, region->edge.start), true);
    region->solid_end = (uintptr_t)page_address(region, solid);
}

/* One range is meant to last. But all ranges together keep to a part of the process's addresses,
 * and get shorter as that fills up. */
static size_t range_size(const mc_pool *pool, pool_arena arena)
{
    uint64_t most = kit_smaller(pool->limit, pool->depot->device->description.total_bytes);
    uint64_t wanted = SMALL_RANGE_BYTES + (arena == ARENA_LARGE ? most + most / 2 : 0);
    struct rlimit addresses = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    uint64_t budget = kit_smaller(ADDRESS_BUDGET, addresses.rlim_cur / 4);
    uint64_t share = (budget - kit_smaller(budget, LOAD(range_bytes))) / 16;
    return kit_smaller(
        wanted, kit_larger(share, kit_larger(pool->arena_bytes[arena], SHORTEST_RANGE_BYTES)));
}

static mc_status add_range(mc_pool *pool, pool_arena arena, size_t least, pool_region **region)
{
    size_t size = range_size(pool, arena);
    void *base;
    for (;; size /= 4) {
        size = kit_round_up(kit_larger(size, least), pool->page);
        mc_status status = kit_backend.range_reserve(context_of(pool), size, &base);
        if (status == MC_OK) break;
        if (status != MC_ERROR_OUT_OF_MEMORY || size - least < pool->page) return status;
    }
    mc_status status = region_create(pool, arena, base, size, size / pool->page, region);
    if (status == MC_OK)
        range_bytes += size;
    else
        kit_backend.range_release(context_of(pool), base, size);
    return status;
}

static bool lengthen(pool_region *region, size_t size)
{
    size = kit_round_up(size, region->pool->page);
    if (size > (uintptr_t)region->span.base + region->span.size - region->edge.start) return false;
    region_append_clean(region, size);
    return true;
}

static bool extend(pool_region *region, pool_lane *lane, size_t size)
{
    pool_extent *last = region->edge.before;
    if (last->lane == &lane->pool->clean && last->before->lane == lane)
        last = extent_move(last, lane);
    size_t at_hand = extent_is_free_for(last, lane) ? last->size : 0;
    if (at_hand >= size) return true;
    if (!lengthen(region, size - at_hand)) return false;
    if (region->edge.before->before->lane == lane) extent_move(region->edge.before, lane);
    return true;
}

void range_extend_after(const pool_extent *extent, pool_lane *lane, size_t size)
{
    const pool_extent *next = extent->after;
    if (next->is_frontier || (extent_is_free_for(next, lane) && next->after->is_frontier))
        extend(extent->region, lane, size);
}

mc_status range_extend(pool_lane *lane, pool_arena arena, size_t size, pool_extent **extent)
{
    pool_region *region = LIST_FIRST(&lane->pool->regions);
    while (region && !(region->mapped && region->edge.arena == arena && extend(region, lane, size)))
        region = LIST_NEXT(region, link);
    if (!region) {
        KIT_TRY(add_range(lane->pool, arena, size, &region));
        lengthen(region, size);
    }
    *extent = region->edge.before;
    return MC_OK;
}

size_t range_missing_bytes(const pool_region *region, uintptr_t start, size_t size)
{
    if (start + size <= region->solid_end) return 0;
    size_t missing = 0, end = page_after(region, start + size);
    for (size_t page = page_at(region, start); page < end; page++)
        missing += !is_mapped(region, page);
    return missing * region->pool->page;
}

mc_status range_map(const pool_extent *extent)
{
    pool_region *region = extent->region;
    mc_pool *pool = region->pool;
    size_t page = page_at(region, extent->start), end = page_after(region, extent_end(extent));
    while ((page = skip_pages(region, page, end, true)) < end) {
        size_t stop = skip_pages(region, page, end, false), size = (stop - page) * pool->page;
        KIT_TRY(region_count_call(pool, kit_backend.range_map(context_of(pool), &pool->spec,
                                                              page_address(region, page), size,
                                                              pool->page)));
        flip_pages(region, page, stop);
        region_count_obtained(region, page_address(region, page), size);
    }
    return MC_OK;
}

/* Works from the top down, since blocks are placed from the bottom up. */
mc_status range_unmap(const pool_extent *extent, uint64_t keep_bytes)
{
    pool_region *region = extent->region;
    mc_pool *pool = region->pool;
    size_t first = page_after(region, extent->start), end = page_at(region, extent_end(extent));
    while (end > first && pool->reserved_bytes > keep_bytes) {
        size_t page = end, size = 0;
        for (; page > first && is_mapped(region, page - 1) &&
               size < pool->reserved_bytes - keep_bytes;
             page--)
            size += pool->page;
        if (size) {
            pool->driver_calls++;
            if (pool->marked) checker_allow((uintptr_t)page_address(region, page), size);
            KIT_TRY(kit_backend.range_unmap(context_of(pool), page_address(region, page), size));
            flip_pages(region, page, end);
            region_count_returned(region, size);
        }
        end = size ? page : end - 1;
    }
    return MC_OK;
}

mc_status range_release(pool_region *region)
{
    KIT_TRY(range_unmap(region->edge.after, 0));
    KIT_TRY(
        kit_backend.range_release(context_of(region->pool), region->span.base, region->span.size));
    range_bytes -= region->span.size;
    region_destroy(region);
    return MC_OK;
}
