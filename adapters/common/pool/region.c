#include "region.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "cache.h"
#include "checker.h"
#include "extent.h"

#define SHORTEST_RANGE_BYTES (16 * MIB)
#define SMALL_RANGE_BYTES (1024 * MIB)
#define ADDRESS_BUDGET ((uint64_t)1 << 42)

static _Atomic uint64_t range_bytes; /* of all pools; orders nothing */

static mc_context *context_of(const mc_pool *pool)
{
    return pool->depot->device->context;
}

static void count_obtained(pool_region *region, const void *start, size_t size)
{
    mc_pool *pool = region->pool;
    if (pool->marked) checker_forbid((uintptr_t)start, size);
    pool->arena_bytes[region->edge.arena] += size;
    pool->reserved_bytes += size;
    pool->peak_reserved_bytes = kit_larger(pool->peak_reserved_bytes, pool->reserved_bytes);
}

static void count_returned(pool_region *region, size_t size)
{
    region->pool->arena_bytes[region->edge.arena] -= size;
    region->pool->reserved_bytes -= size;
}

static mc_status count_call(mc_pool *pool, mc_status status)
{
    pool->driver_calls++;
    pool->depot->driver_refused = status != MC_OK;
    return status;
}

static mc_status make_room(mc_pool *pool, size_t size)
{
    if (size <= pool->limit) region_release_idle(pool, pool->limit - size);
    pool->depot->driver_refused = false;
    if (pool->fixed) return kit_fail(MC_ERROR_OUT_OF_MEMORY, "the caller's memory has no room");
    if (size <= pool->limit && pool->reserved_bytes <= pool->limit - size) return MC_OK;
    return kit_fail(MC_ERROR_OUT_OF_MEMORY, "the pool's limit is reached");
}

pool_region *region_at(pool_depot *depot, uintptr_t address)
{
    return (pool_region *)kit_span_find(&depot->regions, depot->device, (void *)address);
}

/* The set keeps the span that it has, where a new one overlaps. */
static mc_status register_span(pool_depot *depot, kit_span *span)
{
    KIT_TRY(kit_span_add(&depot->regions, span));
    if (kit_span_find(&depot->regions, span->device, span->base) == span) return MC_OK;
    return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the memory at %p is part of a pool already",
                    (void *)span->base);
}

/* A region with no extents yet. A range has `page_count` pages, and a chunk none. */
static mc_status create(mc_pool *pool, pool_arena arena, void *base, size_t size, size_t page_count,
                        pool_region **result)
{
    pool_region *region = calloc(1, sizeof *region + (page_count + 63) / 64 * sizeof(uint64_t));
    if (!region) return kit_fail_host_memory();
    region->span = (kit_span){pool->depot->device, base, size};
    mc_status status = register_span(pool->depot, &region->span);
    if (status != MC_OK) {
        free(region);
        return status;
    }
    region->pool = pool;
    region->mapped = page_count ? (uint64_t *)(region + 1) : NULL;
    region->solid_end = (uintptr_t)base + (page_count ? 0 : size);
    region->edge = (pool_extent){.start = (uintptr_t)base,
                                 .before = &region->edge,
                                 .after = &region->edge,
                                 .region = region,
                                 .arena = arena,
                                 .is_frontier = page_count != 0};
    LIST_INSERT_HEAD(&pool->regions, region, link);
    *result = region;
    return MC_OK;
}

static pool_extent *append_clean(pool_region *region, size_t size)
{
    return extent_release(extent_append(region, size), &region->pool->clean);
}

/* Chunks */

/* With the caches closed, whatever a source asks of the pools comes to the lock, and is refused. */
static const mc_pool_source *enter_source(mc_pool *pool)
{
    cache_close_all(pool->depot, NULL);
    return &pool->source;
}

static mc_status acquire_chunk(mc_pool *pool, size_t size, void **base)
{
    if (!pool->source.acquire)
        return kit_backend.raw_alloc(context_of(pool), &pool->spec, size, base);
    *base = enter_source(pool)->acquire(pool->source.data, size);
    if (!*base) return kit_fail(MC_ERROR_OUT_OF_MEMORY, "the pool's source has no %zu bytes", size);
    if ((uintptr_t)*base % GRAIN == 0) return MC_OK;
    pool->source.release(pool->source.data, *base, size);
    return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                    "the pool's source gave %p, which is not 256-byte aligned", *base);
}

static mc_status return_chunk(mc_pool *pool, void *base, size_t size)
{
    if (pool->marked) checker_allow((uintptr_t)base, size);
    if (pool->fixed) return MC_OK;
    pool->driver_calls++;
    if (!pool->source.release)
        return kit_backend.raw_free(context_of(pool), &pool->spec, base, size);
    enter_source(pool)->release(pool->source.data, base, size);
    return MC_OK;
}

static mc_status adopt_chunk(mc_pool *pool, pool_arena arena, void *base, size_t size,
                             pool_extent **extent)
{
    pool_region *region;
    KIT_TRY(create(pool, arena, base, size, 0, &region));
    count_obtained(region, base, size);
    *extent = append_clean(region, size);
    return MC_OK;
}

mc_status region_add_chunk(mc_pool *pool, pool_arena arena, size_t size, pool_extent **extent)
{
    KIT_TRY(make_room(pool, size));
    void *base;
    KIT_TRY(count_call(pool, acquire_chunk(pool, size, &base)));
    mc_status status = adopt_chunk(pool, arena, base, size, extent);
    if (status != MC_OK) return_chunk(pool, base, size);
    return status;
}

mc_status region_add_callers(mc_pool *pool, void *memory, size_t size)
{
    pool_extent *extent;
    return adopt_chunk(pool, ARENA_LARGE, memory, size, &extent);
}

/* Ranges */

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
    mc_status status = create(pool, arena, base, size, size / pool->page, region);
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
    append_clean(region, size);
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

void region_extend_after(const pool_extent *extent, pool_lane *lane, size_t size)
{
    const pool_extent *next = extent->after;
    if (next->is_frontier || (extent_is_free_for(next, lane) && next->after->is_frontier))
        extend(extent->region, lane, size);
}

mc_status region_extend(pool_lane *lane, pool_arena arena, size_t size, pool_extent **extent)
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

size_t region_missing_bytes(const pool_region *region, uintptr_t start, size_t size)
{
    if (start + size <= region->solid_end) return 0;
    size_t missing = 0, end = page_after(region, start + size);
    for (size_t page = page_at(region, start); page < end; page++)
        missing += !is_mapped(region, page);
    return missing * region->pool->page;
}

mc_status region_back(const pool_extent *extent)
{
    pool_region *region = extent->region;
    mc_pool *pool = region->pool;
    size_t missing = region_missing_bytes(region, extent->start, extent->size);
    if (!missing) return MC_OK;
    KIT_TRY(make_room(pool, missing));
    size_t page = page_at(region, extent->start), end = page_after(region, extent_end(extent));
    while ((page = skip_pages(region, page, end, true)) < end) {
        size_t stop = skip_pages(region, page, end, false), size = (stop - page) * pool->page;
        KIT_TRY(
            count_call(pool, kit_backend.range_map(context_of(pool), &pool->spec,
                                                   page_address(region, page), size, pool->page)));
        flip_pages(region, page, stop);
        count_obtained(region, page_address(region, page), size);
    }
    return MC_OK;
}

/* Works from the top down, since blocks are placed from the bottom up. */
static mc_status unmap_idle(const pool_extent *extent, uint64_t keep_bytes)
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
            count_returned(region, size);
        }
        end = size ? page : end - 1;
    }
    return MC_OK;
}

/* Giving back */

pool_extent *region_idle_extent(const pool_region *region)
{
    pool_extent *first = region->edge.after;
    return first->lane && extent_fills_region(first) ? first : NULL;
}

mc_status region_release(pool_region *region)
{
    mc_pool *pool = region->pool;
    if (region->mapped) {
        KIT_TRY(unmap_idle(region->edge.after, 0));
        KIT_TRY(kit_backend.range_release(context_of(pool), region->span.base, region->span.size));
        range_bytes -= region->span.size;
    } else {
        KIT_TRY(return_chunk(pool, region->span.base, region->span.size));
        count_returned(region, region->span.size);
        pool->spared_bytes = 0;
    }
    extent_discard(region->edge.after);
    kit_span_remove(&pool->depot->regions, &region->span);
    LIST_REMOVE(region, link);
    free(region->hints);
    free(region);
    return MC_OK;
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
                KIT_TRY(region_release(extent->region));
            else if (extent->region->mapped && extent->size >= pool->page)
                KIT_TRY(unmap_idle(extent, keep_bytes));
        }
    return MC_OK;
}

mc_status region_release_idle(mc_pool *pool, uint64_t keep_bytes)
{
    if (pool->fixed || pool->reserved_bytes <= keep_bytes) return MC_OK;
    pool->prepaid = false;
    for (pool_arena arena = 0; arena < ARENA_COUNT; arena++)
        KIT_TRY(release_from(&pool->clean.extents[arena], pool, keep_bytes));
    return MC_OK;
}
