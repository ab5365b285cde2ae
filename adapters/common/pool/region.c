#include "region.h"

#include <stdlib.h>

#include "checker.h"
#include "extent.h"

void region_count_obtained(pool_region *region, const void *start, size_t size)
{
    mc_pool *pool = region->pool;
    if (pool->marked) checker_forbid((uintptr_t)start, size);
    pool->arena_bytes[region->edge.arena] += size;
    pool->reserved_bytes += size;
    pool->peak_reserved_bytes = kit_larger(pool->peak_reserved_bytes, pool->reserved_bytes);
}

void region_count_returned(pool_region *region, size_t size)
{
    region->pool->arena_bytes[region->edge.arena] -= size;
    region->pool->reserved_bytes -= size;
}

mc_status region_count_call(mc_pool *pool, mc_status status)
{
    pool->driver_calls++;
    pool->depot->driver_refused = status != MC_OK;
    return status;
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

mc_status region_create(mc_pool *pool, pool_arena arena, void *base, size_t size, size_t page_count,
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

pool_extent *region_append_clean(pool_region *region, size_t size)
{
    return extent_release(extent_append(region, size), &region->pool->clean);
}

pool_extent *region_idle_extent(const pool_region *region)
{
    pool_extent *first = region->edge.after;
    return first->lane && extent_fills_region(first) ? first : NULL;
}

void region_destroy(pool_region *region)
{
    extent_discard(region->edge.after);
    kit_span_remove(&region->pool->depot->regions, &region->span);
    LIST_REMOVE(region, link);
    free(region->hints);
    free(region);
}
