/* What can be asked of pools and blocks, and the keys that can be set. */
#include <inttypes.h>

#include "block.h"
#include "cache.h"
#include "depot.h"
#include "numbers.h"
#include "options.h"
#include "reclaim.h"

static mc_status get(mc_pool *pool, mc_pool_key key, uint64_t *value)
{
    KIT_REQUIRE(value);
    bool needs_caches =
        key == MC_POOL_LIVE_BLOCKS || key == MC_POOL_LIVE_BYTES || key == MC_POOL_PEAK_LIVE_BYTES;
    uint64_t live_blocks = needs_caches ? cache_count_live(pool) : 0;
    const uint64_t values[] = {
        [MC_POOL_LIMIT_BYTES] = pool->limit,
        [MC_POOL_LIVE_BLOCKS] = live_blocks,
        [MC_POOL_LIVE_BYTES] = pool->marked ? pool->marks.live_bytes : pool->live_bytes,
        [MC_POOL_RESERVED_BYTES] = pool->reserved_bytes,
        [MC_POOL_PEAK_RESERVED_BYTES] = pool->peak_reserved_bytes,
        [MC_POOL_DRIVER_CALLS] = pool->driver_calls,
        [MC_POOL_PEAK_LIVE_BYTES] =
            pool->marked ? pool->marks.peak_live_bytes : pool->peak_live_bytes,
        [MC_POOL_RELEASE_THRESHOLD_BYTES] = pool->threshold,
    };
    if ((size_t)key >= KIT_COUNT(values))
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "there is no such key");
    *value = values[key];
    return MC_OK;
}

mc_status kit_pool_get(mc_pool *pool, mc_pool_key key, uint64_t *value)
{
    return kit_finish(UNDER_LOCK(pool->depot, get(pool, key, value)), "mc_pool_get(key=%d)", key);
}

static mc_status set_limit(mc_pool *pool, uint64_t limit)
{
    if (pool->fixed && limit < pool->reserved_bytes)
        return kit_fail(MC_ERROR_INVALID_ARGUMENT, "the pool cannot give up the caller's memory");
    uint64_t before = pool->limit;
    pool_set_limit(pool, limit);
    mc_status status = reclaim_trim(pool, limit);
    if (status != MC_OK) pool_set_limit(pool, before);
    return status;
}

static mc_status set(mc_pool *pool, mc_pool_key key, uint64_t value)
{
    if (key == MC_POOL_LIMIT_BYTES) return set_limit(pool, value);
    if (key == MC_POOL_RELEASE_THRESHOLD_BYTES) {
        pool_set_threshold(pool, value);
    } else if (key == MC_POOL_PEAK_RESERVED_BYTES && !value) {
        pool->peak_reserved_bytes = pool->reserved_bytes;
    } else if (key == MC_POOL_PEAK_LIVE_BYTES && !value) {
        cache_count_live(pool);
        pool->peak_live_bytes = pool->live_bytes;
        pool->marks.peak_live_bytes = pool->marks.live_bytes;
    } else {
        return kit_fail(MC_ERROR_INVALID_ARGUMENT,
                        "only the limit and the threshold can be set, and the peaks to 0");
    }
    return MC_OK;
}

mc_status kit_pool_set(mc_pool *pool, mc_pool_key key, uint64_t value)
{
    return kit_finish(UNDER_LOCK(pool->depot, set(pool, key, value)),
                      "mc_pool_set(key=%d, value=%" PRIu64 ")", key, value);
}

static mc_status inform(mc_device *device, pool_sighting seen, mc_block_info *info)
{
    *info = (mc_block_info){seen.pool, device, seen.pool->spec.kind, seen.start, seen.size};
    return MC_OK;
}

static mc_status describe(mc_device *device, const void *ptr, mc_block_info *info)
{
    KIT_REQUIRE(info);
    pool_block block;
    KIT_TRY(block_around(device->depot, ptr, &block));
    pool_sighting seen = {block_pool(&block), (void *)block_start(&block),
                          block_usable_size(&block)};
    return inform(device, seen, info);
}

OUT_OF_LINE static mc_status query_slowly(mc_device *device, const void *ptr, mc_block_info *info)
{
    return kit_finish(UNDER_LOCK(device->depot, describe(device, ptr, info)), "mc_block_query(%p)",
                      ptr);
}

mc_status kit_block_query(mc_device *device, const void *ptr, mc_block_info *info)
{
    pool_sighting seen;
    if (info && block_sight(device->depot, ptr, &seen)) return inform(device, seen, info);
    return query_slowly(device, ptr, info);
}

static mc_status measure(pool_depot *depot, const void *ptr, size_t *size)
{
    KIT_REQUIRE(size);
    *size = 0;
    if (!ptr) return MC_OK;
    pool_block block;
    KIT_TRY(block_at(depot, ptr, &block));
    *size = block_usable_size(&block);
    return MC_OK;
}

OUT_OF_LINE static mc_status measure_slowly(pool_depot *depot, const void *ptr, size_t *size)
{
    return kit_finish(UNDER_LOCK(depot, measure(depot, ptr, size)), "mc_usable_size(%p)", ptr);
}

mc_status kit_usable_size(mc_device *device, const void *ptr, size_t *size)
{
    pool_sighting seen;
    if (!size || !block_sight(device->depot, ptr, &seen) || seen.start != ptr)
        return measure_slowly(device->depot, ptr, size);
    *size = seen.size;
    return MC_OK;
}
