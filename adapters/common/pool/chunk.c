#include "chunk.h"

#include "cache.h"
#include "checker.h"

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
    KIT_TRY(region_create(pool, arena, base, size, 0, &region));
    region_count_obtained(region, base, size);
    *extent = region_append_clean(region, size);
    return MC_OK;
}

mc_status chunk_add(mc_pool *pool, pool_arena arena, size_t size, pool_extent **extent)
{
    void *base;
    KIT_TRY(region_count_call(pool, acquire_chunk(pool, size, &base)));
    mc_status status = adopt_chunk(pool, arena, base, size, extent);
    if (status != MC_OK) return_chunk(pool, base, size);
    return status;
}

mc_status chunk_add_callers(mc_pool *pool, void *memory, size_t size)
{
    pool_extent *extent;
    return adopt_chunk(pool, ARENA_LARGE, memory, size, &extent);
}

mc_status chunk_release(pool_region *region)
{
    KIT_TRY(return_chunk(region->pool, region->span.base, region->span.size));
    region_count_returned(region, region->span.size);
    region->pool->spared_bytes = 0;
    region_destroy(region);
    return MC_OK;
}
